//! The contract between a world and those who play it.
//!
//! A ground [`Task`] is a [`Simulator`], and so can a game written in Rust be.

mod game;
mod packed;
mod rewards;

pub use game::{Episode, Game, Trace, Utility};
pub use packed::{Packed, PackedState, Probe};
pub(crate) use rewards::Reward;
pub use rewards::{Gauge, RewardGame, Rewards};

use questlab_task::{OpId, State, Task};
use std::hash::Hash;

/// A deterministic single-player world.
pub trait Simulator {
    /// A position.
    type State: Clone + Eq + Hash;
    /// A move.
    type Action: Copy + Eq + Hash;

    /// The position at the start.
    fn initial(&self) -> Self::State;

    /// Replaces `out` with the applicable actions, always in the same order.
    fn applicable(&self, state: &Self::State, out: &mut Vec<Self::Action>);

    /// Takes an applicable action.
    fn apply(&self, state: &mut Self::State, action: Self::Action);

    /// Whether the episode ends here, whatever is applicable.
    fn is_terminal(&self, state: &Self::State) -> bool;

    /// The applicable action at position [`scale`]`(random, count)`, or `None` at a dead end.
    /// Override it only to get the same answer faster.
    #[inline]
    fn pick(
        &self,
        state: &Self::State,
        random: u32,
        scratch: &mut Vec<Self::Action>,
    ) -> Option<Self::Action> {
        self.applicable(state, scratch);
        scratch.get(scale(random, scratch.len())).copied()
    }
}

/// Maps a random word evenly to `0..count`.
#[inline]
pub fn scale(random: u32, count: usize) -> usize {
    ((u64::from(random) * count as u64) >> 32) as usize
}

/// Episodes end at the task's goal.
impl Simulator for Task {
    type State = State;
    type Action = OpId;

    fn initial(&self) -> State {
        self.initial_state()
    }

    fn applicable(&self, state: &State, out: &mut Vec<OpId>) {
        Task::applicable(self, state.view(), out);
    }

    fn apply(&self, state: &mut State, action: OpId) {
        Task::apply(self, state, action);
    }

    fn is_terminal(&self, state: &State) -> bool {
        self.goal().holds(state.view())
    }
}
