//! The parts of a forward search that can be supplied from outside.

use super::config::Config;
use super::heuristics::{Heuristic, Node};
use super::open_list::OpenList;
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
    pub(super) fn prunes_safely(pruning: &[Box<dyn Pruning + 't>]) -> bool {
        pruning.len() <= 1 && pruning.iter().all(|rule| rule.is_safe())
    }

    /// Why a plan that is found with these need not be a cheapest one, if there is a reason.
    pub(super) fn doubt(&self, config: &Config) -> Option<&'static str> {
        if !config.is_plain_astar() {
            Some("that takes astar with weight 1")
        } else if self.heuristics.len() > 1 {
            Some("that takes one heuristic; `max(a,b)` makes one of two")
        } else if !self.heuristics.iter().all(|heuristic| heuristic.is_admissible()) {
            Some(
                "the heuristic does not say that it is admissible, as blind, hmax, h2, lmcut and scp do",
            )
        } else if !Self::prunes_safely(&self.pruning) {
            Some("that takes at most one pruning rule, which says that it is safe")
        } else if self.open_list.as_ref().is_some_and(|list| !list.is_best_first()) {
            Some("the open list does not say that it is best-first")
        } else {
            None
        }
    }

    pub(super) fn is_optimal(&self, config: &Config) -> bool {
        self.doubt(config).is_none()
    }
}
