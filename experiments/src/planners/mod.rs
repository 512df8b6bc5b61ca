//! A benchmark: planners by tasks, under limits, with every plan validated.
//!
//! A `cell` runs one `planner` on one of the `tasks`, and is cached with its `verdict`, its log and
//! its plans. All else is worked out from those afresh, so that new `patterns`, `references` or
//! plots run nothing again.

mod benchmark;
mod cell;
mod figures;
mod grid;
mod kind;
mod libraries;
mod merge;
mod patterns;
mod planner;
mod references;
mod report;
mod scores;
mod settings;
mod tables;
mod task;
mod tasks;
mod totals;
mod verdict;

pub(crate) use kind::KIND;
pub use merge::{MergeRequest, Merged, merge};
pub use settings::{Aggregate, DomainTable};
