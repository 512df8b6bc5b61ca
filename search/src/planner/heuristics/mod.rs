//! Estimates of the cost from a state to the goal.

mod blind;
mod ff;
pub(super) mod h2;
mod landmark_graph;
mod landmarks;
mod lmcut;
mod relaxed_cost;

use super::config::{Config, HeuristicKind};
use super::relaxation::Relaxation;
use crate::StateId;
use questlab_pddl::{OpId, StateRef, Task};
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
    /// The state it was reached from, which has been estimated or passed.
    pub parent: Option<StateId>,
}

/// An estimate of the cost from a state to the goal.
pub trait Heuristic {
    /// A number from 0 up. `None` says that it is *certain* that the goal cannot be reached.
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64>;

    /// Adds the operators that look most useful from the node last estimated, soonest first.
    /// They need not apply yet.
    fn preferred(&self, _out: &mut Vec<OpId>) {}

    /// Sees a node that a lookahead passes through without an estimate. It may be a later parent.
    fn pass(&mut self, _node: &Node<'_>) {}
}

pub(super) fn build<'t>(task: &'t Task, config: &Config) -> Vec<Box<dyn Heuristic + 't>> {
    let relaxation = LazyCell::new(|| Rc::new(Relaxation::new(task, config.unit_costs)));
    let build = |kind: &HeuristicKind| -> Box<dyn Heuristic + 't> {
        let relaxation = || Rc::clone(&relaxation);
        match kind {
            HeuristicKind::Blind => Box::new(blind::Blind::new(task)),
            HeuristicKind::Hmax => Box::new(RelaxedCost::<false>::new(relaxation())),
            HeuristicKind::Hadd => Box::new(RelaxedCost::<true>::new(relaxation())),
            HeuristicKind::H2 => Box::new(h2::H2::new(task, relaxation())),
            HeuristicKind::Ff => Box::new(ff::Ff::new(task, relaxation(), config.lookahead)),
            HeuristicKind::Landmarks => Box::new(landmarks::LandmarkCount::new(task, relaxation())),
            HeuristicKind::LmCut => Box::new(lmcut::LmCut::new(relaxation())),
        }
    };
    config.heuristics.iter().map(build).collect()
}
