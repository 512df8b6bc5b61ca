//! Experiments: a [`Manifest`] says what to do, and a [`Run`] does it in a folder.

mod aar;
mod affect;
mod agreement;
mod experiment;
mod kinds;
mod manifest;
mod planners;
pub mod players;
mod quests;
mod report;
mod runner;
mod snapshot;
pub mod stats;
pub mod traces;
mod winner;
mod worlds;

pub use experiment::Progress;
pub use manifest::Manifest;
pub use planners::{Aggregate, DomainTable, MergeRequest, Merged, merge};
pub use runner::{Findings, Prepared, Run, Status, Submission};
