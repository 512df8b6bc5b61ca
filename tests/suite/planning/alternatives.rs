//! The cheapest plans, plans that differ, and the partial order of a plan.

use crate::support::random_task::{DIALECTS, RandomTask};
use crate::support::{Scratch, model, optimal_cost, whole_task};
use questlab_search::Seed;
use questlab_search::alternatives::TopK;
use questlab_search::causal::PartialOrder;
use questlab_search::planner::Limits;
use questlab_task::{OpId, State, Task};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};

const COUNT: usize = 12;

/// Solvable ones, whose steps cost 1 to 3.
fn tasks(seeds: u64) -> impl Iterator<Item = Task> {
    let task = |seed: u64| {
        let (domain, problem) = RandomTask::new(seed, DIALECTS[seed as usize % 4]).texts();
        whole_task(&model(&domain, &problem)).with_costs(|op| (1 + op.index() % 3) as f64)
    };
    (0..seeds)
        .map(task)
        .filter(|task| optimal_cost(task).is_some_and(|cost| cost > 0.0))
}

fn after(task: &Task, state: &State, op: OpId) -> Option<State> {
    let mut next = state.clone();
    task.operator(op)
        .is_applicable(state.view())
        .then(|| task.apply(&mut next, op))?;
    Some(next)
}

/// By trying every sequence of steps, cheapest first. `None` if those are too many.
fn cheapest_costs(task: &Task, counts_reorderings: bool) -> Option<Vec<f64>> {
    let mut open = BTreeMap::from([(0, vec![(task.initial_state(), Vec::new())])]);
    let is_idle = |op| {
        let operator = task.operator(op);
        let needs = operator.precondition().literals();
        operator
            .effects()
            .iter()
            .all(|it| it.literals().is_empty() && it.updates().is_empty())
            && operator.literals().iter().all(|it| needs.contains(it))
    };
    let mut seen = HashSet::new();
    let mut plans = HashSet::new();
    let mut costs = Vec::new();
    while let Some((cost, ways)) = open.pop_first().filter(|_| costs.len() < COUNT) {
        for (state, steps) in ways {
            costs.extend(
                (task.goal().holds(state.view()) && plans.insert(steps.clone()))
                    .then_some(f64::from(cost)),
            );
            for op in (0..task.operators().len()).map(OpId::new) {
                let mut longer = [&steps[..], &[op]].concat();
                longer.sort_by_key(|&it| (!counts_reorderings).then_some(it));
                if let Some(next) = after(task, &state, op)
                    .filter(|next| !is_idle(op) && seen.insert((next.clone(), longer.clone())))
                {
                    open.entry(cost + task.operator(op).least_cost() as u32)
                        .or_default()
                        .push((next, longer));
                }
            }
            (seen.len() < 5_000).then_some(())?;
        }
    }
    costs.truncate(COUNT);
    Some(costs)
}

#[test]
fn the_top_k_are_those_of_brute_force() {
    let mut compared = 0;
    for task in tasks(800) {
        for counts_reorderings in [false, true] {
            let Some(costs) = cheapest_costs(&task, counts_reorderings) else {
                continue;
            };
            let mut wanted = TopK::new(COUNT);
            wanted.counts_reorderings = counts_reorderings;
            let found = wanted
                .plans(&task, &Limits::default(), |_| {})
                .unwrap()
                .plans;
            assert_eq!(Vec::from_iter(found.iter().map(|it| it.cost)), costs);
            assert_eq!(
                HashSet::<_>::from_iter(found.iter().map(|it| &it.steps)).len(),
                costs.len()
            );
            for plan in found {
                let end = plan
                    .steps
                    .iter()
                    .try_fold(task.initial_state(), |state, &op| after(&task, &state, op));
                assert!(task.goal().holds(end.unwrap().view()));
            }
            compared += 1;
        }
    }
    assert!(compared > 100, "{compared}");
}

