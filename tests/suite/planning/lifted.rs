//! Search without grounding, against brute force on the ground task, and on tasks that are too large for that.

use super::real_data::tasks;
use crate::language::core_properties::random_models;
use crate::support::random_numbers::RandomNumbers;
use crate::support::{Scratch, model, optimal_cost, task};
use questlab_pddl::successors::Successors;
use questlab_pddl::{Model, PlanText, Verdict};
use questlab_search::planner::{LiftedReport, LiftedSearch, Limits, Outcome};
use std::collections::HashSet;
use std::ops::ControlFlow;

/// The cost of its plan by the validator. `None` is a proof that there is no plan.
fn judged(model: &Model, search: LiftedSearch<'_>) -> Option<f64> {
    let LiftedReport { report, steps, .. } = search.run(&Limits::default(), |_| true).unwrap();
    let text = PlanText::new(steps.iter().map(|step| model.step(step)));
    match (report.outcome, model.validate(&text)) {
        (Outcome::Solved(plan), Verdict::Valid(cost)) if cost == plan.cost => Some(cost),
        (Outcome::Unsolvable, _) => None,
        other => panic!("{other:?}\n{}{}", model.domain_pddl(), model.problem_pddl()),
    }
}

#[test]
fn verdicts_and_optimal_costs_are_those_of_brute_force_however_coarse_the_relaxation() {
    let numeric = (0..200).map(|seed| {
        let (domain, problem) = RandomNumbers::new(seed).texts(true, "minimize (total-cost)");
        (seed, model(&domain, &problem))
    });
    let mut solved = 0;
    let mut optimised = 0;
    for (seed, model) in random_models(1_000).chain(numeric) {
        let best = optimal_cost(&task(&model));
        for most_facts in [usize::MAX, 0] {
            let first = LiftedSearch::first(&model)
                .unwrap()
                .splitting_above(most_facts);
            assert_eq!(
                judged(&model, first).is_some(),
                best.is_some(),
                "seed {seed}, {most_facts}"
            );
            if let Ok(optimal) = LiftedSearch::optimal(&model) {
                assert_eq!(
                    judged(&model, optimal.splitting_above(most_facts)),
                    best,
                    "seed {seed}, {most_facts}"
                );
                optimised += usize::from(best > Some(0.0));
            }
        }
        solved += usize::from(best > Some(0.0));
    }
    assert!(solved > 100 && optimised > 200, "{solved}, {optimised}");
}

#[test]
fn leaving_out_alike_steps_loses_no_successor() {
    let mut left_out = 0;
    for (seed, model) in random_models(600) {
        let [all, some] = [false, true].map(|leaves_out| {
            let successors = Successors::new(&model).unwrap();
            let mut successors = if leaves_out {
                successors.without_alike_steps()
            } else {
                successors
            };
            let found = successors.of(&successors.initial_state());
            let facts = |state| {
                let mut facts: Vec<_> = successors.facts().of(state).cloned().collect();
                facts.sort();
                facts
            };
            let states: HashSet<_> = found
                .iter()
                .map(|it| (facts(&it.state), it.cost.to_bits()))
                .collect();
            (states, found.len())
        });
        assert_eq!(all.0, some.0, "seed {seed}");
        left_out += all.1 - some.1;
    }
    assert!(left_out > 100, "{left_out}");
}

fn names(prefix: &str, count: usize) -> String {
    (0..count)
        .map(|number| format!(" {prefix}{number}"))
        .collect()
}

fn each(count: usize, text: &str) -> String {
    (0..count)
        .map(|number| text.replace('#', &number.to_string()))
        .collect()
}

#[test]
fn parts_of_a_precondition_that_share_no_variable_are_not_multiplied() {
    let model = model(
        "(define (domain d) (:predicates (few ?x) (many ?x ?y) (done))
           (:action a :parameters (?a ?b ?c ?x ?y)
             :precondition (and (few ?a) (few ?b) (few ?c) (many ?x ?y) (not (= ?x ?y))) :effect (done)))",
        &format!("(define (problem p) (:objects {}) (:init {} {}) (:goal (done)))", names("o", 50), each(30, "(few o#)"), each(50, "(many o# o#)")),
    );
    let successors = Successors::new(&model).unwrap();
    let mut steps = 0;
    let open = vec![questlab_pddl::successors::UNBOUND; 5];
    _ = successors.instances(
        model.action_named("a").unwrap(),
        open,
        &successors.initial_state(),
        &mut |answer| {
            assert!(answer.is_none());
            steps += 1;
            ControlFlow::Continue(())
        },
    );
    assert!(steps < 100, "{steps}");
}

