//! The states that one search has reached, and how it steps on from them.
//!
//! States are stored without what cannot matter. A *label* is one way to reach a state, and a
//! better one dominates it. Where steps are limited, better means in both steps and utility.
//! A label also dominates those of states that only have [less of a resource](super::dominance).

use super::dominance::Fronts;
use super::pickups::Pickup;
use super::scoring::Scoring;
use crate::simulator::Utility;
use crate::worth::Worth;
use crate::{Registry, StateId};
use questlab_task::{OpId, State};

const STEPS_PER_STATE: usize = 6;

/// Labels are numbered in the order in which they were made. The start is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LabelId(u32);

impl LabelId {
    pub(super) const START: Self = Self(0);
}

#[derive(Clone, Copy)]
struct Label {
    earned: Worth,
    state: StateId,
    parent: LabelId,
    op: OpId,
    /// The label that its state had before. Its own id if there was none.
    older: LabelId,
    is_beaten: bool,
}

/// A state that a step leads to.
pub(super) struct Successor<'w> {
    pub(super) key: &'w [u64],
    pub(super) state: &'w State,
    pub(super) earned: Worth,
}

pub(super) struct Walk<'s> {
    scoring: &'s Scoring<'s>,
    pickups: &'s [Pickup],
    counts_steps: bool,
    states: Registry,
    /// For each state, its latest label.
    newest: Vec<LabelId>,
    labels: Vec<Label>,
    fronts: Option<Fronts<'s, LabelId>>,
    steps_tried: usize,
    entered: LabelId,
    state: State,
    next: State,
    key: Vec<u64>,
    options: Vec<OpId>,
}

fn beats(one: Worth, other: Worth, counts_steps: bool) -> bool {
    if counts_steps {
        one.steps <= other.steps && one.utility >= other.utility
    } else {
        one >= other
    }
}

impl Scoring<'_> {
    pub(super) fn key_of(&self, state: &State) -> Vec<u64> {
        let mut key = vec![0; self.task().key_words()];
        self.task().write_key(state.view(), &mut key);
        self.projection.apply(&mut key);
        key
    }
}

impl<'s> Walk<'s> {
    pub(super) fn new(
        scoring: &'s Scoring<'s>,
        pickups: &'s [Pickup],
        start: &State,
        counts_steps: bool,
    ) -> Self {
        let mut walk = Self {
            scoring,
            pickups,
            counts_steps,
            states: Registry::new(scoring.task().key_words()),
            newest: Vec::new(),
            labels: Vec::new(),
            fronts: Fronts::new(&scoring.dominance, scoring.task().key_words()),
            steps_tried: 0,
            entered: LabelId::START,
            state: start.clone(),
            next: start.clone(),
            key: scoring.key_of(start),
            options: Vec::new(),
        };
        walk.add(Worth::ZERO, OpId::new(0));
        walk
    }

    /// What it has used of a budget of states. Steps that gave no label count too, for less.
    pub(super) fn spent(&self) -> usize {
        self.labels.len().max(self.steps_tried / STEPS_PER_STATE)
    }

    fn label(&self, id: LabelId) -> &Label {
        &self.labels[id.0 as usize]
    }

    pub(super) fn earned(&self, id: LabelId) -> Worth {
        self.label(id).earned
    }

    pub(super) fn key(&self, id: LabelId) -> &[u64] {
        self.states.key(self.label(id).state)
    }

    /// The labels after the start that lead to this one, each with its operator.
    pub(super) fn path(&self, mut id: LabelId) -> Vec<(OpId, LabelId)> {
        let mut path = Vec::new();
        while id != LabelId::START {
            path.push((self.label(id).op, id));
            id = self.label(id).parent;
        }
        path.reverse();
        path
    }

    pub(super) fn actions(&self, id: LabelId) -> Vec<OpId> {
        self.path(id).into_iter().map(|(op, _)| op).collect()
    }

    /// Goes to a label's state. False if a better label has come since.
    pub(super) fn enter(&mut self, id: LabelId) -> bool {
        let label = *self.label(id);
        if !label.is_beaten {
            self.entered = id;
            self.scoring
                .task()
                .restore(self.states.key(label.state), &mut self.state);
        }
        !label.is_beaten
    }

    pub(super) fn is_at_goal(&self) -> bool {
        self.scoring.task().goal().holds(self.state.view())
    }

