//! Estimates of the cost from a state to the goal.

mod blind;
mod relaxed_cost;

use super::config::{Config, HeuristicKind};
use super::relaxation::Relaxation;
use crate::StateId;
use questlab_pddl::{StateRef, Task};
use relaxed_cost::RelaxedCost;
use std::cell::LazyCell;
use std::rc::Rc;

/// A state that the search wants an estimate for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'s> {
    /// The state.
    pub state: StateRef<'s>,
    /// Its id in this search, for heuristics that keep data about states.
    pub id: StateId,
    /// The state it was reached from, which has had its estimate.
    pub parent: Option<StateId>,
}

/// An estimate of the cost from a state to the goal.
pub trait Heuristic {
    /// A number from 0 up. `None` says that it is *certain* that the goal cannot be reached.
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64>;
}

pub(super) fn build<'t>(task: &'t Task, config: &Config) -> Vec<Box<dyn Heuristic + 't>> {
    let relaxation = LazyCell::new(|| Rc::new(Relaxation::new(task, false)));
    let build = |kind: &HeuristicKind| -> Box<dyn Heuristic + 't> {
        match kind {
            HeuristicKind::Blind => Box::new(blind::Blind::new(task)),
            HeuristicKind::Hmax => Box::new(RelaxedCost::<false>::new(Rc::clone(&relaxation))),
            HeuristicKind::Hadd => Box::new(RelaxedCost::<true>::new(Rc::clone(&relaxation))),
        }
    };
    config.heuristics.iter().map(build).collect()
}
