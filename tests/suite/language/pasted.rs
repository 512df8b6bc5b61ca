//! PDDL as people paste it.

use crate::support::Scratch;

const DOMAIN: &str = "(define (domain halls) (:requirements :adl :fluents) (:types room)
  (:predicates (in ?r - room) (door ?a ?b - room)) (:functions (fuel))
  (:action walk :parameters (?a ?b - room)
    :precondition (and (in ?a) (door ?a ?b) (>= (fuel) 1))
    :effect (and (not (in ?a)) (in ?b) (decrease (fuel) 1))))";
const PROBLEM: &str = "(define (problem climb) (:domain halls) (:objects porch attic - room)
  (:init (in porch) (door porch attic) (= (fuel) 1)) (:goal (in attic)))";

fn with(old: &str, new: &str) -> Scratch {
    assert!(DOMAIN.contains(old) || PROBLEM.contains(old));
    Scratch::with(&[
        ("d", &DOMAIN.replacen(old, new, 1)),
        ("p", &PROBLEM.replacen(old, new, 1)),
    ])
}

#[test]
fn a_whole_chat_answer_serves_as_both_files() {
    let answer = format!(
        "Here is the domain (as asked):\n\n```pddl\n{DOMAIN}\n```\nAnd 1) the problem:\n  ```\n{PROBLEM}\n  ```\nEnjoy :)"
    );
    let scratch = Scratch::with(&[("answer.md", &answer)]);
    scratch
        .run("plan answer.md answer.md")
        .expect(0, &["(walk porch attic)", "Markdown"]);
    scratch
        .run("check answer.md")
        .expect(0, &["a plan of length 1"]);
}

#[test]
fn each_slip_of_notation_gets_one_error_with_advice() {
    for (right, wrong, advice) in [
        ("(>= (fuel) 1)", "(=> (fuel) 1)", "`(>= A B)`"),
        (
            "(door ?a ?b) (>=",
            "(=> (in ?a) (door ?a ?b)) (>=",
            "`(imply A B)`",
        ),
        ("(>= (fuel) 1)", "((fuel) >= 1)", "write `(>= A B)`"),
        (
            "(decrease (fuel) 1)",
            "(assign (fuel) ((fuel) - 1))",
            "write `(- A B)`",
        ),
        (
            "(decrease (fuel) 1)",
            "(assign (fuel) (fuel) - 1)",
            "write `(- A B)`",
        ),
        ("(in ?a) (door", "(?a != ?b) (door", "`(not (= A B))`"),
        (
            "(in ?a) (door",
            "(in ?a - room) (door",
            "a type has no place here",
        ),
        ("(in ?a) (door", "(room ?a) (door", "`room` is a type"),
        (
            "(decrease (fuel) 1)",
            "(increase (fuel) \u{2212}1)",
            "U+2212, which only looks like `-`",
        ),
        (
            "(?a ?b - room)",
            "(?a ?b \u{2013} room)",
            "U+2013, which only looks like `-`",
        ),
        (
            "(:goal (in attic))",
            "(:goal (in \u{430}ttic))",
            "U+0430, which only looks like `a`",
        ),
        (
            "(:goal (in attic))",
            "(:goal (in attic\u{200B}))",
            "invisible U+200B here",
        ),
        (
            "(:goal (in attic))",
            "(:goal (in attic\u{FF09})",
            "U+FF09, which only looks like `)`",
        ),
    ] {
        let found = with(right, wrong)
            .run("plan d p --json")
            .expect(31, &[advice])
            .json();
        assert_eq!(
            found["diagnostics"].as_array().unwrap().len(),
            1,
            "{wrong}: {found}"
        );
    }
}

#[test]
fn a_lenient_reading_never_hides_why_there_is_no_plan() {
    with("(in ?a) (door", "(room ?b) (in ?a) (door")
        .run("plan d p --lenient")
        .expect(0, &["(walk porch attic)"]);
    let found = with("(door ?a ?b) (>=", "(dor ?a ?b) (>=")
        .run("plan d p --lenient --no-explain --json")
        .expect(11, &[])
        .json();
    let caveat = found["caveats"][0].as_str().unwrap();
    assert!(
        caveat.contains("`dor` is not declared") && caveat.contains("did you mean `door`"),
        "{caveat}"
    );
}

#[test]
fn one_unsupported_feature_is_one_error() {
    let timed = "(:durative-action a :parameters () :duration (= ?duration 1)) (:durative-action b) (:action walk";
    let scratch = with("(:action walk", timed);
    scratch.write(
        "p",
        &PROBLEM.replace("(in porch)", "(in porch) (at 5 (in attic)) (open)"),
    );
    let found = scratch
        .run("check d p --json")
        .expect(34, &[":durative-action"])
        .json();
    assert_eq!(found["diagnostics"].as_array().unwrap().len(), 1, "{found}");
    with(
        "(:goal (in attic))",
        "(:goal (in attic)) (:constraints (within 3 (in attic)))",
    )
    .run("plan d p")
    .expect(34, &["`within`"]);
}

#[test]
fn object_under_a_root_does_not_take_in_its_siblings() {
    let domain = "(define (domain d) (:types agent object - thing) (:predicates (held ?x - thing))
      (:action take :parameters (?x - object) :effect (held ?x)))";
    for (goal, code) in [("box", 0), ("hero", 11)] {
        let problem = format!(
            "(define (problem p) (:domain d) (:objects hero - agent box - object) (:goal (held {goal})))"
        );
        Scratch::with(&[("d", domain), ("p", &problem)])
            .run("plan d p")
            .expect(code, &["`object` has a parent"]);
    }
}
