//! A plan with what should become of it.

use questlab_pddl::lifted::{GroundAction, Model};
use questlab_pddl::{Diagnostic, Error, PlanText, Situation, Verdict};

/// What should become of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expected {
    /// It is valid.
    Works,
    /// It is not valid.
    Fails,
    /// Some step cannot be taken.
    Refused,
    /// This step, from 1, is the first that cannot be taken.
    FailsAt(usize),
}

/// A plan for a problem of the domain.
#[derive(Clone, Debug)]
pub struct Example {
    /// The domain with that problem.
    pub model: Model,
    /// The plan.
    pub plan: PlanText,
    /// What should become of it.
    pub expected: Expected,
}

/// How far a plan gets.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) taken: usize,
    pub(super) is_valid: bool,
}

impl Expected {
    /// Whether the validator's verdict is the expected one. `None` if it has none.
    pub fn is_met_by(self, verdict: &Verdict) -> Option<bool> {
        Some(match (self, verdict) {
            (_, Verdict::Unknown(_)) => return None,
            (_, Verdict::Valid(_)) => self == Self::Works,
            (Self::Works, Verdict::Invalid(_)) => false,
            (Self::Fails, Verdict::Invalid(_)) => true,
            (Self::Refused, Verdict::Invalid(failure)) => failure.step.is_some(),
            (Self::FailsAt(step), Verdict::Invalid(failure)) => failure.step == Some(step),
        })
    }
}

impl Example {
    /// Whether the validator finds the plan as expected.
    pub fn is_met(&self) -> bool {
        self.expected.is_met_by(&self.model.validate(&self.plan)) == Some(true)
    }

    /// No edit mends a step that names what is not there, or leaves arguments out.
    pub(super) fn resolve(&self) -> Result<Vec<GroundAction>, Error> {
        let mut actions = Vec::new();
        for (step, place) in self.plan.steps().iter().zip(self.plan.locations()) {
            let unknown = |fault: Diagnostic| {
                fault
                    .at(place)
                    .with_help("a repair changes only preconditions and effects")
            };
            actions.push(self.model.resolve(step).map_err(unknown)?);
        }
        Ok(actions)
    }

    /// The state after so many steps, or before the first that cannot be taken, with the count.
    pub(super) fn situation(&self, most: usize) -> (Situation<'_>, usize) {
        let mut situation = Situation::initial(&self.model);
        let steps = self.plan.steps().iter().take(most);
        let taken = steps
            .take_while(|step| situation.take(step).is_ok())
            .count();
        (situation, taken)
    }

    pub(super) fn run(&self) -> Run {
        let (end, taken) = self.situation(usize::MAX);
        let is_reached = |goal| end.is(true, goal, &mut Vec::new());
        let is_valid = taken == self.plan.steps().len() && self.model.goal.iter().all(is_reached);
        Run { taken, is_valid }
    }

    /// Whether the plan stops where it should go on.
    pub(super) fn stops_early(&self, run: Run) -> bool {
        match self.expected {
            Expected::Works => !run.is_valid,
            Expected::FailsAt(step) => run.taken + 1 < step,
            Expected::Fails | Expected::Refused => false,
        }
    }

    /// Whether it goes on where it should stop.
    pub(super) fn goes_too_far(&self, run: Run) -> bool {
        match self.expected {
            Expected::Works => false,
            Expected::Fails => run.is_valid,
            Expected::Refused => run.taken == self.plan.steps().len(),
            Expected::FailsAt(step) => run.taken >= step,
        }
    }
}
