//! A task that has constraints on its states. They stop steps whose conditions hold, so a chain of
//! causes is true only of the task without them.

use super::trial::{Effort, Trial, Trials};
use super::{Cause, Explanation, Need, Reach};
use questlab_pddl::Printer;
use questlab_pddl::lifted::{Constraint, Modality, Model};

/// Drops each goal, and then each constraint, without which there is still no plan.
pub(super) fn blame_constraints(model: &Model, trials: &mut Trials<'_>) -> Explanation {
    let start = Reach::standing(model);
    let mut goals = start.goal_parts();
    let mut complete = trials.shrink(model, &mut goals);
    let mut core = model.clone();
    core.goal = goals.iter().map(Need::closed).collect();
    for position in (0..core.constraints.len()).rev() {
        let dropped = core.constraints.remove(position);
        let is_needed = core.constraints.is_empty() || {
            let trial = trials.run(&core, Effort::Thorough);
            complete &= trial.is_decided();
            trial != Trial::Unsolvable
        };
        if is_needed {
            core.constraints.insert(position, dropped);
        }
    }
    let cause = |constraint: &Constraint| {
        let is_broken = constraint.modality == Modality::Always
            && constraint.variables.is_empty()
            && start
                .initial
                .is(false, &constraint.formulas[0], &mut Vec::new());
        let reason = match (core.constraints.len(), goals.len()) {
            _ if is_broken => "is broken in the initial state",
            (1, 0) => "is kept by no sequence of steps, whatever the goal",
            (1, _) => "is broken by every sequence of steps that gets there",
            (_, 0) => "cannot be kept with the other constraints here, whatever the goal",
            _ => "cannot be kept on the way there with the other constraints here",
        };
        let place = model.locate(constraint.span);
        Cause {
            depth: 0,
            condition: Printer::new(model).constraint(constraint),
            reason: reason.into(),
            action: None,
            line: Some(place.line),
            file: Some(place.file),
        }
    };
    let causes = core.constraints.iter().map(cause).collect();
    let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(model)).collect();
    let mut blame = Explanation {
        causes,
        complete,
        ..Explanation::default()
    };
    match goals.len() {
        0 => blame.unreachable_goals = texts(&start.goal_parts()),
        1 => blame.unreachable_goals = texts(&goals),
        _ => blame.conflicting_goals = texts(&goals),
    }
    blame
}
