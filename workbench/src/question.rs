//! Questions about a model that a planner answers, each within a budget of its own.

use crate::ground_planner::bounded;
use crate::plan::Planner;
use crate::plan_report::{PlanReport, PlanStatus};
use crate::request::PlanRequest;
use questlab_pddl::{Model, Step};
use questlab_search::planner::{Limits, Preset};
use questlab_task::GroundOptions;
use std::time::{Duration, Instant};

/// What each question may take.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Budget {
    /// The time for each search. Without it, each does a fixed amount of work, of about five seconds.
    pub time: Option<Duration>,
    /// The limits of grounding.
    pub ground: GroundOptions,
}

/// Whether some steps reach a model's goal.
pub(crate) enum Answer {
    Yes {
        steps: Vec<Step>,
        is_shortest: bool,
    },
    No,
    /// With the reason.
    Unknown(String),
}

pub(crate) struct Asker<'a> {
    pub(crate) budget: &'a Budget,
    pub(crate) limits: &'a Limits,
}

/// Why a search ended without an answer.
pub(crate) fn shortfall(status: PlanStatus) -> String {
    let resource = match status {
        PlanStatus::OutOfTime => "time",
        PlanStatus::OutOfMemory => "memory",
        _ => "its budget",
    };
    format!("the search ran out of {resource}")
}

impl Asker<'_> {
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = self.limits.clone();
        let own = self
            .budget
            .time
            .and_then(|time| Instant::now().checked_add(time));
        limits.deadline = limits.deadline.into_iter().chain(own).min();
        bounded(&limits)
    }

    /// An error is the reason why it could not search.
    pub(crate) fn plan(
        &self,
        model: &Model,
        preset: Preset,
        explain_for: Option<Duration>,
    ) -> Result<PlanReport, String> {
        self.search(model, preset, explain_for, false)
    }

    fn search(
        &self,
        model: &Model,
        preset: Preset,
        explain_for: Option<Duration>,
        has_luck: bool,
    ) -> Result<PlanReport, String> {
        let limits = self.limits();
        let mut request = PlanRequest {
            explain_for,
            ground: self.budget.ground.clone(),
            ..PlanRequest::default()
        };
        request.search.preset = preset;
        request.ground.deadline = limits.deadline;
        request.ground.cancellation = limits.cancellation.clone();
        let planner =
            Planner::new(model, request).map(|it| if has_luck { it.with_luck() } else { it });
        let found = planner.and_then(|planner| match preset {
            Preset::First => planner.settle(&limits, |_| {}),
            _ => planner.run(&limits, |_| {}),
        });
        found.map_err(|error| error.diagnostics()[0].message().to_owned())
    }

    /// Any steps, whatever they cost and whichever outcomes they need.
    pub(crate) fn any(&self, model: &Model) -> Answer {
        match self.search(model, Preset::First, None, true) {
            Ok(found) if found.plan.is_some() => Answer::Yes {
                is_shortest: found.steps.is_empty(),
                steps: found.steps,
            },
            Ok(found) if found.status == PlanStatus::Unsolvable => Answer::No,
            Ok(found) => Answer::Unknown(shortfall(found.status)),
            Err(reason) => Answer::Unknown(reason),
        }
    }

    /// The fewest steps, or else any.
    pub(crate) fn shortest(&self, model: &Model) -> Answer {
        let mut model = model.clone();
        model.metric = None;
        let any = self.any(&model);
        if matches!(
            any,
            Answer::No
                | Answer::Yes {
                    is_shortest: true,
                    ..
                }
        ) {
            return any;
        }
        match self.search(&model, Preset::Optimal, None, true) {
            Ok(best) if best.optimal => Answer::Yes {
                steps: best.steps,
                is_shortest: true,
            },
            Ok(best) if best.status == PlanStatus::Unsolvable => Answer::No,
            _ => any,
        }
    }
}
