//! The *frame*: the graph of a task's states when only some of its variables are kept.
//!
//! It keeps all that can affect the end condition if that fits the budget, and else as much as
//! fits. Every real step that matters has an edge here, if only a loop.

use super::causes::{Causes, Variables};
use super::groups::groups;
use crate::{Registry, StateId};
use questlab_task::OpId;
use std::ops::Range;

/// A frame may have so many edges for each state of its budget.
const EDGES_PER_STATE: usize = 6;
/// Trying groups ends once the tries have cost so many budgets.
const EFFORT: usize = 5;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) op: OpId,
    pub(super) to: StateId,
}

pub(super) struct Frame {
    pub(super) variables: Variables,
    /// Whether it keeps all that can affect the end condition.
    pub(super) is_complete: bool,
    pub(super) mask: Vec<u64>,
    /// Keys are 0 outside the mask. The initial state is the first.
    pub(super) states: Registry,
    pub(super) edges: Vec<Edge>,
    /// Where each state's edges start, and then where the last one's end.
    starts: Vec<u32>,
}

impl Frame {
    /// A frame of at most `max_states`.
    pub(super) fn choose(causes: &Causes<'_>, max_states: usize) -> Self {
        let goal = causes.task.goal().variables();
        let wanted = causes
            .upstream(goal, &Variables::new(), usize::MAX)
            .unwrap_or_default();
        if let Some(frame) = Self::explore(causes, wanted.clone(), max_states) {
            return Self {
                is_complete: true,
                ..frame
            };
        }
        let mut best = Self::empty(causes);
        let mut spent = 0;
        for group in groups(causes, &wanted) {
            let more = causes.with_inputs(group, &best.variables);
            if more.is_empty() {
                continue;
            }
            let tried = Self::explore(causes, &best.variables | &more, max_states);
            spent += causes.operators.len() / EDGES_PER_STATE;
            spent += tried.as_ref().map_or(max_states, Self::size);
            best = tried.unwrap_or(best);
            if spent / EFFORT >= max_states {
                break;
            }
        }
        best
    }

    /// The frame that keeps nothing: one state, in which every operator is a loop.
    pub(super) fn empty(causes: &Causes<'_>) -> Self {
        Self::explore(causes, Variables::new(), usize::MAX).expect("there is no limit")
    }

    /// A frame with the same variables, for other operators.
    pub(super) fn for_operators(&self, causes: &Causes<'_>, max_states: usize) -> Option<Self> {
        Self::explore(causes, self.variables.clone(), max_states)
    }

    fn explore(causes: &Causes<'_>, variables: Variables, max_states: usize) -> Option<Self> {
        let task = causes
            .task
            .forgetting(|kept| variables.contains(&kept), &causes.operators);
        let decides_goal = causes
            .task
            .goal()
            .variables()
            .iter()
            .all(|v| variables.contains(v));
        let mut frame = Self {
            mask: task.key_mask(variables.iter().copied()),
            variables,
            is_complete: false,
            states: Registry::new(task.key_words()),
            edges: Vec::new(),
            starts: vec![0],
        };
        let mut state = task.initial_state();
        let mut key = vec![0; task.key_words()];
        let mut options = Vec::new();
        task.write_key(state.view(), &mut key);
        keep_masked(&mut key, &frame.mask);
        frame.states.insert(&key);
        while frame.starts.len() <= frame.states.count() {
            task.restore(
                frame.states.key(StateId::new(frame.starts.len() - 1)),
                &mut state,
            );
            if !(decides_goal && task.goal().holds(state.view())) {
                task.applicable(state.view(), &mut options);
                for &op in &options {
                    task.write_successor_key(state.view(), op, &mut key);
                    let to = frame.states.insert(&key).0;
                    frame.edges.push(Edge {
                        op: causes.operators[op.index()],
                        to,
                    });
                }
            }
            frame.starts.push(u32::try_from(frame.edges.len()).ok()?);
            // The frame of one state is the last resort, so it is made even then.
            let is_cancelled = frame.states.count() > 1 && causes.is_cancelled();
            if frame.size() > max_states || is_cancelled {
                return None;
            }
        }
        Some(frame)
    }

    /// What it takes of a budget of states.
    fn size(&self) -> usize {
        self.states.count().max(self.edges.len() / EDGES_PER_STATE)
    }

    /// The positions in `edges` of those that leave a state.
    pub(super) fn edges_from(&self, state: StateId) -> Range<usize> {
        self.starts[state.index()] as usize..self.starts[state.index() + 1] as usize
    }
}

#[inline]
pub(super) fn keep_masked(key: &mut [u64], mask: &[u64]) {
    for (word, mask) in key.iter_mut().zip(mask) {
        *word &= mask;
    }
}
