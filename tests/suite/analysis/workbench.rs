//! `check`, explanations, `export`, `play` and `new`.

use crate::support::{Scratch, model, optimal_cost, task};
use questlab_analysis::edits::patched;
use questlab_analysis::{goal_status, lints};
use questlab_domains::Space;
use questlab_pddl::{PlanText, Source, Verdict};
use questlab_search::planner::explain;
use questlab_task::GroundOptions;
use serde_json::json;

pub(super) fn village(from: &str, to: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new domain").expect(0, &[]);
    for file in ["domain.pddl", "problem.pddl"] {
        scratch.write(file, &scratch.read(file).replace(from, to));
    }
    scratch
}

#[test]
fn one_pass_finds_typos_and_every_kind_of_lint() {
    let domain = "(define (domain d) (:requirements :typing) (:types room ghost)
        (:predicates (in ?r - room) (lit ?r - room) (key) (won)
          (dust))
        (:action open :parameters (?r - room) :precondition (and (in ?r) (key)) :effect (won))
        (:action scare :parameters (?g - ghost) :effect (won))
        (:action dither :parameters (?r - room) :precondition (and (lit ?r)
          (not (lit ?r))) :effect (won))
        (:action stay :parameters (?r - room) :precondition (in ?r)
          :effect (in ?r))
        (:action typo :parameters (?r - room) :precondition (in ?r) :effect (litt ?r)))";
    let problem = "(define (problem p) (:domain d) (:objects hall attic - room) (:init (in hall))\n(:goal (won)))";
    let found = Scratch::with(&[("d", domain), ("p", problem)])
        .run("check d p --json")
        .expect(31, &["did you mean `lit`?"])
        .json();
    for (file, line, phrase) in [
        ("d", 1, "`:negative-preconditions` is used but missing"),
        ("d", 3, "unused predicate `dust`"),
        ("d", 4, "`open` can never apply: the precondition (key)"),
        ("d", 5, "no object has type `ghost`"),
        ("d", 5, "unused parameter `?g`"),
        ("d", 7, "contradictory"),
        ("d", 9, "does nothing"),
        ("d", 10, "`litt` is not declared"),
        ("p", 1, "unused object `attic`"),
        ("p", 2, "the goal (won) is unreachable"),
    ] {
        let mut all = found["diagnostics"].as_array().unwrap().iter();
        assert!(
            all.any(|d| d["file"] == file
                && d["line"] == line
                && d["message"].as_str().unwrap().contains(phrase)),
            "{phrase}: {found:#}"
        );
    }
}

#[test]
fn starters_and_bundled_spaces_are_clean() {
    let scratch = Scratch::new();
    scratch.run("new space s").expect(0, &[]);
    for subject in [
        "s",
        "s/domain.pddl",
        "s/domain.pddl s/problem.pddl --personas s/personas.toml",
        "s/personas.toml",
        "temple",
        "heist",
    ] {
        scratch
            .run(&format!("check {subject} --strict"))
            .expect(0, &[]);
    }
    scratch.write("s/fragments/shortcut.pddl", "(define (fragment f)\n(:action fly :precondition (path home forest) :effect (hero-at forest)))");
    scratch
        .run("check s/fragments/shortcut.pddl --strict")
        .expect(1, &["`fly` can never apply", "shortcut.pddl:2"]);
    scratch.run("new space s").expect(31, &["--force"]);
}

#[test]
fn a_forgotten_way_back_is_the_first_suggestion() {
    let scratch = village("(path village home)", "");
    for command in ["plan", "check"] {
        let found = scratch
            .run(&format!("{command} domain.pddl problem.pddl --json"))
            .expect(11, &[])
            .json();
        assert_eq!(
            found["explanation"]["conflicting_goals"],
            json!(["(has bread)", "(hero-at home)"])
        );
        assert_eq!(
            found["explanation"]["repairs"][0]["add"],
            json!(["(path village home)"])
        );
        // The chain starts at the point of no return.
        let causes = found["explanation"]["causes"].as_array().unwrap();
        let chain: Vec<_> = causes.iter().map(|cause| &cause["condition"]).collect();
        assert_eq!(
            chain,
            ["(has bread)", "(hero-at home)", "(path village home)"]
        );
    }
}

