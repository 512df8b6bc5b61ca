//! The grounder against the lifted validator, and the printer against the reader.

use crate::support::random_task::{ACTIONS, DIALECTS, OBJECTS, RandomTask};
use crate::support::{model, optimal_cost, task};
use questlab_pddl::{Model, PlanText, Source, Verdict};
use questlab_search::Seed;
use questlab_task::{OpId, Policy, Task};
use rand::seq::IndexedRandom;

pub(crate) fn random_models(count: u64) -> impl Iterator<Item = (u64, Model)> {
    (0..count).map(|seed| {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[seed as usize % 4]).texts();
        (seed, model(&domain, &problem))
    })
}

pub(crate) fn verdict(model: &Model, steps: &[String]) -> Verdict {
    model.validate(&PlanText::read(&Source::new("plan", steps.join("\n"))).unwrap())
}

/// Every action with every tuple of objects, in the grounder's order.
fn every_call() -> Vec<String> {
    let extend = |calls: Vec<String>, _| {
        calls
            .iter()
            .flat_map(|c| OBJECTS.map(|o| format!("{c} {o}")))
            .collect()
    };
    let calls = ACTIONS
        .iter()
        .flat_map(|&(name, arity)| (0..arity).fold(vec![name.to_owned()], extend));
    calls.map(|call| format!("({call})")).collect()
}

#[test]
fn the_ground_task_allows_exactly_what_the_validator_does() {
    let mut steps_taken = 0;
    let mut goals_met = 0;
    for (seed, model) in random_models(600) {
        let task = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let mut state = task.initial_state();
        let mut generator = Seed::new(seed).generator();
        let mut plan = Vec::new();
        let mut cost = 0.0;
        let mut applicable = Vec::new();
        for _ in 0..6 {
            let is_goal = task.goal().holds(state.view());
            match verdict(&model, &plan) {
                Verdict::Unknown(reason) => panic!("{reason}"),
                Verdict::Valid(lifted) => {
                    assert!(is_goal && lifted == cost, "seed {seed}: {plan:?}")
                }
                Verdict::Invalid(failure) => {
                    assert!(!is_goal && failure.step.is_none(), "seed {seed}: {plan:?}")
                }
            }
            task.applicable(state.view(), &mut applicable);
            let all = (0..task.operators().len()).map(OpId::new);
            let scanned: Vec<_> = all
                .filter(|&op| task.operator(op).is_applicable(state.view()))
                .collect();
            assert_eq!(applicable, scanned, "seed {seed}");
            let mut allowed = every_call();
            allowed.retain(|call| {
                let longer = [&plan[..], std::slice::from_ref(call)].concat();
                !matches!(verdict(&model, &longer), Verdict::Invalid(failure) if failure.step.is_some())
            });
            let names: Vec<_> = applicable
                .iter()
                .map(|&op| task.operator_name(op))
                .collect();
            assert_eq!(names, allowed, "seed {seed} after {plan:?}");
            let Some(&op) = applicable.choose(&mut generator) else {
                break;
            };
            cost += task.operator(op).cost(state.view());
            plan.push(task.operator_name(op));
            task.apply(&mut state, op);
            (steps_taken, goals_met) = (steps_taken + 1, goals_met + usize::from(is_goal));
        }
    }
    assert!(
        steps_taken > 2_500 && goals_met > 300,
        "{steps_taken} steps, {goals_met} goals"
    );
}

#[test]
fn dropping_what_is_irrelevant_keeps_the_optimal_cost() {
    let mut solvable = 0;
    for (seed, model) in random_models(2_000) {
        let whole = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let cost = optimal_cost(&task(&model));
        assert_eq!(cost, optimal_cost(&whole), "seed {seed}");
        solvable += usize::from(cost.is_some_and(|cost| cost > 0.0));
    }
    assert!(solvable > 100, "{solvable}");
}

#[test]
fn printing_and_reading_again_changes_nothing() {
    for (seed, first) in random_models(400) {
        let second = model(&first.domain_pddl(), &first.problem_pddl());
        let sorted = |model: &Model| {
            let text = model.domain_pddl() + &model.problem_pddl();
            let mut lines: Vec<_> = text
                .lines()
                .map(|line| line.trim_end_matches(')').to_owned())
                .collect();
            lines.sort();
            lines
        };
        assert_eq!(sorted(&first), sorted(&second), "seed {seed}");
        assert_eq!(second.warnings(), [], "seed {seed}");
        assert_eq!(
            optimal_cost(&task(&first)),
            optimal_cost(&task(&second)),
            "seed {seed}"
        );
    }
}
