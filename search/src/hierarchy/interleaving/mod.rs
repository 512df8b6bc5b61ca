//! Progression search (Höller et al. 2020), in which the subtasks of different tasks may interleave.
//!
//! A node is a state with the tasks that are left. A move takes an action that waits for nothing, or
//! breaks such a task down. It needs no grounding, and is complete for any partial order.

mod estimate;
mod moves;
mod network;
mod search;
mod tree;

pub(super) use estimate::Composition;
pub(super) use moves::{Move, Mover, Node};
pub(super) use search::{Aim, Interleaving};
pub(super) use tree::Tree;