#[test]
fn a_step_that_comes_late_among_very_many_is_still_found() {
    // The heuristic sees no difference among the keys, since it drops what is negated and split.
    let model = model(
        "(define (domain d) (:predicates (held ?k) (chosen) (bent ?k ?l) (open))
           (:action choose :parameters (?k) :precondition (not (chosen)) :effect (and (chosen) (held ?k)))
           (:action bend :parameters (?k) :precondition (open) :effect (bent ?k ?k))
           (:action turn :parameters (?k) :precondition (and (held ?k) (not (bent ?k ?k))) :effect (open)))",
        &format!("(define (problem p) (:objects {}) (:init {}) (:goal (open)))", names("k", 600), each(599, "(bent k# k#)")),
    );
    for search in [LiftedSearch::first(&model), LiftedSearch::optimal(&model)] {
        assert_eq!(
            judged(&model, search.unwrap().splitting_above(0)),
            Some(2.0)
        );
    }
}

/// Any four of 40 herbs can be brewed in any order, which makes millions of steps.
fn brewery(goal: &str) -> Scratch {
    let domain = "(define (domain brewery) (:requirements :adl :action-costs)
      (:predicates (lit) (picked ?h) (potion ?a ?b ?c ?d)) (:functions (total-cost))
      (:action light :precondition (not (lit)) :effect (and (lit) (increase (total-cost) 3)))
      (:action brew :parameters (?a ?b ?c ?d)
        :precondition (and (lit) (picked ?a) (picked ?b) (picked ?c) (picked ?d) (not (= ?a ?b)))
        :effect (and (potion ?a ?b ?c ?d) (not (lit)) (not (picked ?a)) (increase (total-cost) 2))))";
    let problem = format!(
        "(define (problem p) (:domain brewery) (:objects {}) (:init {} (= (total-cost) 0)) (:goal {goal}) (:metric minimize (total-cost)))",
        names("h", 40),
        each(40, "(picked h#)")
    );
    Scratch::with(&[("d", domain), ("p", &problem)])
}

const TWO_POTIONS: &str = "(and (potion h39 h38 h37 h36) (potion h1 h2 h3 h4))";
/// So that the test need not wait for the default limit.
const LIMIT: &str = "--max-ground-size 5000";

#[test]
fn plan_check_and_validate_take_a_task_that_is_too_large_to_ground() {
    let scratch = brewery(TWO_POTIONS);
    let found = scratch
        .run(&format!("plan d p {LIMIT} --json --plan-file plan"))
        .expect(0, &["without grounding"])
        .json();
    assert_eq!(
        (
            &found["cost"],
            &found["statistics"]["lifted"],
            &found["optimal"]
        ),
        (&10.into(), &true.into(), &false.into())
    );
    scratch.run("validate d p plan").expect(0, &["costs 10"]);
    let checked = scratch
        .run(&format!("check d p {LIMIT} --json"))
        .expect(0, &[])
        .json();
    assert_eq!(
        (&checked["status"], &checked["plan_length"]),
        (&"solved".into(), &4.into())
    );
    brewery("(potion h1 h1 h2 h3)")
        .run(&format!("plan d p {LIMIT}"))
        .expect(11, &["unsolvable"]);
}

#[test]
fn what_needs_the_ground_task_is_refused_with_both_reasons() {
    for flags in ["--top-k 2", "--heuristic lmcut"] {
        brewery(TWO_POTIONS)
            .run(&format!("plan d p {LIMIT} {flags}"))
            .expect(34, &["too many instances", "lifted search does not take"]);
    }
}

#[test]
fn play_lists_some_steps_of_such_a_task_and_takes_any() {
    let input = "1\n(brew h39 h38 h37 h36)\nundo\n(brew h39 h38 h37 h36)\nhint\n(light)\n(brew h1 h2 h3 h4)\n";
    brewery(TWO_POTIONS)
        .run_with_input(&format!("play d p {LIMIT}"), input)
        .expect(
            0,
            &[
                "more steps than are listed",
                "Try (light). It starts a plan of length 2",
                "The goal is reached",
            ],
        );
}

#[test]
#[ignore = "needs QUESTLAB_SHARED"]
fn tasks_that_are_hard_to_ground_get_valid_plans_within_a_fixed_amount_of_work() {
    let mut solved = 0;
    for (domain, problem, _) in tasks("hard-to-ground/tasks.tsv") {
        let model = model(
            &std::fs::read_to_string(domain).unwrap(),
            &std::fs::read_to_string(&problem).unwrap(),
        );
        let found = LiftedSearch::first(&model)
            .unwrap()
            .run(&Limits::default(), |work| work < 100_000_000)
            .unwrap();
        let plan = PlanText::new(found.steps.iter().map(|step| model.step(step)));
        assert_ne!(found.report.outcome, Outcome::Unsolvable, "{problem:?}");
        if matches!(found.report.outcome, Outcome::Solved(_)) {
            assert!(
                matches!(model.validate(&plan), Verdict::Valid(_)),
                "{problem:?}"
            );
            solved += 1;
        }
    }
    assert!(solved >= 32, "{solved}");
}
