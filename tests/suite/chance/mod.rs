//! Worlds with chance, and tile spaces.

mod effects;
mod expected_utility;
mod policies;
mod quests;
mod real_data;
mod resources;
mod tiles;

use crate::support::Scratch;

/// A ford that drowns one in four, a slow bridge whose gate sticks half the time, and the far bank.
const RIVER: &str = "(define (domain river)
  (:requirements :probabilistic-effects :action-costs)
  (:predicates (near) (on-bridge) (far) (has-bridge))
  (:functions (total-cost))
  (:action ford :precondition (near)
    :effect (and (not (near)) (increase (total-cost) 1) (probabilistic 3/4 (far))))
  (:action climb :precondition (and (near) (has-bridge))
    :effect (and (not (near)) (on-bridge) (increase (total-cost) 3)))
  (:action push-gate :precondition (on-bridge)
    :effect (and (increase (total-cost) 1) (probabilistic 0.5 (and (not (on-bridge)) (far))))))";

fn river(init: &str) -> Scratch {
    let problem = format!(
        "(define (problem cross) (:domain river) (:init {init} (= (total-cost) 0)) (:goal (far))
           (:metric minimize (total-cost)))"
    );
    Scratch::with(&[("domain.pddl", RIVER), ("problem.pddl", &problem)])
}

#[track_caller]
fn assert_close(found: f64, expected: f64, what: &str) {
    assert!(
        (found - expected).abs() < 1e-6,
        "{found} is not {expected}: {what}"
    );
}
