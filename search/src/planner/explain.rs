//! Runs the trials that an explanation needs, within one budget.

use super::{Limits, Outcome, Preset, Strategy};
use questlab_pddl::{Error, Explanation, GroundOptions, Model, Task, Trial};
use std::time::Instant;

/// The states that one trial may expand.
const MAX_EXPANSIONS: u64 = 200_000;

/// Explains a task that is proved unsolvable, and verifies each repair by planning.
/// At `options.deadline` it reports what it has.
pub fn explain(model: &Model, options: &GroundOptions) -> Result<Explanation, Error> {
    let mut limits = Limits::default();
    (limits.deadline, limits.max_expansions) = (options.deadline, Some(MAX_EXPANSIONS));
    let trial = |changed: &Model| -> Result<Trial, Error> {
        let task = Task::ground(changed, &[], options)?;
        if task.goal().is_impossible() {
            return Ok(Trial::Unsolvable);
        }
        Ok(match Strategy::new(Preset::First, &task, 1).run(&task, &limits, |_| {})?.outcome {
            Outcome::Solved(plan) => Trial::Solved(task.operator_names(&plan.steps)),
            Outcome::Unsolvable => Trial::Unsolvable,
            _ => Trial::Undecided,
        })
    };
    model.explain(options, |changed| match options.deadline {
        Some(deadline) if Instant::now() >= deadline => Trial::Spent,
        _ => trial(changed).unwrap_or(Trial::Undecided),
    })
}