#[test]
fn the_chain_of_causes_ends_at_the_missing_fact() {
    let found = village("(path home village)", "")
        .run("plan domain.pddl problem.pddl --json")
        .json();
    let chain: Vec<_> = found["explanation"]["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| &cause["condition"])
        .collect();
    assert_eq!(
        chain,
        ["(has bread)", "(hero-at village)", "(path home village)"]
    );
}

#[test]
fn a_conflict_leaves_out_the_goals_that_have_no_part_in_it() {
    let scratch = village(
        "(:goal (and (has bread)",
        "(:goal (and (hero-at forest) (forall (?i - item) (has ?i))",
    );
    let found = scratch
        .run("plan domain.pddl problem.pddl --json")
        .expect(11, &[])
        .json();
    assert_eq!(
        found["explanation"]["conflicting_goals"],
        json!(["(hero-at forest)", "(hero-at home)"])
    );
}

#[test]
fn a_shortfall_of_fuel_is_mended_with_a_value() {
    let domain = "(define (domain d) (:predicates (away)) (:functions (fuel))
        (:action sail :precondition (>= (fuel) 7) :effect (away)))";
    let problem = "(define (problem p) (:domain d) (:init (= (fuel) 2)) (:goal (away)))";
    Scratch::with(&[("d", domain), ("p", problem)])
        .run("plan d p")
        .expect(11, &["add (= (fuel) 7), remove (= (fuel) 2)"]);
}

#[test]
fn every_fatal_omission_in_a_bundled_world_gets_a_repair_that_works() {
    let worlds = [
        ("temple", ""),
        ("temple", "klr"),
        ("temple", "pq"),
        ("temple", "uv"),
        ("temple", "qt"),
        ("temple", "!$acepst"),
        ("heist", ""),
        ("heist", "lock,vent,guard@vault,fuse-box"),
    ];
    let mut unsolvable = 0;
    for (space, genome) in worlds {
        let space = Space::open(space).unwrap();
        let world = space.compose(&space.parse_genome(genome).unwrap()).unwrap();
        let domain = world.domain_pddl();
        let problem = world.problem_pddl();
        for fact in world.initial_lines() {
            let damaged = problem.replacen(&fact, "", 1);
            if optimal_cost(&task(&model(&domain, &damaged))).is_some() {
                continue;
            }
            unsolvable += 1;
            let explanation =
                explain(&model(&domain, &damaged), &GroundOptions::default()).unwrap();
            assert!(
                !explanation.repairs.is_empty(),
                "{genome} without {fact}: {explanation}"
            );
            for repair in &explanation.repairs {
                let without = repair
                    .remove
                    .iter()
                    .fold(damaged.clone(), |text, fact| text.replacen(fact, "", 1));
                let source = Source::new("domain", &domain);
                let mended = model(
                    &patched(&source, &repair.edits).unwrap(),
                    &without.replace("(:init", &format!("(:init {}", repair.add.concat())),
                );
                let plan = PlanText::read(&Source::new("plan", repair.plan.concat())).unwrap();
                assert!(
                    matches!(mended.validate(&plan), Verdict::Valid(_)),
                    "{explanation}"
                );
                assert!(
                    repair
                        .add
                        .iter()
                        .all(|added| goal_status(&world).iter().all(|(goal, _)| goal != added)),
                    "{explanation}"
                );
            }
            for door in ["(connected ", "(door "]
                .into_iter()
                .filter(|door| fact.starts_with(door))
            {
                assert!(
                    explanation.repairs[0].add.concat().starts_with(door),
                    "{genome} without {fact}: {explanation}"
                );
            }
        }
    }
    assert!(unsolvable > 30, "{unsolvable}");
}

#[test]
fn an_export_has_plain_names_that_stay_distinct() {
    let scratch = village("forest", "villagé");
    scratch
        .run("export domain.pddl problem.pddl --out clean")
        .expect(0, &["`villagé` is written as `village_`"]);
    assert!(scratch.read("clean/problem.pddl").is_ascii());
    scratch
        .run("check clean/domain.pddl clean/problem.pddl --strict")
        .expect(0, &["length 3"]);
}

#[test]
fn play_works_from_a_pipe() {
    let scratch = village("", "");
    let script = "why-not take bread\nhint\n1\nwalk village forest\nundo\n99\ntake berries village\n(TAKE bread village)\nwalk village home\nsave route\n";
    let phrases = [
        "(take bread village) cannot be taken:\n  (hero-at village) does not hold",
        "Try (walk home village)",
        "+ (has bread)",
        "no action 99",
        "The goal is reached",
    ];
    let ended = scratch
        .run_with_input("play domain.pddl problem.pddl --json", script)
        .expect(0, &phrases)
        .json();
    assert_eq!(ended["goal_reached"], true);
    assert_eq!(
        scratch
            .run("validate domain.pddl problem.pddl route --json")
            .json()["cost"],
        3
    );
}

