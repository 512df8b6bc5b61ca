//! Explanations where the domain, an invariant, a type or a hierarchy is to blame.

use super::workbench::village;
use crate::support::Scratch;
use serde_json::{Value, json};

const BLOCKS: &str = "(define (domain d) (:predicates (on ?x ?y) (table ?x) (clear ?x) (held ?x) (free))
  (:action lift :parameters (?x) :precondition (and (clear ?x) (table ?x) (free))
    :effect (and (held ?x) (not (clear ?x)) (not (table ?x)) (not (free))))
  (:action lay :parameters (?x) :precondition (held ?x) :effect (and (not (held ?x)) (clear ?x) (table ?x) (free)))
  (:action stack :parameters (?x ?y) :precondition (and (held ?x) (clear ?y))
    :effect (and (not (held ?x)) (not (clear ?y)) (on ?x ?y) (clear ?x) (free)))
  (:action unstack :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (free))
    :effect (and (held ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (free)))))";

fn task(domain: &str, rest: &str) -> Scratch {
    Scratch::with(&[
        ("d", domain),
        ("p", &format!("(define (problem p) (:domain d) {rest})")),
    ])
}

fn explanation(scratch: &Scratch) -> Value {
    scratch
        .run("check d p --json --explain-limit 10m")
        .expect(11, &[])
        .json()["explanation"]
        .clone()
}

#[test]
fn blocks_that_lack_their_clear_facts_get_them_and_no_second_place() {
    for (clear, missing) in [
        ("(clear c)", json!(["(clear a)"])),
        ("", json!(["(clear a)", "(clear c)"])),
    ] {
        let rest = format!(
            "(:objects a b c) (:init (free) (on a b) (table b) (table c) {clear}) (:goal (and (on b c) (on a b)))"
        );
        let mut added = explanation(&task(BLOCKS, &rest))["repairs"][0]["add"].clone();
        added.as_array_mut().unwrap().sort_by_key(Value::to_string);
        assert_eq!(added, missing);
    }
}

#[test]
fn goals_that_exclude_each_other_are_proved_so_and_get_no_repair_that_breaks_the_invariant() {
    let blocks: Vec<_> = (0..14).map(|number| format!("b{number}")).collect();
    let init: String = blocks
        .iter()
        .map(|it| format!("(table {it}) (clear {it})"))
        .collect();
    let rest = format!(
        "(:objects {}) (:init (free) {init}) (:goal (and (on b0 b1) (on b0 b2)))",
        blocks.join(" ")
    );
    task(BLOCKS, &rest)
        .run("check d p --strict --no-explain")
        .expect(11, &[]);
    let scratch = village(
        "(has bread) (hero-at home)",
        "(hero-at forest) (hero-at home)",
    );
    let found = scratch
        .run("check domain.pddl problem.pddl --json")
        .expect(11, &["at most one of (hero-at *)"])
        .json();
    assert_eq!(found["explanation"]["repairs"], json!([]));
}

#[test]
fn an_edit_to_the_domain_goes_first_where_it_is_the_likelier() {
    let rest = "(:objects a b) (:init (free) (on a b) (clear a) (table b)) (:goal (on b a))";
    let scratch = task(
        &BLOCKS.replace("(held ?x) (clear ?y) (not (on", "(held ?x) (not (on"),
        rest,
    );
    let edit = &explanation(&scratch)["repairs"][0]["edits"][0];
    assert_eq!(
        [
            &edit["action"],
            &edit["part"],
            &edit["change"],
            &edit["atom"]
        ],
        ["unstack", "add", "add", "(clear ?y)"]
    );
}

#[test]
fn the_chain_goes_on_through_conditional_effects() {
    let domain = "(define (domain d) (:predicates (lit ?x) (wired ?x) (powered) (fuse) (used))
      (:action press :effect (forall (?x) (when (and (wired ?x) (powered)) (lit ?x))))
      (:action start :effect (and (used) (when (fuse) (powered)))))";
    let found = explanation(&task(
        domain,
        "(:objects lamp) (:init (wired lamp)) (:goal (lit lamp))",
    ));
    let chain: Vec<_> = found["causes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cause| &cause["condition"])
        .collect();
    assert_eq!(chain, ["(lit lamp)", "(powered)", "(fuse)"]);
}

#[test]
fn an_action_that_adds_a_fact_is_named_where_a_type_stops_it() {
    let domain =
        "(define (domain d) (:types key door - object gate - door) (:predicates (open ?d - door))
      (:action unlock :parameters (?k - key ?g - gate) :effect (open ?g)))";
    for (objects, why) in [
        ("front - gate", "no object has the type `key`"),
        (
            "front - door k - key g - gate",
            "`front` does not have the type `gate`",
        ),
    ] {
        let ran = task(
            domain,
            &format!("(:objects {objects}) (:goal (open front))"),
        )
        .run("plan d p")
        .expect(11, &["`unlock` adds such facts", why]);
        assert!(!ran.stdout.contains("no action adds"), "{}", ran.stdout);
    }
}

#[test]
fn a_hierarchy_names_its_deepest_failing_task_and_why_each_method_fails() {
    let domain = "(define (domain d) (:predicates (has ?x) (sold ?x) (grows ?x) (armed) (rich) (proud))
      (:task dine :parameters (?x)) (:task get :parameters (?x))
      (:method cook :parameters (?x) :task (dine ?x) :ordered-subtasks (and (get ?x) (eat ?x)))
      (:method shop :parameters (?x) :task (get ?x) :precondition (sold ?x) :ordered-subtasks (buy ?x))
      (:method farm :parameters (?x) :task (get ?x) :precondition (grows ?x) :ordered-subtasks ())
      (:action buy :parameters (?x) :precondition (rich) :effect (has ?x))
      (:action eat :parameters (?x) :precondition (has ?x)))";
    let with = |rest: &str| {
        task(
            domain,
            &format!("(:objects bread) (:htn :ordered-subtasks (dine bread)) {rest}"),
        )
    };
    with("(:init (sold bread))").run("check d p").expect(
        11,
        &[
            "The deepest task that cannot be done is (get bread).",
            "(buy bread) needs (rich), which does not hold then",
            "method `farm` needs (grows bread), which does not hold then",
        ],
    );
    with("(:init (grows bread))")
        .run("plan d p")
        .expect(11, &["is (dine bread)", "(eat bread) needs (has bread)"]);
    with("(:init (sold bread) (rich)) (:goal (proud))")
        .run("plan d p")
        .expect(11, &["but the goal needs (proud)"]);
}
