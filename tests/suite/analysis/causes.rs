//! The reasons given for an unsolvable task are true ones.

use crate::support::Scratch;

const ROOMS: &str = "(define (domain w) (:predicates (link ?a ?b) (at ?r) (rested))
  (:action go :parameters (?a ?b) :precondition (and (at ?a) (link ?a ?b)) :effect (and (not (at ?a)) (at ?b)))
  (:action rest :effect (rested)))";

/// Each cause as a sentence.
fn causes(domain: &str, problem: &str) -> Vec<String> {
    let scratch = Scratch::with(&[("d", domain), ("p", problem)]);
    let found = scratch.run("plan d p --json").expect(11, &[]).json();
    let sentence = |cause: &serde_json::Value| {
        [&cause["condition"], &cause["reason"]]
            .map(|part| part.as_str().unwrap())
            .join(" ")
    };
    found["explanation"]["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(sentence)
        .collect()
}

fn on_the_way_to_c(links: &str, constraints: &str) -> Vec<String> {
    let problem = format!(
        "(define (problem p) (:domain w) (:objects a b c d) (:init (at a) {links}) (:goal (at c))
          (:constraints (and (sometime (rested)) {constraints})))"
    );
    causes(ROOMS, &problem)
}

#[test]
fn only_the_constraints_that_leave_no_plan_are_blamed() {
    let corridor = "(link a b) (link b c)";
    let fork = "(link a b) (link a c)";
    assert_eq!(
        on_the_way_to_c(corridor, "(always (not (at b)))"),
        ["(always (not (at b))) is broken by every sequence of steps that gets there"]
    );
    assert_eq!(
        on_the_way_to_c(fork, "(sometime (at b))"),
        ["(sometime (at b)) is broken by every sequence of steps that gets there"]
    );
    assert_eq!(
        on_the_way_to_c(corridor, "(always (rested))"),
        ["(always (rested)) is broken in the initial state"]
    );
    assert_eq!(
        on_the_way_to_c(corridor, "(sometime (at d))"),
        ["(sometime (at d)) is kept by no sequence of steps, whatever the goal"]
    );
    let diamond = "(link a b) (link b c) (link a d) (link d c)";
    let both = on_the_way_to_c(diamond, "(always (not (at b))) (always (not (at d)))");
    assert_eq!(both.len(), 2);
    assert!(
        both[0].contains("(at b)") && both[1].contains("(at d)"),
        "{both:?}"
    );
}

#[test]
fn constraints_are_not_blamed_where_there_is_no_plan_without_them() {
    let found = on_the_way_to_c("(link a b)", "(always (rested))").join("\n");
    assert!(
        found.contains("(link") && !found.contains("always"),
        "{found}"
    );
    assert!(!found.contains("never hold together"), "{found}");
}

const COUNTER: &str = "(define (domain n) (:functions (x) (step))
  (:action two :precondition (< (x) 20) :effect (increase (x) 2))
  (:action more :precondition (< (x) 20) :effect (increase (x) (step))))";

#[test]
fn a_number_that_every_step_jumps_over_is_not_called_out_of_range() {
    let problem =
        "(define (problem p) (:domain n) (:init (= (x) 0) (= (step) 4)) (:goal (= (x) 5)))";
    let found = causes(COUNTER, problem);
    assert!(
        found[0].contains("passes over") && !found[0].contains("never rises"),
        "{found:?}"
    );
    let found = causes(COUNTER, &problem.replace("(= (x) 5)", "(= (x) 50)"));
    assert!(found[0].contains("never rises above 22"), "{found:?}");
}

#[test]
fn the_chain_ends_at_a_missing_value_that_only_an_effect_reads() {
    let found = causes(
        COUNTER,
        "(define (problem p) (:domain n) (:init (= (x) 0)) (:goal (>= (x) 30)))",
    );
    assert!(
        found
            .last()
            .unwrap()
            .starts_with("(step) has no initial value"),
        "{found:?}"
    );
}
