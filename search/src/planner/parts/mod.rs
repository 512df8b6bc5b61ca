//! The parts of a forward search that can be supplied from outside.

pub(crate) mod open_list;
pub(crate) mod stubborn;

use super::heuristics::{Heuristic, Node};
use open_list::OpenList;
use questlab_task::OpId;

/// Drops successors before they are built.
pub trait Pruning {
    /// Removes from a node's applicable operators those not to follow, and keeps their order.
    fn prune(&mut self, node: &Node<'_>, operators: &mut Vec<OpId>);

    /// Whether it leaves a cheapest plan wherever there is one. If not, the search never says
    /// "optimal" or "unsolvable".
    fn is_safe(&self) -> bool {
        false
    }
}

/// What [`solve_with_parts`](super::solve_with_parts) searches with.
#[derive(Default)]
#[non_exhaustive]
pub struct Parts<'t> {
    /// Each has a queue of its own. [`Combined`](super::Combined) makes one of several.
    pub heuristics: Vec<Box<dyn Heuristic + 't>>,
    /// Among states of equal priority, the one with its lowest estimate goes first. Without it, A*
    /// prefers the lower `h`. Then the older state goes first.
    pub tie_breaker: Option<Box<dyn Heuristic + 't>>,
    /// Applied in turn. Two safe rules together can drop every plan, so they do not count as safe.
    pub pruning: Vec<Box<dyn Pruning + 't>>,
    /// In place of the built-in queues.
    pub open_list: Option<Box<dyn OpenList + 't>>,
}

impl<'t> Parts<'t> {
    pub(crate) fn prunes_safely(pruning: &[Box<dyn Pruning + 't>]) -> bool {
        pruning.len() <= 1 && pruning.iter().all(|rule| rule.is_safe())
    }
}