    /// What the play is worth if it stops in the entered state.
    pub(super) fn final_worth(&self) -> Worth {
        self.earned(self.entered) + Worth::new(self.scoring.rewards.for_end(&self.state), 0)
    }

    /// Whether the state with `self.key` has a label that is at least as good.
    fn is_matched(&self, earned: Worth) -> bool {
        let Some(state) = self.states.find(&self.key) else {
            return false;
        };
        let mut id = self.newest[state.index()];
        loop {
            let label = self.label(id);
            if beats(label.earned, earned, self.counts_steps) {
                return true;
            } else if label.older == id || !self.counts_steps {
                return false;
            }
            id = label.older;
        }
    }

    /// The same for a state that differs from it only in having more of some resources.
    fn is_dominated(&mut self, earned: Worth) -> bool {
        let Some(fronts) = &mut self.fronts else {
            return false;
        };
        fronts.of(&self.key).iter().any(|id| {
            let label = &self.labels[id.0 as usize];
            let key = self.states.key(label.state);
            beats(label.earned, earned, self.counts_steps)
                && self.scoring.dominance.has_as_much(key, &self.key)
        })
    }

    /// Puts a new label of the state with `self.key` in the place of those that it dominates.
    fn join_front(&mut self, id: LabelId, earned: Worth) {
        let Some(fronts) = &mut self.fronts else {
            return;
        };
        let front = fronts.of(&self.key);
        front.retain(|other| {
            let label = &mut self.labels[other.0 as usize];
            let key = self.states.key(label.state);
            label.is_beaten |= beats(earned, label.earned, self.counts_steps)
                && self.scoring.dominance.has_as_much(&self.key, key);
            !label.is_beaten
        });
        front.push(id);
    }

    /// Labels the state with `self.key`.
    fn add(&mut self, earned: Worth, op: OpId) -> LabelId {
        let id = LabelId(self.labels.len() as u32);
        let (state, is_new) = self.states.insert(&self.key);
        if is_new {
            self.newest.push(id);
        }
        let older = std::mem::replace(&mut self.newest[state.index()], id);
        if !is_new && beats(earned, self.earned(older), self.counts_steps) {
            self.labels[older.0 as usize].is_beaten = true;
        }
        self.join_front(id, earned);
        self.labels.push(Label {
            earned,
            state,
            parent: self.entered,
            op,
            older,
            is_beaten: false,
        });
        id
    }

    /// Takes a step from the entered state to `self.next` and `self.key`, and gives its worth.
    fn step(&mut self, op: OpId) -> Worth {
        let Scoring {
            rewards,
            projection,
            ..
        } = self.scoring;
        let task = self.scoring.task();
        task.write_successor_key(self.state.view(), op, &mut self.key);
        projection.apply(&mut self.key);
        task.restore(&self.key, &mut self.next);
        Worth::new(
            rewards.for_step(&self.state, op) + rewards.for_state(&self.next),
            1,
        )
    }

    /// An option that is a pickup, and meets no penalty here.
    fn forced_option(&mut self) -> Option<OpId> {
        (0..self.options.len()).find_map(|position| {
            let op = self.options[position];
            let found = self
                .pickups
                .binary_search_by_key(&op, |pickup| pickup.op)
                .ok()?;
            (self.step(op) >= self.pickups[found].reward).then_some(op)
        })
    }

    /// Steps on from the entered state. Each successor that is new or better, and that `judge`
    /// gives a value, gets a label and goes to `out`. With `uses_pickups`, a pickup is the only step.
    pub(super) fn expand<T>(
        &mut self,
        uses_pickups: bool,
        mut judge: impl FnMut(Successor<'_>) -> Option<T>,
        out: &mut Vec<(T, LabelId)>,
    ) {
        let scoring = self.scoring;
        scoring
            .task()
            .applicable(self.state.view(), &mut self.options);
        self.options.retain(|&op| scoring.projection.keeps(op));
        if uses_pickups && let Some(op) = self.forced_option() {
            self.options.clear();
            self.options.push(op);
        }
        self.steps_tried += self.options.len();
        for position in 0..self.options.len() {
            let op = self.options[position];
            let earned = self.earned(self.entered) + self.step(op);
            if !self.is_matched(earned)
                && !self.is_dominated(earned)
                && let Some(value) = judge(Successor {
                    key: &self.key,
                    state: &self.next,
                    earned,
                })
            {
                out.push((value, self.add(earned, op)));
            }
        }
    }
}
