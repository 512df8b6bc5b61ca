//! Frustration: users' logs and levels, and the experiment on generated ones.

mod inputs;
mod manifest;
mod report;
mod tags;

pub use inputs::{Challenge, read_challenges, read_log, read_skills};
pub(crate) use manifest::KIND;
pub use report::emotion_graph;
pub use tags::Tags;
