//! Experiments with hierarchical quests.

mod scaling;
mod story;

pub(crate) use scaling::ScalingManifest;
pub(crate) use story::StoryManifest;
