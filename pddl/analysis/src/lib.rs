//! What is wrong with a model: lints, why a task has no plan, what would mend it, and how two
//! versions of it differ.

mod diagnose;
pub mod difference;
pub mod edits;
mod invariants;
mod lint;
pub mod ranking;
pub mod repair;

pub use diagnose::{
    Cause, Effort, Explanation, Repair, Survey, Trial, explain, goal_status, survey, why, why_not,
};
pub use lint::{hierarchy_lints, lints, lints_on};
