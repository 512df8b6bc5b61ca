//! Experiments: a [`Manifest`] says what to do, and a [`Run`] does it in a folder.
//!
//! ```
//! use questlab_experiments::stats::AarCounts;
//!
//! let paper = AarCounts::paper().analyse();
//! assert!(paper.tests["cumulative"].p_value.is_some_and(|p| p < 0.001));
//! ```

mod aar;
pub mod affect;
mod agreement;
mod folder;
mod manifest;
mod map;
mod planners;
pub mod players;
mod quests;
mod report;
mod runner;
mod snapshot;
pub mod stats;
mod table;
pub mod traces;
mod units;

pub use agreement::AgreementTable;
pub use folder::write_atomically;
pub use manifest::{Manifest, Progress};
pub use map::WorldMap;
pub use quests::{hierarchy_svg, story_svg};
pub use runner::{Findings, Prepared, Run, Status, Submission};
pub use table::Table;
pub use units::{parse_bytes, parse_duration};
