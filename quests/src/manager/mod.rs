//! The quest manager: it plans each active quest, watches the world, and plans again.

pub(crate) mod actions;
mod characters;
pub(crate) mod frame;
mod inputs;
pub(crate) mod keeping;
pub(crate) mod memo;
pub(crate) mod monitor;
pub(crate) mod planning;
pub(crate) mod playthrough;
pub(crate) mod relevance;
pub(crate) mod saved;
pub(crate) mod stopwatch;
pub(crate) mod timing;
