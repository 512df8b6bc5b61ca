//! Frustration in users' logs and levels.

mod graph;
mod inputs;
mod tags;

pub use graph::emotion_graph;
pub use inputs::{Challenge, read_challenges, read_log, read_skills};
pub use tags::Tags;
