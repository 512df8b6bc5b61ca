//! The facts of a relaxed task.

pub(crate) type Proposition = u32;

/// Holds in every state, so that each action has a precondition.
pub(crate) const TRUE: Proposition = 0;

/// Holds where the task's goal does.
pub(crate) const GOAL: Proposition = 1;
