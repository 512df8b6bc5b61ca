//! The lints of domains that allow too much.

use super::workbench::village;
use crate::support::Scratch;

const CHECK: &str = "check domain.pddl problem.pddl --strict";

#[test]
fn a_forgotten_delete_or_precondition_is_shown_by_its_steps() {
    village("(not (hero-at ?from))", "").run(CHECK).expect(
        1,
        &[
            "`walk` lets (hero-at home) and (hero-at village) hold together",
            "show it: (walk home village)\n",
            "lack the effect (not (hero-at ?from))",
        ],
    );
    village(
        "(and (hero-at ?here) (lies ?what ?here))",
        "(hero-at ?here)",
    )
    .run(CHECK)
    .expect(
        1,
        &[
            "`take` lets",
            "it deletes (lies ?what ?here), and may lack that precondition",
        ],
    );
}

#[test]
fn facts_that_the_goal_wants_together_are_no_fault() {
    let scratch = village("(not (hero-at ?from))", "");
    let problem = scratch
        .read("problem.pddl")
        .replace("(has bread)", "(has bread) (hero-at forest)");
    scratch.write("problem.pddl", &problem);
    scratch.run(CHECK).expect(0, &[]);
}

#[test]
fn spending_what_is_not_there_is_shown_where_other_actions_look_first() {
    let shop = |guard: &str| {
        let domain = format!(
            "(define (domain d) (:requirements :numeric-fluents) (:predicates (armed) (fed)) (:functions (gold))
              (:action eat :precondition (>= (gold) 1) :effect (and (fed) (decrease (gold) 1)))
              (:action arm :precondition (and {guard}) :effect (and (armed) (decrease (gold) 2))))"
        );
        let problem =
            "(define (problem p) (:domain d) (:init (= (gold) 3)) (:goal (and (armed) (fed))))";
        Scratch::with(&[("domain.pddl", &domain), ("problem.pddl", problem)]).run(CHECK)
    };
    shop("").expect(
        1,
        &["`arm` spends more (gold) than there is", "(arm) (arm)"],
    );
    shop("(>= (gold) 2)").expect(0, &[]);
}
