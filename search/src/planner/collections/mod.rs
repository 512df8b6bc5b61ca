//! Containers for the inner loops of heuristics.

pub(crate) mod cost_queue;
pub(crate) mod lists;
