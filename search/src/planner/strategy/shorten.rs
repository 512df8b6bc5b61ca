//! Action elimination (Nakhost and Müller 2010): drop a step and all that then cannot be taken,
//! if what is left still reaches the goal and costs no more.

use crate::planner::outcome::Plan;
use questlab_pddl::lifted::sum;
use questlab_task::{OpId, State, Task};

/// The steps that may be simulated in all. The work grows with the square of a plan's length.
const EFFORT: usize = 1_000_000;

/// `take` changes a state by a step if that applies, and gives its cost. It is called about `effort` times at most.
pub(crate) fn eliminate<S: Clone>(
    mut plan: Plan,
    start: S,
    mut effort: usize,
    mut take: impl FnMut(&mut S, OpId) -> Option<f64>,
    is_goal: impl Fn(&S) -> bool,
) -> Plan {
    let mut state = start.clone();
    let mut before = start;
    let mut cost_before = 0.0;
    let mut rest = Vec::new();
    let mut position = 0;
    while let Some(&dropped) = plan.steps.get(position)
        && let Some(left) = effort.checked_sub(plan.steps.len() - position)
    {
        effort = left;
        state.clone_from(&before);
        rest.clear();
        let mut cost = cost_before;
        for &op in &plan.steps[position + 1..] {
            if let Some(own) = take(&mut state, op) {
                cost = sum(cost, own);
                rest.push(op);
            }
        }
        if cost <= plan.cost && is_goal(&state) {
            plan.steps.splice(position.., rest.iter().copied());
            plan.cost = cost;
        } else {
            cost_before = sum(
                cost_before,
                take(&mut before, dropped).expect("a plan's steps apply"),
            );
            position += 1;
        }
    }
    plan
}

pub(crate) fn shorten(task: &Task, plan: Plan) -> Plan {
    let take = |state: &mut State, op| {
        let operator = task.operator(op);
        let cost = operator
            .is_applicable(state.view())
            .then(|| operator.cost(state.view()))?;
        task.apply(state, op);
        Some(cost)
    };
    // A step is dearer to simulate where it sets off rules.
    let effort = EFFORT / (1 + task.rules().len() / 8);
    eliminate(plan, task.initial_state(), effort, take, |state| {
        task.goal().holds(state.view())
    })
}
