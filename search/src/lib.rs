//! Algorithms that know no game: planners, Monte Carlo tree search and evolution.
//!
//! Results depend on the input and a [`Seed`] alone, never on the number of threads.

pub mod alternatives;
pub mod best_first;
pub mod causal;
pub mod evolution;
pub mod exact;
pub mod expected;
pub mod guided;
pub mod hierarchy;
pub mod mcts;
pub mod nondeterministic;
pub mod parallel;
pub mod planner;
mod registry;
mod seed;
pub mod simulator;
pub mod state_space;
pub mod story;
mod worth;

pub use registry::{Registry, StateId};
pub use seed::{Generator, Seed};
