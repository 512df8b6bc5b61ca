//! Action elimination (Nakhost and Müller 2010): drop a step and all that then cannot be taken,
//! if what is left still reaches the goal and costs no more.

use crate::planner::outcome::Plan;
use questlab_task::Task;

/// The steps that may be simulated in all. The work grows with the square of a plan's length.
const EFFORT: usize = 1_000_000;

pub(crate) fn shorten(task: &Task, mut plan: Plan) -> Plan {
    let mut before = task.initial_state();
    let mut state = task.initial_state();
    let mut rest = Vec::new();
    // A step is dearer to simulate where it sets off rules.
    let mut effort = EFFORT / (1 + task.rules().len() / 8);
    let mut position = 0;
    while let Some(&dropped) = plan.steps.get(position)
        && let Some(left) = effort.checked_sub(plan.steps.len() - position)
    {
        effort = left;
        state.clone_from(&before);
        rest.clear();
        for &op in &plan.steps[position + 1..] {
            if task.operator(op).is_applicable(state.view()) {
                task.apply(&mut state, op);
                rest.push(op);
            }
        }
        let shorter = task
            .goal()
            .holds(state.view())
            .then(|| Plan::costed(task, [&plan.steps[..position], &rest].concat()));
        if let Some(shorter) = shorter.filter(|shorter| shorter.cost <= plan.cost) {
            plan = shorter;
        } else {
            task.apply(&mut before, dropped);
            position += 1;
        }
    }
    plan
}
