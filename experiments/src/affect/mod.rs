//! The experiment on frustration in generated levels.

mod kind;
mod manifest;
mod report;

pub(crate) use kind::KIND;
// These were released here.
pub use questlab_workbench::affect::{
    Challenge, Tags, emotion_graph, read_challenges, read_log, read_skills,
};
