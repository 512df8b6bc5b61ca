//! Algorithms that know no game: planners, Monte Carlo tree search and evolution.
//!
//! Results depend on the input and a [`Seed`] alone, never on the number of threads.

pub mod best_first;
pub mod evolution;
pub mod exact;
pub mod guided;
pub mod hierarchy;
pub mod mcts;
pub mod planner;
mod registry;
mod seed;
pub mod simulator;
mod worth;

pub use registry::{Registry, StateId};
pub use seed::{Generator, Seed};

/// Collects parallel results so that the error, too, is the same on any number of threads.
pub fn in_order<T: Send>(
    results: impl rayon::iter::ParallelIterator<Item = Result<T, questlab_pddl::Error>>,
) -> Result<Vec<T>, questlab_pddl::Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
