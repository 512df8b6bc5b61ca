//! The FF heuristic (Hoffmann and Nebel 2001), with hadd's best supporters (Keyder and Geffner 2008).
//! An operator counts as often as any numeric subgoal needs it (Scala, Saetti, Serina and Gerevini 2020).

use super::supplies::Supplies;
use super::{Heuristic, Node};
use crate::planner::relaxation::{Exploration, GOAL, Relaxation, RelaxedPlan};
use questlab_task::{OpId, Task};
use std::rc::Rc;

pub(crate) struct Ff {
    relaxation: Rc<Relaxation>,
    exploration: Exploration,
    plan: RelaxedPlan,
    is_ordered: bool,
    supplies: Option<Supplies>,
}

impl Ff {
    pub(crate) fn new(task: &Task, relaxation: Rc<Relaxation>, is_ordered: bool) -> Self {
        Self {
            exploration: Exploration::new(&relaxation),
            relaxation,
            plan: RelaxedPlan::new(task),
            is_ordered,
            supplies: None,
        }
    }

    /// The same, with the steps that replace what its plans use up.
    pub(crate) fn supplied(self, task: &Task) -> Self {
        Self {
            supplies: Some(Supplies::new(task, &self.relaxation)),
            ..self
        }
    }
}

impl Heuristic for Ff {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let Self {
            relaxation,
            exploration,
            plan,
            supplies,
            ..
        } = self;
        plan.clear();
        exploration.run::<true>(relaxation, node.state, supplies.is_some())?;
        plan.support(relaxation, exploration, &[GOAL]);
        if let Some(supplies) = supplies {
            supplies.top_up(relaxation, exploration, plan);
        }
        if self.is_ordered {
            plan.steps.sort_unstable();
        }
        Some(plan.cost as f64 / relaxation.scale)
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        out.extend(self.plan.steps.iter().map(|step| step.op));
    }

    fn effort(&self) -> u64 {
        self.relaxation.size() * if self.supplies.is_some() { 2 } else { 1 }
    }

    fn repeats(&self, op: OpId) -> u32 {
        self.plan.repeats[op.index()]
    }
}
