//! The blind heuristic: outside a goal state, at least one more step is needed.

use super::{Heuristic, Node};
use questlab_task::Task;

pub(crate) struct Blind<'t> {
    task: &'t Task,
    cheapest: f64,
}

impl<'t> Blind<'t> {
    pub(crate) fn new(task: &'t Task) -> Self {
        let costs = task
            .operators()
            .iter()
            .map(|operator| operator.least_cost());
        Self {
            task,
            cheapest: costs.reduce(f64::min).unwrap_or(0.0),
        }
    }
}

impl Heuristic for Blind<'_> {
    fn is_admissible(&self) -> bool {
        true
    }

    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        Some(if self.task.goal().holds(node.state) {
            0.0
        } else {
            self.cheapest
        })
    }
}
