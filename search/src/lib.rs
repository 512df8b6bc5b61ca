//! Algorithms that know no game: a planner, quests, Monte Carlo tree search and evolution.
//!
//! Results depend on the input and a [`Seed`] alone, never on the number of threads.

pub mod evolution;
pub mod exact;
pub mod mcts;
pub mod planner;
pub mod quest;
mod registry;
mod seed;
pub mod simulator;

pub use registry::{Registry, StateId};
pub use seed::{Generator, Seed};

/// Collects parallel results so that the error, too, is the same on any number of threads.
pub fn in_order<T: Send>(
    results: impl rayon::iter::ParallelIterator<Item = Result<T, questlab_pddl::Error>>,
) -> Result<Vec<T>, questlab_pddl::Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
