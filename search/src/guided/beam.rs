//! Beam search: step by step, keep only the states whose estimated total is highest.

use super::bound::Prospect;
use super::pickups::Pickup;
use super::scoring::{Plays, Scoring};
use super::walk::{LabelId, Successor, Walk};
use crate::worth::Worth;
use questlab_task::{OpId, State};
use std::cmp::Reverse;

/// Ordered best first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    total: Reverse<Worth>,
    /// Among equal bounds, the one that has less left to guess.
    steps_ahead: i32,
}

pub(super) struct Beam<'s> {
    pub(super) scoring: &'s Scoring<'s>,
    pub(super) pickups: &'s [Pickup],
    pub(super) start: &'s State,
    pub(super) steps_left: u32,
    /// About how many states it may reach.
    pub(super) max_states: usize,
}

impl Beam<'_> {
    /// The best play that it finds. Under [`Plays::Unfinished`] that may stop short of an ending.
    /// `guide` sees each state with the steps that are left there.
    pub(super) fn run(
        &self,
        mut guide: impl FnMut(&Successor<'_>, u32) -> Option<Prospect>,
    ) -> Option<Vec<OpId>> {
        let mut walk = Walk::new(self.scoring, self.pickups, self.start, true);
        let mut layer = vec![(
            Rank {
                total: Reverse(Worth::UNBOUNDED),
                steps_ahead: 0,
            },
            LabelId::START,
        )];
        let mut next_layer = Vec::new();
        let mut best = (Worth::NEVER, None);
        let mut expanded = 0;
        for left in (0..=self.steps_left).rev() {
            for (rank, label) in layer.drain(..) {
                if self.scoring.causes.is_cancelled() {
                    return None;
                } else if !walk.enter(label) {
                    continue;
                }
                let is_at_goal = walk.is_at_goal();
                if is_at_goal == (self.scoring.plays == Plays::Finished) {
                    best = best.max((walk.final_worth(), Some(label)));
                }
                let judge = |next: Successor<'_>| {
                    let Prospect { rest, distance } = guide(&next, left.checked_sub(1)?)?;
                    let total = next.earned + rest;
                    let rank = Rank {
                        total: Reverse(total),
                        steps_ahead: rest.steps,
                    };
                    (distance < left && total > best.0).then_some(rank)
                };
                if !is_at_goal {
                    expanded += 1;
                    // A pickup is a waste where the steps will not suffice for all of them.
                    walk.expand(rank.steps_ahead <= left as i32, judge, &mut next_layer);
                }
            }
            next_layer.sort_unstable();
            let Some((leader, _)) = next_layer.first() else {
                break;
            };
            // A play is longer than it looks, so the budget is spread over more layers.
            let layers_ahead = 3 * (leader.steps_ahead.min(left as i32).max(0) as usize + 4) / 2;
            let per_state = walk.spent().div_ceil(expanded).max(2);
            let states_left = self.max_states.saturating_sub(walk.spent());
            next_layer.truncate((states_left / layers_ahead / per_state).max(1));
            std::mem::swap(&mut layer, &mut next_layer);
        }
        best.1.map(|label| walk.actions(label))
    }
}