#[test]
fn explanations_of_random_tasks_are_true() {
    use crate::support::random_task::{DIALECTS, RandomTask};
    let mut repaired = 0;
    for seed in 0..200 {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[seed as usize % 3]).texts();
        let world = model(&domain, &problem);
        let is_solvable = optimal_cost(&task(&world)).is_some();
        let lints = lints(&world, &[], &GroundOptions::default());
        assert!(
            !is_solvable
                || lints
                    .iter()
                    .all(|lint| !lint.message().contains("is unreachable")),
            "seed {seed}"
        );
        if !is_solvable {
            let explanation = explain(&world, &GroundOptions::default()).unwrap();
            assert!(
                explanation.unreachable_goals.is_empty()
                    != explanation.conflicting_goals.is_empty(),
                "seed {seed}"
            );
            repaired += usize::from(!explanation.repairs.is_empty());
        }
    }
    assert!(repaired > 20, "{repaired}");
}

fn crypt(from: &str, to: &str) -> Scratch {
    let domain = "(define (domain d) (:types room key) (:functions (oil))
      (:predicates (at ?r - room) (door ?a ?b - room) (locked ?a ?b - room) (opens ?k - key ?a ?b - room) (lies ?k - key ?r - room) (has ?k - key) (well ?r - room))
      (:action move :parameters (?a ?b - room) :precondition (and (at ?a) (door ?a ?b) (not (locked ?a ?b)) (>= (oil) 1))
        :effect (and (not (at ?a)) (at ?b) (decrease (oil) 1)))
      (:action take :parameters (?k - key ?r - room) :precondition (and (at ?r) (lies ?k ?r)) :effect (and (has ?k) (not (lies ?k ?r))))
      (:action unlock :parameters (?k - key ?a ?b - room) :precondition (and (at ?a) (has ?k) (opens ?k ?a ?b)) :effect (not (locked ?a ?b)))
      (:action refill :parameters (?r - room) :precondition (and (at ?r) (well ?r)) :effect (assign (oil) 4)))";
    let problem = "(define (problem p) (:domain d) (:objects hall cellar vault out - room brass - key)
      (:init (at hall) (= (oil) 2) (door hall cellar) (door cellar hall) (door hall vault) (door vault hall) (door vault out)
        (locked hall vault) (opens brass hall vault) (lies brass cellar) (well cellar)) (:goal (at out)))";
    Scratch::with(&[("d", domain), ("p", &problem.replace(from, to))])
}

#[test]
fn the_authors_puzzle_is_mended_and_not_bypassed_by_a_new_door() {
    for (from, to, repair) in [
        ("(lies brass cellar)", "", "(lies brass "),
        ("(opens brass hall vault)", "", "(opens brass hall vault)"),
        ("(well cellar)", "", "(well "),
        ("(oil) 2", "(oil) 0", "(= (oil) "),
        ("(= (oil) 2)", "", "(= (oil) "),
        ("(door vault out)", "", "(door "),
    ] {
        let found = crypt(from, to)
            .run("plan d p --json")
            .expect(11, &[])
            .json();
        assert!(
            found["explanation"]["repairs"][0]["add"][0]
                .as_str()
                .unwrap()
                .starts_with(repair),
            "{from}: {found:#}"
        );
    }
    crypt("brass cellar", "brass vault").run("plan d p").expect(
        11,
        &["(take brass vault), which adds the fact, needs (at vault)"],
    );
    crypt("(= (oil) 2)", "")
        .run("check d p")
        .expect(11, &["`oil` has no initial value"]);
}

#[test]
fn a_loop_that_only_refills_is_not_unbounded() {
    let scratch = crypt("", "");
    scratch.write(
        "personas",
        "measures.oil = { counted = 'at-end', value = '(oil)' }\npersonas.Miser = { oil = 1 }",
    );
    let miser = &scratch
        .run("playtest d p --personas personas --engine exact --json")
        .json()["personas"][0];
    assert_eq!(
        json!([miser["utility"], miser["unbounded"]]),
        json!([4.0, false])
    );
}

#[test]
fn a_plan_never_replaces_pddl() {
    let scratch = crypt("", "");
    scratch
        .run("plan d p --plan-file p")
        .expect(31, &["would replace"]);
    assert!(scratch.read("p").starts_with("(define"));
}
