//! Frustration: users' logs and levels, and the experiment on generated ones.

mod inputs;
mod kind;
mod manifest;
mod report;
mod tags;

pub use inputs::{Challenge, read_challenges, read_log, read_skills};
pub(crate) use kind::KIND;
pub use report::emotion_graph;
pub use tags::Tags;
