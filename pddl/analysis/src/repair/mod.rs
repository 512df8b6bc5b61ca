//! The smallest edits to a domain after which some plans work and others fail (Lin, Grastien and
//! Bercher 2023).
//!
//! 1. `example` runs a plan, and finds the first thing that is not as it should be.
//! 2. `conflict` lists the edits that could mend that. Every repair has one of them.
//! 3. `search` tries each, level by level, and ranks the sets that leave nothing to mend.

mod conflict;
mod example;
mod search;

pub use example::{Example, Expected};
pub use search::{Ranked, Repairs, repair};
