//! Runs the trials that an explanation needs, within one budget.

use super::{Limits, Outcome, Preset, Strategy};
use questlab_analysis::{Effort, Explanation, Trial};
use questlab_pddl::{Error, Model};
use questlab_task::finite::FiniteTask;
use questlab_task::{GroundOptions, Task};

/// The states that one trial may expand.
const QUICK_EXPANSIONS: u64 = 2_000;
const THOROUGH_EXPANSIONS: u64 = 200_000;
/// A quick trial gives up on a task that is this much larger than the original: an action that has
/// lost a precondition can have millions of instances.
const QUICK_GROWTH: usize = 4;
const QUICK_SIZE: usize = 100_000;

/// Explains a task that is proved unsolvable, and verifies each repair by planning.
/// At `options.deadline` it reports what it has.
pub fn explain(model: &Model, options: &GroundOptions) -> Result<Explanation, Error> {
    questlab_analysis::explain(model, options, trials(model, options)?)
}

/// What decides the changed copies of a model.
pub fn trials(
    model: &Model,
    options: &GroundOptions,
) -> Result<impl Fn(&Model, Effort) -> Trial, Error> {
    let whole = Task::ground(model, &[], &options.for_playtesting())?;
    let mut quick = options.clone();
    let size = whole.fact_count() + whole.operators().len();
    quick.max_size = options.max_size.min(QUICK_SIZE + QUICK_GROWTH * size);
    Ok(move |changed: &Model, effort| match effort {
        _ if options.is_over() => Trial::Spent,
        Effort::Quick => trial(changed, effort, &quick).unwrap_or(Trial::Undecided),
        Effort::Thorough => trial(changed, effort, options).unwrap_or(Trial::Undecided),
    })
}

fn trial(changed: &Model, effort: Effort, options: &GroundOptions) -> Result<Trial, Error> {
    let mut limits = Limits::default();
    limits.deadline = options.deadline;
    limits.cancellation = options.cancellation.clone();
    limits.max_expansions = Some(if effort == Effort::Quick {
        QUICK_EXPANSIONS
    } else {
        THOROUGH_EXPANSIONS
    });
    let task = Task::ground(changed, &[], options)?;
    let has_mutex_goals = || FiniteTask::new(&task, || !limits.is_over()).is_unsolvable();
    if task.goal().is_impossible() || effort != Effort::Quick && has_mutex_goals() {
        return Ok(Trial::Unsolvable);
    }
    let mut strategy = Strategy::new(Preset::First, &task, 1);
    if effort == Effort::Quick {
        strategy.interleaved.clear();
    }
    Ok(match strategy.run(&task, &limits, |_| {})?.outcome {
        Outcome::Solved(plan) => {
            Trial::Solved(plan.steps.iter().map(|&op| task.step(op)).collect())
        }
        Outcome::Unsolvable => Trial::Unsolvable,
        _ => Trial::Undecided,
    })
}
