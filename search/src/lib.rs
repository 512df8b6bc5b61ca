//! Algorithms that know no game: a planner, Monte Carlo tree search and evolution.
//!
//! Results depend on the input and a [`Seed`] alone, never on the number of threads.

pub mod evolution;
pub mod mcts;
pub mod planner;
mod registry;
mod seed;
pub mod simulator;

pub use registry::{Registry, StateId};
pub use seed::{Generator, Seed};
