//! What users are told about their PDDL and their plans.

use crate::support::{Scratch, model, optimal_cost, task};

const DOMAIN: &str = "(define (domain doors) (:requirements :adl :numeric-fluents)
  (:types room) (:predicates (in ?r - room) (door ?a ?b - room) (seen ?r - room)) (:functions (oil))
  (:action walk :parameters (?from ?to - room)
    :precondition (and (in ?from) (door ?from ?to) (>= (oil) 0.1))
    :effect (and (not (in ?from)) (in ?to) (seen ?to) (decrease (oil) 0.1))))";
const PROBLEM: &str = "(define (problem three) (:domain doors) (:objects a b c - room)
  (:init (in a) (door a b) (door b c) (door c a) (= (oil) 0.3))
  (:goal (forall (?r - room) (seen ?r))))";

/// The two files, with one piece of text replaced.
pub(crate) fn doors(from: &str, to: &str) -> Scratch {
    assert!(DOMAIN.contains(from) || PROBLEM.contains(from), "{from}");
    Scratch::with(&[
        ("d", &DOMAIN.replacen(from, to, 1)),
        ("p", &PROBLEM.replacen(from, to, 1)),
    ])
}

#[test]
fn decimal_fuel_lasts_exactly_as_long_as_it_does_on_paper() {
    assert_eq!(optimal_cost(&task(&model(DOMAIN, PROBLEM))), Some(3.0));
    assert_eq!(
        optimal_cost(&task(&model(DOMAIN, &PROBLEM.replace("0.3", "0.29")))),
        None
    );
}

#[test]
fn validate_names_the_step_and_the_condition() {
    for (plan, reason) in [
        (
            "(walk a b)\n(walk a b)",
            "step 2, (walk a b): the precondition (in a) does not hold",
        ),
        (
            "(walk a b) (walk b c) (walk c a) (walk a b)",
            "(>= (oil) 0.1) does not hold; (oil) is 0",
        ),
        (
            "(walk a b) (walk b c)",
            "after 2 steps: the goal (seen a) does not hold",
        ),
        ("(wlak a b)", "did you mean `walk`?"),
        ("(walk a)", "`walk` takes 2 arguments, found 1"),
        ("(walk a z)", "there is no object `z`"),
    ] {
        let scratch = doors("", "");
        scratch.write("plan", plan);
        scratch.run("validate d p plan").expect(1, &[reason]);
        assert_eq!(
            scratch.run("validate d p plan --json").json()["valid"],
            false
        );
    }
}

#[test]
fn features_beyond_the_core_are_refused_by_name() {
    for (from, to, name) in [
        ("(in a)", "(at 5 (in a))", "timed literals"),
        (
            "(:action walk",
            "(:process drip) (:action walk",
            "`:process`",
        ),
        ("    :effect", ":agent ?from :effect", "`:agent`"),
        ("(seen ?to)", "(believes ?to (seen ?to))", "`believes`"),
    ] {
        doors(from, to).run("plan d p").expect(34, &[name]);
    }
}

#[test]
fn a_weighted_metric_prices_each_step() {
    let scratch = doors(
        "(:goal",
        "(:metric maximize (- (* 10 (oil)) (total-time))) (:goal",
    );
    scratch
        .run("plan d p --plan-file plan")
        .expect(0, &["; cost = 6 (general cost)"]);
    scratch.run("validate d p plan").expect(0, &["costs 6"]);
}

#[test]
fn errors_give_the_place_the_text_and_the_cause() {
    for (from, to, phrases) in [
        (
            "(door ?from ?to)",
            "(dor ?from ?to)",
            ["d:4:", "(dor ?from ?to)", "did you mean `door`?"],
        ),
        (
            "(in ?to)",
            "(in ?too)",
            ["d:5:", "variable `?too`", "did you mean `?to`?"],
        ),
        (
            "(door a b)",
            "(door a)",
            [
                "p:2:",
                "takes 2 arguments, found 1",
                "(door ?a - room ?b - room) in d:2",
            ],
        ),
        (
            ":precondition",
            ":precondtion",
            ["d:4:", "no part", "did you mean `:precondition`?"],
        ),
        (
            "(in a)",
            "(in a) (not (in a))",
            ["p:2:", "contradicts", "first stated here"],
        ),
        (
            "(:action",
            "(:derived (seen ?r) (in ?r)) (:action",
            ["d:5:", "`seen` is derived", "derived here"],
        ),
        (
            "(>= (oil) 0.1))",
            "(>= (oil) 0.1)))",
            ["d:5:", "closes nothing", "a `)` too many"],
        ),
    ] {
        doors(from, to).run("plan d p").expect(31, &phrases);
    }
    doors("", "")
        .run("plan d missing.pddl")
        .expect(31, &["missing.pddl", "cannot read"]);
    doors("", "").run("plan d").expect(2, &["PROBLEM"]);
}

#[test]
fn negation_through_recursion_is_refused() {
    let domain = "(define (domain liar) (:predicates (p)) (:derived (p) (not (p))))";
    let scratch = Scratch::with(&[
        ("d", domain),
        ("p", "(define (problem p) (:domain liar) (:goal (p)))"),
    ]);
    scratch.run("plan d p").expect(31, &["cycle through `not`"]);
}