#[test]
fn every_order_that_keeps_to_the_partial_order_is_a_plan() {
    let generator = &mut Seed::new(1).generator();
    let mut reordered = 0;
    for task in tasks(600) {
        for plan in TopK::new(30)
            .plans(&task, &Limits::default(), |_| {})
            .unwrap()
            .plans
        {
            let orderings = PartialOrder::of_plan(&task, &plan.steps).orderings;
            let mut done = vec![0];
            let mut state = task.initial_state();
            for _ in &plan.steps {
                let is_ready = |step: &usize| {
                    !done.contains(step)
                        && orderings
                            .iter()
                            .all(|[from, to]| to != step || done.contains(from))
                };
                let step = *Vec::from_iter((1..=plan.steps.len()).filter(is_ready))
                    .choose(generator)
                    .unwrap();
                state = after(&task, &state, plan.steps[step - 1]).unwrap();
                done.push(step);
            }
            assert!(task.goal().holds(state.view()));
            reordered += usize::from(!done.is_sorted());
        }
    }
    assert!(reordered > 100, "{reordered}");
}

/// Two errands, in any order. Bread comes from the baker or, in two steps, from the mill.
fn errands() -> Scratch {
    let domain = "(define (domain d) (:predicates (bread) (flour) (milk))
      (:action buy :precondition (not (bread)) :effect (bread)) (:action grind :precondition (and (not (bread)) (not (flour))) :effect (flour))
      (:action bake :precondition (and (flour) (not (bread))) :effect (bread)) (:action milk-cow :precondition (not (milk)) :effect (milk)))";
    Scratch::with(&[
        ("d", domain),
        (
            "p",
            "(define (problem p) (:domain d) (:init) (:goal (and (bread) (milk))))",
        ),
    ])
}

fn costs(found: &Value) -> Value {
    found["plans"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["cost"].clone())
        .collect()
}

#[test]
fn reorderings_are_one_plan_unless_they_are_asked_for() {
    let scratch = errands();
    let found = scratch
        .run("plan d p --top-k 5 --json --plan-file best")
        .expect(0, &[])
        .json();
    assert_eq!(costs(&found), json!([2, 3, 3]));
    assert!(found["caveats"][0].as_str().unwrap().contains("no more"));
    assert_eq!(scratch.read("best"), scratch.read("best.1"));
    scratch.run("validate d p best.3").expect(0, &["costs 3"]);
    assert_eq!(
        costs(
            &scratch
                .run("plan d p --top-k 5 --reorderings --json")
                .json()
        ),
        json!([2, 2, 3, 3, 3])
    );
    assert_eq!(
        costs(
            &scratch
                .run("plan d p --top-k 5 --cost-ratio 1.2 --json")
                .json()
        ),
        json!([2])
    );
}

#[test]
fn a_diverse_plan_is_another_way_and_no_padding() {
    let found = errands()
        .run("plan d p --diverse 2 --json")
        .expect(0, &[])
        .json();
    assert!(
        found["plans"][1]["plan"].to_string().contains("(bake)"),
        "{found}"
    );
}

#[test]
fn the_links_say_what_each_step_is_for() {
    let scratch = errands();
    scratch.write(
        "d",
        &scratch.read("d").replace(
            "(:action buy :precondition (not (bread))",
            "(:action buy :precondition (or)",
        ),
    );
    let found = scratch
        .run("plan d p --partial-order --json")
        .expect(0, &[])
        .json();
    let number = |step: &str| {
        1 + found["plan"]
            .as_array()
            .unwrap()
            .iter()
            .position(|it| it == step)
            .unwrap()
    };
    let link = json!({ "from": number("(grind)"), "to": number("(bake)"), "fact": "(flour)" });
    assert!(
        found["partial_order"]["links"]
            .as_array()
            .unwrap()
            .contains(&link)
    );
    // Two chains from the start to the goal.
    assert_eq!(
        found["partial_order"]["orderings"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}
