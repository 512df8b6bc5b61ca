//! Makes the built-in heuristics for one task, which share its relaxation and its variables.

use super::names::HeuristicKind;
use crate::planner::abstractions::{Scp, Sources};
use crate::planner::heuristics::{
    Heuristic, blind, distance, ff, h2, landmarks, lmcut, relaxed_cost,
};
use crate::planner::outcome::Limits;
use crate::planner::relaxation::{Relaxation, strips};
use questlab_pddl::{Diagnostic, Error};
use questlab_task::Task;
use questlab_task::finite::FiniteTask;
use std::cell::OnceCell;
use std::rc::Rc;

pub(crate) struct HeuristicBuilder<'t> {
    pub(crate) task: &'t Task,
    limits: Limits,
    pub(crate) unit_costs: bool,
    /// Whether relaxed plans are wanted in order, for a lookahead.
    pub(crate) orders_plans: bool,
    relaxation: OnceCell<Rc<Relaxation>>,
    pub(crate) finite: OnceCell<Rc<FiniteTask>>,
}

impl<'t> HeuristicBuilder<'t> {
    pub(crate) fn new(task: &'t Task, limits: &Limits, unit_costs: bool) -> Self {
        Self {
            task,
            limits: limits.clone(),
            unit_costs,
            orders_plans: false,
            relaxation: Default::default(),
            finite: Default::default(),
        }
    }

    fn relaxation(&self) -> Rc<Relaxation> {
        Rc::clone(
            self.relaxation
                .get_or_init(|| Rc::new(Relaxation::new(self.task, self.unit_costs))),
        )
    }

    pub(crate) fn finite(&self) -> Rc<FiniteTask> {
        Rc::clone(
            self.finite
                .get_or_init(|| Rc::new(FiniteTask::new(self.task, || !self.limits.is_over()))),
        )
    }

    /// The kind must have passed [`HeuristicKind::check`].
    pub(crate) fn build(&self, kind: HeuristicKind) -> Box<dyn Heuristic + 't> {
        let task = self.task;
        let ff = || ff::Ff::new(task, self.relaxation(), self.orders_plans);
        match kind {
            HeuristicKind::Blind => Box::new(blind::Blind::new(task)),
            HeuristicKind::Hmax => {
                Box::new(relaxed_cost::RelaxedCost::<false>::new(self.relaxation()))
            }
            HeuristicKind::Hadd => {
                Box::new(relaxed_cost::RelaxedCost::<true>::new(self.relaxation()))
            }
            HeuristicKind::H2 => Box::new(h2::H2::new(task, self.relaxation())),
            HeuristicKind::Ff => Box::new(ff()),
            HeuristicKind::Landmarks => Box::new(landmarks::LandmarkCount::new(
                task,
                self.relaxation(),
                &self.limits,
            )),
            HeuristicKind::Distance => Box::new(distance::GoalDistance::new(task.goal())),
            HeuristicKind::Supplies => Box::new(ff().supplied(task)),
            HeuristicKind::LmCut => Box::new(lmcut::LmCut::new(self.relaxation())),
            HeuristicKind::Scp => Box::new(self.scp(Sources::default())),
        }
    }

    pub(crate) fn scp(&self, sources: Sources) -> Scp {
        Scp::new(self.task, self.finite(), sources, &self.limits)
    }
}

impl HeuristicKind {
    /// This heuristic for a task, to wrap or combine. It is right for the states that can be
    /// reached from the task's start. An error says what the task has that it does not take.
    pub fn build(self, task: &Task) -> Result<Box<dyn Heuristic + '_>, Error> {
        self.check(task)?;
        Ok(HeuristicBuilder::new(task, &Limits::default(), false).build(self))
    }

    pub(crate) fn check(self, task: &Task) -> Result<(), Diagnostic> {
        let reason = match self {
            Self::H2 if let Some(obstacle) = strips::obstacle(task) => {
                format!("h2 needs a STRIPS task, and this one has {obstacle}")
            }
            Self::H2 if task.fact_count() > h2::H2::MAX_FACTS => {
                let most = h2::H2::MAX_FACTS;
                format!(
                    "h2 takes at most {most} facts, and this task has {}",
                    task.fact_count()
                )
            }
            _ => return Ok(()),
        };
        Err(Diagnostic::unsupported(reason))
    }
}
