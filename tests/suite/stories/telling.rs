//! Stories at the command line.

use crate::support::{Scratch, model};
use serde_json::json;

const TASK: &str = "domain.pddl problem.pddl";

fn lighthouse() -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new story").expect(0, &[]);
    scratch
}

#[test]
fn a_story_has_its_reasons_and_is_valid() {
    let scratch = lighthouse();
    scratch
        .run(&format!("check {TASK} --strict"))
        .expect(0, &[]);
    let found = scratch
        .run(&format!(
            "plan {TASK} --json --plan-file story --picture story.svg"
        ))
        .expect(0, &[])
        .json();
    assert_eq!(found["cost"], 5);
    let sale = |reason: &&serde_json::Value| reason["step"] == 3;
    let reasons = found["reasons"].as_array().unwrap().iter().filter(sale);
    let reasons: Vec<_> = reasons.map(|it| json!([it["agent"], it["goal"]])).collect();
    assert_eq!(
        json!(reasons),
        json!([["keeper", "(lit)"], ["chandler", "(has chandler purse)"]])
    );
    let checked = scratch
        .run(&format!("validate {TASK} story --json"))
        .expect(0, &[])
        .json();
    assert_eq!(checked["reasons"], found["reasons"]);
    assert!(scratch.read("story.svg").contains("keeper intends (lit)"));
    scratch
        .run(&format!("plan {TASK} --plan-file story"))
        .expect(0, &[]);
}

#[test]
fn a_gift_without_a_reason_is_no_story_in_any_form_of_file() {
    let scratch = lighthouse();
    let steps = "(storm-rises)\n(walk keeper tower harbour)\n(give-oil keeper chandler harbour)\n(walk keeper harbour tower)\n(light-lamp keeper)";
    for text in [
        steps.to_owned(),
        format!(
            "\u{feff}(define (plan p) (:problem dark-night)\r\n(:steps {} (non-executed (light-lamp keeper))))",
            steps.to_uppercase()
        ),
    ] {
        scratch.write("story", &text);
        scratch.run(&format!("validate {TASK} story")).expect(
            1,
            &["step 3", "chandler has no reason", "(has chandler purse)"],
        );
    }
}

#[test]
fn check_says_whose_motive_is_missing_and_its_goal_works() {
    let scratch = lighthouse();
    let problem = scratch.read("problem.pddl");
    let motive = "(intends chandler (has chandler purse))";
    scratch.write("problem.pddl", &problem.replace(motive, ""));
    let found = scratch
        .run(&format!("check {TASK} --json"))
        .expect(11, &[])
        .json();
    let [missing] = &found["missing_motives"].as_array().unwrap()[..] else {
        panic!("{found}");
    };
    assert_eq!(missing["agent"], "chandler");
    scratch.write(
        "problem.pddl",
        &problem.replace(motive, missing["add"].as_str().unwrap()),
    );
    scratch.run(&format!("plan {TASK}")).expect(0, &[]);
    scratch.write("problem.pddl", &problem.replace("(has chandler oil)", ""));
    scratch
        .run(&format!("check {TASK}"))
        .expect(11, &["(has keeper oil)"]);
}

const COURT: &str = "(define (domain court) (:types person)
  (:predicates (serves ?a ?b - person) (cook ?a - person) (lit) (warm) (soup) (fed ?a - person))
  (:action order :parameters (?lord ?maid - person ?aim - expression) :precondition (serves ?maid ?lord)
    :effect (and (intends ?maid ?aim) (delegated ?lord ?aim ?maid)) :agents (?lord))
  (:action kindle :parameters (?a - person) :precondition (cook ?a) :effect (lit) :agents (?a))
  (:axiom :context (and (lit) (not (warm))) :implies (warm))
  (:action boil :parameters (?a - person) :precondition (and (cook ?a) (warm)) :effect (soup) :agents (?a))
  (:action eat :parameters (?a - person) :precondition (soup) :effect (and (not (soup)) (fed ?a)) :agents (?a)))";
const SUPPER: &str = "(define (problem supper) (:domain court) (:objects duke maid - person)
  (:init (serves maid duke) (cook maid) (intends duke (fed duke))) (:goal (fed duke)))";

#[test]
fn links_pass_through_orders_and_axioms() {
    let scratch = Scratch::with(&[("domain.pddl", COURT), ("problem.pddl", SUPPER)]);
    let found = scratch
        .run(&format!(
            "plan {TASK} --preset optimal --json --plan-file story"
        ))
        .expect(0, &[])
        .json();
    assert_eq!(
        found["plan"],
        json!([
            "(order duke maid (soup))",
            "(kindle maid)",
            "(boil maid)",
            "(eat duke)"
        ])
    );
    scratch
        .run(&format!("validate {TASK} story"))
        .expect(0, &["maid intends (soup)"]);
    scratch.write(
        "story",
        "(order duke maid (lit)) (kindle maid) (boil maid) (eat duke)",
    );
    scratch
        .run(&format!("validate {TASK} story"))
        .expect(1, &["has no reason"]);
}

#[test]
fn a_printed_story_reads_as_the_same() {
    let first = model(COURT, SUPPER);
    let again = model(&first.domain_pddl(), &first.problem_pddl());
    assert_eq!(again.actions, first.actions);
    assert!(again.problem_pddl().contains("(intends duke (fed duke))"));
}

#[test]
fn axioms_that_go_round_are_an_error_and_no_hang() {
    let domain = COURT.replace(
        "(:action boil",
        "(:axiom :context (warm) :implies (not (warm))) (:action boil",
    );
    let scratch = Scratch::with(&[
        ("domain.pddl", &domain),
        ("problem.pddl", SUPPER),
        ("story", "(kindle maid)"),
    ]);
    scratch
        .run(&format!("plan {TASK}"))
        .expect(31, &["axioms still fire", "domain.pddl:"]);
    scratch
        .run(&format!("validate {TASK} story"))
        .expect(1, &["axioms still fire"]);
}

#[test]
fn what_would_make_puppets_of_characters_refuses_a_story() {
    let scratch = lighthouse();
    for line in [
        "export domain.pddl problem.pddl --format sas",
        "diff domain.pddl domain.pddl problem.pddl",
    ] {
        scratch.run(line).expect(34, &["`:agents`"]);
    }
}
