//! The best finished play from a state, by A* under a [`Bound`].
//!
//! The step limit is ignored at first, so that a state needs one label, pickups prune, and what
//! one search has solved serves the next. Only where the limit gets in the way are steps counted.

use super::bound::{Bound, Prospect};
use super::pickups::Pickup;
use super::scoring::Scoring;
use super::walk::{LabelId, Successor, Walk};
use crate::Registry;
use crate::worth::Worth;
use questlab_task::{OpId, State};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The best finished plays that are known, without a step limit.
pub(super) struct Solved {
    states: Registry,
    /// For each state, what the rest is worth, and its first step.
    rests: Vec<(Worth, OpId)>,
}

impl Solved {
    pub(super) fn new(scoring: &Scoring<'_>) -> Self {
        Self {
            states: Registry::new(scoring.task().key_words()),
            rests: Vec::new(),
        }
    }

    fn rest(&self, key: &[u64]) -> Option<Worth> {
        self.states.find(key).map(|id| self.rests[id.index()].0)
    }

    /// The next step of a best play from a state that it knows.
    pub(super) fn next_step(&self, key: &[u64]) -> Option<OpId> {
        self.states.find(key).map(|id| self.rests[id.index()].1)
    }

    fn learn(&mut self, walk: &Walk<'_>, last: LabelId, total: Worth) {
        let mut from = LabelId::START;
        for (op, to) in walk.path(last) {
            if self.states.insert(walk.key(from)).1 {
                self.rests.push((total - walk.earned(from), op));
            }
            from = to;
        }
    }
}

pub(super) enum BestPlay {
    /// The actions lead to the end, or to a state that is [`Solved`].
    Best(Worth, Vec<OpId>),
    /// No finished play reaches the floor.
    Nothing,
    OutOfStates {
        /// No finished play is worth more.
        ceiling: Worth,
        /// Whether the step limit got in the way.
        counted_steps: bool,
    },
}

/// Ordered by the bound on the total, then deepest first, then oldest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    total: Worth,
    /// Whether the total is what a known play is worth.
    is_certain: bool,
    depth: i32,
    label: Reverse<LabelId>,
    /// The fewest steps of a play through it.
    least_steps: u32,
}

pub(super) struct Search<'s> {
    pub(super) scoring: &'s Scoring<'s>,
    pub(super) pickups: &'s [Pickup],
    pub(super) bound: &'s Bound,
    pub(super) start: &'s State,
    pub(super) steps_left: u32,
    /// Plays that are worth less are of no interest.
    pub(super) floor: Worth,
    pub(super) max_states: usize,
}

impl Search<'_> {
    pub(super) fn run(&self, solved: &mut Solved) -> BestPlay {
        self.best_first(solved, false)
            .or_else(|| self.best_first(solved, true))
            .expect("a search that counts steps keeps to the limit")
    }

    fn judge(&self, next: &Successor<'_>, solved: &Solved, counts_steps: bool) -> Option<Entry> {
        let depth = next.earned.steps;
        let left = self.steps_left.checked_sub(depth as u32);
        let known = solved
            .rest(next.key)
            .filter(|rest| !counts_steps || Some(rest.steps as u32) <= left);
        let Prospect { rest, distance } = match known {
            Some(rest) => Prospect {
                rest,
                distance: rest.steps as u32,
            },
            None if counts_steps => self.bound.within(next.key, next.state, left?)?,
            None => self.bound.at(next.key, next.state)?,
        };
        let entry = Entry {
            total: next.earned + rest,
            is_certain: known.is_some(),
            depth,
            label: Reverse(LabelId::START),
            least_steps: depth as u32 + distance,
        };
        (entry.total >= self.floor).then_some(entry)
    }

    /// `None` if it does not count steps, and finds that it should.
    fn best_first(&self, solved: &mut Solved, counts_steps: bool) -> Option<BestPlay> {
        let mut walk = Walk::new(self.scoring, self.pickups, self.start, counts_steps);
        let first = Successor {
            key: walk.key(LabelId::START),
            state: self.start,
            earned: Worth::ZERO,
        };
        let mut open = BinaryHeap::from_iter(self.judge(&first, solved, counts_steps));
        let mut successors = Vec::new();
        while let Some(entry) = open.pop() {
            let Reverse(label) = entry.label;
            if !walk.enter(label) {
                continue;
            } else if entry.least_steps > self.steps_left {
                return None;
            } else if entry.is_certain {
                if !counts_steps {
                    solved.learn(&walk, label, entry.total);
                }
                return Some(BestPlay::Best(entry.total, walk.actions(label)));
            } else if walk.is_at_goal() {
                let total = walk.final_worth();
                if total >= self.floor {
                    open.push(Entry {
                        total,
                        is_certain: true,
                        ..entry
                    });
                }
            } else if walk.spent() >= self.max_states || self.scoring.causes.is_cancelled() {
                return Some(BestPlay::OutOfStates {
                    ceiling: entry.total,
                    counted_steps: counts_steps,
                });
            } else {
                let judge = |next: Successor<'_>| self.judge(&next, solved, counts_steps);
                walk.expand(!counts_steps, judge, &mut successors);
                open.extend(successors.drain(..).map(|(entry, id)| Entry {
                    label: Reverse(id),
                    ..entry
                }));
            }
        }
        Some(BestPlay::Nothing)
    }
}
