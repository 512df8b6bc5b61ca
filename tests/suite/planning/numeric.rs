//! Planning with numbers, against a plain search of the whole world.

use crate::support::random_numbers::RandomNumbers;
use crate::support::{model, task};
use questlab_pddl::{Model, PlanText, Source, Verdict, tidy};
use questlab_search::planner::{Config, Limits, Outcome, Preset, Strategy, solve};
use questlab_task::{OpId, Policy, Task};
use std::collections::{BTreeMap, HashSet};

const SEEDS: u64 = 2_500;
const MAX_STATES: usize = 1_500;

/// The least cost, or `Some(None)` if there is no plan, by Dijkstra's algorithm on a task that has
/// lost nothing to bounds or relevance. `None` if the states are too many.
fn true_cost(model: &Model) -> Option<Option<f64>> {
    let whole = Task::ground(model, &[], &Policy::Playtesting.into()).unwrap();
    let mut open = BTreeMap::from([(0_u64, vec![whole.initial_state()])]);
    let mut closed = HashSet::new();
    while let Some((cost, states)) = open.pop_first() {
        for state in states {
            if whole.goal().holds(state.view()) {
                return Some(Some(f64::from_bits(cost)));
            } else if !closed.insert(state.clone()) {
                continue;
            } else if closed.len() > MAX_STATES {
                return None;
            }
            for (op, operator) in whole
                .operators()
                .iter()
                .enumerate()
                .filter(|(_, op)| op.is_applicable(state.view()))
            {
                let mut next = state.clone();
                whole.apply(&mut next, OpId::new(op));
                let total = tidy(f64::from_bits(cost) + operator.cost(state.view()));
                open.entry(total.to_bits()).or_default().push(next);
            }
        }
    }
    Some(None)
}

fn limits(expansions: u64) -> Limits {
    let mut limits = Limits::default();
    limits.max_expansions = Some(expansions);
    limits
}

/// The cost of its plan by the validator, or `Some(None)` for a proof that there is none.
fn answer(model: &Model, task: &Task, outcome: Outcome) -> Option<Option<f64>> {
    match outcome {
        Outcome::Solved(plan) => {
            let text = Source::new("plan", task.operator_names(&plan.steps).concat());
            assert_eq!(
                model.validate(&PlanText::read(&text).unwrap()),
                Verdict::Valid(plan.cost)
            );
            Some(Some(plan.cost))
        }
        Outcome::Unsolvable => Some(None),
        _ => None,
    }
}

fn random_tasks(seeds: u64) -> impl Iterator<Item = (String, Model, Option<f64>)> {
    (0..seeds).filter_map(|seed| {
        let (domain, problem) =
            RandomNumbers::new(seed).texts(seed % 3 == 0, "minimize (total-cost)");
        let model = model(&domain, &problem);
        let cost = true_cost(&model)?;
        Some((format!("seed {seed}\n{domain}\n{problem}"), model, cost))
    })
}

#[test]
fn admissible_heuristics_never_exceed_the_true_cost() {
    let mut compared = 0;
    for (name, model, cost) in random_tasks(SEEDS) {
        let Some(cost) = cost.filter(|&cost| cost > 0.0) else {
            continue;
        };
        let task = task(&model);
        for text in ["hmax", "lmcut"] {
            let mut config: Config = text.parse().unwrap();
            // A state is dropped if its cost and its estimate reach the bound, so one too high loses the plan.
            config.cost_bound = Some(cost + 0.01);
            if config.check(&task).is_ok() {
                let outcome = solve(&task, &config, &limits(20_000)).unwrap().outcome;
                let found = answer(&model, &task, outcome);
                assert!(
                    found.is_none() || found == Some(Some(cost)),
                    "{text}: {found:?}, not {cost}, for {name}"
                );
                compared += usize::from(found.is_some());
            }
        }
    }
    assert!(compared > 500, "{compared}");
}

#[test]
fn no_search_calls_a_solvable_task_unsolvable() {
    let mut solved = 0;
    let mut unsolved = 0;
    for (name, model, cost) in random_tasks(SEEDS) {
        let task = task(&model);
        let mut strategies = vec![Strategy::new(Preset::First, &task, 1)];
        for text in [
            "greedy,hadd",
            "lazy,ff,preferred,jumps",
            "lazy,distance,landmarks,novelty",
        ] {
            let mut alone = Strategy::default();
            alone.schedule.push(text.parse().unwrap());
            strategies.push(alone);
        }
        for strategy in strategies {
            let outcome = strategy.run(&task, &limits(300), |_| {}).unwrap().outcome;
            if let Some(found) = answer(&model, &task, outcome) {
                assert_eq!(
                    found.is_some(),
                    cost.is_some(),
                    "{} on {name}",
                    strategy.schedule[0]
                );
                if found.is_some() {
                    solved += 1;
                } else {
                    unsolved += 1;
                }
            }
        }
    }
    assert!(
        solved > 1_000 && unsolved > 1_000,
        "{solved} and {unsolved}"
    );
}

fn numbers(actions: &str, init: &str, goal: &str) -> Task {
    let domain =
        format!("(define (domain d) (:predicates (made)) (:functions (x) (y) (z)) {actions})");
    task(&model(
        &domain,
        &format!("(define (problem p) (:domain d) (:init {init}) (:goal (and {goal})))"),
    ))
}

const AT_ZERO: &str = "(= (x) 0) (= (y) 0) (= (z) 0)";

#[test]
fn goals_out_of_reach_are_proved_so_among_endless_states() {
    let endless = "(:action wander :effect (increase (z) 1))";
    for (actions, goal) in [
        (
            "(:action up :precondition (< (x) 5) :effect (increase (x) 1))",
            "(>= (x) 6)",
        ),
        ("(:action up :effect (increase (x) 1))", "(< (x) 0)"),
        (
            "(:action up :effect (and (increase (x) 1) (decrease (y) 1)))",
            "(> (+ (x) (y)) 0)",
        ),
        (
            "(:action up :precondition (<= (x) 2) :effect (increase (x) 1)) (:action copy :effect (assign (y) (* (x) (x))))",
            "(> (y) 9)",
        ),
    ] {
        let task = numbers(
            &format!("{actions} {endless}"),
            AT_ZERO,
            &format!("{goal} (> (z) 0)"),
        );
        for preset in [Preset::First, Preset::Optimal] {
            let outcome = Strategy::new(preset, &task, 1)
                .run(&task, &limits(100), |_| {})
                .unwrap()
                .outcome;
            assert_eq!(outcome, Outcome::Unsolvable, "{goal}");
        }
    }
}

#[test]
fn a_long_climb_takes_a_few_jumps_and_a_recipe_is_supplied_in_advance() {
    let recipe = "(:action chop :effect (increase (x) 1))
        (:action saw :precondition (>= (x) 2) :effect (and (decrease (x) 2) (increase (y) 1)))
        (:action build :precondition (>= (y) 3) :effect (and (decrease (y) 3) (increase (z) 1)))";
    for (goal, steps) in [("(>= (x) 5000)", 5_000), ("(>= (z) 50)", 300 + 150 + 50)] {
        let task = numbers(recipe, AT_ZERO, goal);
        let outcome = Strategy::new(Preset::First, &task, 1)
            .run(&task, &limits(15), |_| {})
            .unwrap()
            .outcome;
        assert!(
            matches!(&outcome, Outcome::Solved(plan) if plan.steps.len() == steps),
            "{goal}"
        );
    }
}
