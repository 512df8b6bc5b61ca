//! An admissible heuristic from many small abstractions, which grows with the search.
//!
//! - `projection` and `cartesian` each make a `graph`, and a `locator` for its states.
//! - So does `explicit`, for what the finite task leaves out, guided by the variables' `dependencies`.
//! - `selection` chooses among the `patterns`, and `subgoals` says what to refine for.
//! - The `collection` shares the costs out among them, in several orders, and `tables` looks up the
//!   highest sum.
//!
//! It prepares in phases, each twice as long as the last, and at the `pace` that the search pays for. In
//! between, it makes orders for states that the search expands (Seipp 2021). All is counted in
//! work, so the result is the same on every machine.

mod cartesian;
mod collection;
mod dependencies;
mod explicit;
mod graph;
mod locator;
mod pace;
mod patterns;
mod projection;
mod scp;
mod selection;
mod splits;
mod subgoals;
mod tables;

pub(crate) use scp::{Scp, Sources};

type FastSet<T> = indexmap::IndexSet<T, questlab_pddl::hash::BuildWordHasher>;
