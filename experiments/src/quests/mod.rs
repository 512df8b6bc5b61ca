//! Experiments with hierarchical quests, and their pictures.

mod draw;
mod scaling;
mod story;

pub use draw::{hierarchy_svg, story_svg};
pub(crate) use scaling::ScalingManifest;
pub(crate) use story::StoryManifest;
