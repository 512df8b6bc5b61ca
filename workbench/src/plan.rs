//! Finding a plan, or explaining why there is none. A large task is searched without grounding it.

use crate::ground_planner::GroundPlanner;
use crate::lifted_planner::{LiftedPlanner, is_too_large, small};
use crate::plan_report::PlanReport;
use crate::request::PlanRequest;
use questlab_pddl::{Error, Model};
use questlab_search::planner::{Config, Heuristic, Limits};
use questlab_task::Task;

/// A task with its strategy, ready to search.
pub struct Planner<'m>(Kind<'m>);

enum Kind<'m> {
    Ground(Box<GroundPlanner<'m>>),
    Lifted(Box<LiftedPlanner<'m>>),
}

impl<'m> Planner<'m> {
    /// Grounds the model unless it is large, and chooses the search.
    pub fn new(model: &'m Model, request: PlanRequest) -> Result<Self, Error> {
        let lifted = |planner| Self(Kind::Lifted(Box::new(planner)));
        if request.search.is_lifted {
            return LiftedPlanner::new(model, request).map(lifted);
        }
        let mut first_try = request.clone();
        // Only for a first plan is lifted search worth a try where the task might be grounded.
        let may_ground_later =
            !request.search.wants_best() && LiftedPlanner::takes(model, &request).is_ok();
        if may_ground_later {
            first_try.ground = small(&request.ground);
        }
        match GroundPlanner::new(model, first_try) {
            Ok(planner) => Ok(Self(Kind::Ground(Box::new(
                planner.explaining_within(&request.ground),
            )))),
            Err(error) if is_too_large(&error) => match LiftedPlanner::new(model, request) {
                Ok(planner) if may_ground_later => Ok(lifted(planner.grounding_later())),
                Ok(planner) => Ok(lifted(planner)),
                Err(refusal) => Err(error.diagnostics()[0]
                    .clone()
                    .with_help(refusal.diagnostics()[0].message())
                    .into()),
            },
            Err(error) => Err(error),
        }
    }

    /// The same on a task that was grounded from the model.
    pub fn on(model: &'m Model, task: Task, request: PlanRequest) -> Result<Self, Error> {
        Ok(Self(Kind::Ground(Box::new(GroundPlanner::on(
            model, task, request,
        )?))))
    }

    /// The same for a player who gets the outcomes that suit it.
    pub(crate) fn with_luck(self) -> Self {
        match self.0 {
            Kind::Ground(planner) => Self(Kind::Ground(Box::new(planner.with_luck()))),
            lifted => Self(lifted),
        }
    }

    /// What the user should know about the choice of search.
    pub fn remark(&self) -> Option<&str> {
        match &self.0 {
            Kind::Ground(planner) => planner.remark(),
            Kind::Lifted(planner) => planner.remark(),
        }
    }

    /// The report of a search that has yet to begin.
    pub fn outset(&self) -> PlanReport {
        match &self.0 {
            Kind::Ground(planner) => planner.outset(),
            Kind::Lifted(planner) => planner.outset(),
        }
    }

    /// Searches within `limits`, through which another thread can cancel it. `observe` sees the
    /// report as it stands at each better plan, and at a proof that there is none.
    pub fn run(
        &self,
        limits: &Limits,
        mut observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        let observe: &mut dyn FnMut(&PlanReport) = &mut observe;
        match &self.0 {
            Kind::Ground(planner) => planner.run(limits, observe),
            Kind::Lifted(planner) => planner.run(limits, observe),
        }
    }

    /// As [`Self::run`], for a question that a proof answers as well as a plan does.
    pub(crate) fn settle(
        &self,
        limits: &Limits,
        observe: impl FnMut(&PlanReport),
    ) -> Result<PlanReport, Error> {
        match &self.0 {
            Kind::Ground(planner) => planner.settle(limits, observe),
            Kind::Lifted(_) => self.run(limits, observe),
        }
    }

    /// Searches with a heuristic of the caller's own, in place of the request's search. That needs the ground task.
    pub fn run_with(
        &self,
        config: &Config,
        heuristic: impl Heuristic,
        limits: &Limits,
    ) -> Result<PlanReport, Error> {
        match &self.0 {
            Kind::Ground(planner) => planner.run_with(config, heuristic, limits),
            Kind::Lifted(planner) => planner.grounded()?.run_with(config, heuristic, limits),
        }
    }
}
