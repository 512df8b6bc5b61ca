//! Experiments with hierarchical quests.

mod scaling;
mod story;

pub(crate) use scaling::KIND as SCALING;
pub(crate) use story::KIND as STORY;
