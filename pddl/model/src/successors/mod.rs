//! The successors of a state, found without grounding. So a world may be far too large to ground.
//!
//! It shares no logic with the grounder or the validator, so each of the three checks the others.

mod facts;
mod generator;
mod join;
mod state;

pub use facts::{Facts, UNBOUND};
pub use generator::{Successor, Successors};
pub use join::{Conjunction, Visit, unify};
pub use state::LiftedState;
