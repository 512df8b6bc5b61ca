//! A task that has constraints on its states. They stop steps whose conditions hold, so a chain of
//! causes is true only of the task without them.

use super::trial::{Effort, Trial, Trials};
use super::{Cause, Explanation, Need, Reach};
use crate::diagnostic::Error;
use crate::ground::GroundOptions;
use crate::lifted::{Constraint, Modality, Model};
use crate::print::Printer;

impl Model {
    pub(super) fn explain_constrained(
        &self,
        options: &GroundOptions,
        trials: &mut Trials<'_>,
    ) -> Result<Explanation, Error> {
        let mut free = self.clone();
        free.constraints.clear();
        let why = match trials.run(&free, Effort::Thorough) {
            Trial::Unsolvable => free.explain_by_conditions(options, trials)?,
            trial => {
                let blame = self.blame_constraints(trials);
                Explanation { complete: blame.complete && trial.is_decided(), ..blame }
            }
        };
        let Explanation { repairs, complete, .. } = self.explain_by_conditions(options, trials)?;
        Ok(Explanation { repairs, complete: complete && why.complete, ..why })
    }

    /// Drops each goal, and then each constraint, without which there is still no plan.
    fn blame_constraints(&self, trials: &mut Trials<'_>) -> Explanation {
        let start = Reach::standing(self);
        let mut goals = start.goal_parts();
        let mut complete = trials.shrink(self, &mut goals);
        let mut core = self.clone();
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
                && start.initial.is(false, &constraint.formulas[0], &mut Vec::new());
            let reason = match (core.constraints.len(), goals.len()) {
                _ if is_broken => "is broken in the initial state",
                (1, 0) => "is kept by no sequence of steps, whatever the goal",
                (1, _) => "is broken by every sequence of steps that gets there",
                (_, 0) => "cannot be kept with the other constraints here, whatever the goal",
                _ => "cannot be kept on the way there with the other constraints here",
            };
            let place = self.locate(constraint.span);
            Cause {
                depth: 0,
                condition: Printer::new(self).constraint(constraint),
                reason: reason.into(),
                action: None,
                line: Some(place.line),
                file: Some(place.file),
            }
        };
        let causes = core.constraints.iter().map(cause).collect();
        let texts = |needs: &[Need<'_>]| needs.iter().map(|need| need.text(self)).collect();
        let mut blame = Explanation { causes, complete, ..Explanation::default() };
        match goals.len() {
            0 => blame.unreachable_goals = texts(&start.goal_parts()),
            1 => blame.unreachable_goals = texts(&goals),
            _ => blame.conflicting_goals = texts(&goals),
        }
        blame
    }
}
