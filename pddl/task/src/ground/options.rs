//! What grounding may leave out, and when it gives up.

use questlab_pddl::Cancellation;
use questlab_pddl::lifted::{Action, Model, Query};
use std::time::Instant;

/// What grounding may leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// Drop the facts and operators that matter to neither the goal nor a query.
    #[default]
    Planning,
    /// Keep all that can happen: a pointless action still changes how a world plays.
    Playtesting,
}

/// How to ground.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GroundOptions {
    /// What may be left out.
    pub policy: Policy,
    /// The most facts, operators and conditional effects that a task may have, together.
    pub max_size: usize,
    /// When to give up.
    pub deadline: Option<Instant>,
    /// Once cancelled, it counts as a deadline that has passed.
    pub cancellation: Cancellation,
    /// A query without variables, to stand in for the problem's goal.
    pub goal: Option<Query>,
    /// Functions that something outside the actions may change, so that states must hold them.
    pub open_functions: Vec<String>,
    /// Whether the caller knows that an operator may be one outcome among several. If not, a model with
    /// chance is refused, since a planner would pick the outcomes that suit it.
    pub takes_chance: bool,
    /// Whether the caller knows that some operators need a reason, and that others are events. If not, a story is refused.
    pub takes_stories: bool,
}

impl GroundOptions {
    /// The same limits, under [`Policy::Playtesting`].
    #[must_use]
    pub fn for_playtesting(&self) -> Self {
        Self {
            policy: Policy::Playtesting,
            ..self.clone()
        }
    }

    /// The same, for a caller that deals with chance.
    #[must_use]
    pub fn with_chance(&self) -> Self {
        Self {
            takes_chance: true,
            ..self.clone()
        }
    }

    /// The same, for a caller that deals with stories.
    #[must_use]
    pub fn with_stories(&self) -> Self {
        Self {
            takes_stories: true,
            ..self.clone()
        }
    }

    /// The same, for a caller that only follows given steps. It can do so in a story too, unless that has events.
    #[must_use]
    pub fn for_replaying(&self, model: &Model) -> Self {
        Self {
            takes_chance: true,
            takes_stories: !model.actions.iter().any(Action::is_event),
            ..self.clone()
        }
    }

    /// Whether the deadline has passed or the work is cancelled.
    pub fn is_over(&self) -> bool {
        self.cancellation.is_cancelled()
            || self
                .deadline
                .is_some_and(|deadline| Instant::now() >= deadline)
    }
}

impl Default for GroundOptions {
    fn default() -> Self {
        Policy::default().into()
    }
}

impl From<Policy> for GroundOptions {
    fn from(policy: Policy) -> Self {
        Self {
            policy,
            max_size: 10_000_000,
            deadline: None,
            cancellation: Cancellation::default(),
            goal: None,
            open_functions: Vec::new(),
            takes_chance: false,
            takes_stories: false,
        }
    }
}
