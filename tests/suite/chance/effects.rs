//! Reading, printing and playing effects of chance.

use super::{RIVER, river};
use crate::support::random_chance::ChanceTask;
use crate::support::{Scratch, model};
use std::collections::BTreeSet;

fn with_effect(effect: &str) -> Scratch {
    let domain =
        format!("(define (domain d) (:predicates (p) (q))\n(:action a :effect\n{effect}))");
    let problem = "(define (problem p) (:domain d) (:init) (:goal (p)))";
    Scratch::with(&[("domain.pddl", &domain), ("problem.pddl", problem)])
}

#[test]
fn a_bad_probability_is_an_error_at_its_place() {
    for (effect, place, cause) in [
        ("(probabilistic 0.7 (p) 0.4 (q))", "3:2", "add up to 1.1"),
        ("(probabilistic 70 (p))", "3:16", "between 0 and 1"),
        ("(probabilistic -0.1 (p))", "3:16", "between 0 and 1"),
        ("(probabilistic 1/0 (p))", "3:16", "expected a probability"),
        (
            "(probabilistic 0.5 (p) (q))",
            "3:24",
            "expected a probability",
        ),
        ("(probabilistic 0.5 (p) 0.5)", "3:24", "no effect after it"),
        ("(oneof)", "3:1", "needs an effect"),
    ] {
        let place = format!("domain.pddl:{place}");
        with_effect(effect)
            .run("plan domain.pddl problem.pddl")
            .expect(31, &[&place, cause]);
    }
}

#[test]
fn thirds_add_up_to_one_however_they_are_written() {
    for third in ["1/3", "(/ 1 3)", "0.3333333333"] {
        let effect = format!("(probabilistic {third} (p) {third} (q) {third} (not (q)))");
        let found = with_effect(&effect)
            .run("plan domain.pddl problem.pddl --json")
            .expect(0, &[])
            .json();
        super::assert_close(
            found["expected_cost"]["value"].as_f64().unwrap(),
            3.0,
            third,
        );
    }
}

#[test]
fn too_many_outcomes_are_refused() {
    let domain = "(define (domain d) (:predicates (lit ?x))
      (:action shake :effect (forall (?x) (probabilistic 0.5 (lit ?x)))))";
    let objects: String = (0..60).map(|number| format!(" o{number}")).collect();
    let problem = format!(
        "(define (problem p) (:domain d) (:objects{objects}) (:init) (:goal (forall (?x) (lit ?x))))"
    );
    let scratch = Scratch::with(&[("domain.pddl", domain), ("problem.pddl", &problem)]);
    scratch
        .run("plan domain.pddl problem.pddl")
        .expect(34, &["shake", "outcomes"]);
}

#[test]
fn a_printed_domain_reads_as_the_same() {
    for seed in 0..50 {
        let task = ChanceTask::new(seed);
        let printed = model(&task.domain(seed % 2 == 0), &task.problem()).domain_pddl();
        assert!(printed.contains(["(probabilistic", "(oneof"][seed as usize % 2]));
        assert_eq!(model(&printed, &task.problem()).domain_pddl(), printed);
    }
}

#[test]
fn an_export_has_the_same_odds() {
    let scratch = river("(near)");
    scratch
        .run("export domain.pddl problem.pddl --out flat")
        .expect(0, &[]);
    let found = scratch
        .run("plan flat/domain.pddl flat/problem.pddl --json")
        .json();
    assert_eq!(found["goal_probability"]["value"], 0.75);
}

#[test]
fn a_play_rolls_the_dice_by_its_seed() {
    let scratch = river("(near)");
    let play = |seed| {
        scratch
            .run_with_input(
                &format!("play domain.pddl problem.pddl --seed {seed}"),
                "ford\n",
            )
            .stdout
    };
    assert_eq!(play(1), play(1));
    assert_eq!((0..12).map(play).collect::<BTreeSet<_>>().len(), 2);
}

#[test]
fn what_cannot_weigh_outcomes_says_so() {
    let scratch = river("(near) (has-bridge)");
    scratch.write("other.pddl", &RIVER.replace("3/4", "1/4"));
    scratch
        .run("diff domain.pddl other.pddl problem.pddl")
        .expect(34, &["chance"]);
    scratch.write(
        "fond.pddl",
        &RIVER.replace("(probabilistic 3/4 (far))", "(oneof (far) (and))"),
    );
    scratch.write(
        "personas.toml",
        "[measures]\nsteps = { counted = 'per-step' }\n[personas]\nRunner = { steps = -1 }",
    );
    scratch
        .run("playtest fond.pddl problem.pddl --personas personas.toml")
        .expect(34, &["fond.pddl:", "oneof"]);
}
