//! What is wrong with a model: lints, why a task has no plan, and what would mend it.

mod diagnose;
pub mod difference;
pub mod edits;
mod invariants;
mod lint;
pub mod ranking;
pub mod repair;

pub use diagnose::{Cause, Effort, Explanation, Repair, Trial, explain, goal_status, why, why_not};
pub use lint::{hierarchy_lints, lints, lints_on};
