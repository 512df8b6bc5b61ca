//! The invariants that a domain keeps, and those that all its actions but one keep.
//!
//! They are found on the lifted actions, where different variables count as different objects. So
//! they are evidence of what the author meant, and no proof: a verdict needs steps that show it.

mod balance;
mod branch;
mod synthesis;

pub(crate) use balance::{Balance, Production};
pub(crate) use branch::Branch;
pub(crate) use synthesis::{Invariant, Invariants};
