//! Experiments with hierarchical quests.

mod scaling;
mod scaling_report;
mod shape;
mod story;
mod timing;

pub(crate) use scaling::KIND as SCALING;
pub(crate) use story::KIND as STORY;
