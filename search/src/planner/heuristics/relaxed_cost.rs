//! hadd and hmax (Bonet and Geffner 2001): the relaxed cost of the goal.

use super::{Heuristic, Node};
use crate::planner::relaxation::{Exploration, Relaxation};
use std::rc::Rc;

/// hadd with `SUM`, and hmax without.
pub(crate) struct RelaxedCost<const SUM: bool> {
    relaxation: Rc<Relaxation>,
    exploration: Exploration,
}

impl<const SUM: bool> RelaxedCost<SUM> {
    pub(crate) fn new(relaxation: Rc<Relaxation>) -> Self {
        Self {
            exploration: Exploration::new(&relaxation),
            relaxation,
        }
    }
}

impl<const SUM: bool> Heuristic for RelaxedCost<SUM> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let cost = self
            .exploration
            .run::<SUM>(&self.relaxation, node.state, false)?;
        Some(f64::from(cost) / self.relaxation.scale)
    }

    fn effort(&self) -> u64 {
        self.relaxation.size()
    }

    fn is_admissible(&self) -> bool {
        !SUM && !self.relaxation.unit_costs
    }
}
