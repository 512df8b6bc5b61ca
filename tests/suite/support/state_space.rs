//! Every reachable state of a small task, with its true cost to the goal.

use questlab_task::{OpId, State, Task};
use std::collections::HashMap;

pub(crate) struct StateSpace {
    /// The start is first.
    pub(crate) states: Vec<State>,
    /// For each state, its operators with their costs and where they lead.
    pub(crate) edges: Vec<Vec<(OpId, f64, usize)>>,
    /// Infinite at a dead end.
    pub(crate) to_goal: Vec<f64>,
}

impl StateSpace {
    /// `None` if there are too many states.
    pub(crate) fn of(task: &Task) -> Option<Self> {
        let mut states = vec![task.initial_state()];
        let mut numbers = HashMap::from([(task.initial_state(), 0)]);
        let mut edges = Vec::new();
        while let Some(state) = states.get(edges.len()).cloned() {
            if states.len() > 3_000 {
                return None;
            }
            let mut applicable = Vec::new();
            task.applicable(state.view(), &mut applicable);
            let edge = |op| {
                let mut next = state.clone();
                task.apply(&mut next, op);
                let number = *numbers.entry(next).or_insert_with_key(|next| {
                    states.push(next.clone());
                    states.len() - 1
                });
                (op, task.operator(op).cost(state.view()), number)
            };
            edges.push(applicable.into_iter().map(edge).collect::<Vec<_>>());
        }
        let at_goal = |state: &State| {
            if task.goal().holds(state.view()) {
                0.0
            } else {
                f64::INFINITY
            }
        };
        let mut to_goal: Vec<_> = states.iter().map(at_goal).collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (from, edges) in edges.iter().enumerate().rev() {
                for &(_, cost, to) in edges {
                    if cost + to_goal[to] < to_goal[from] {
                        to_goal[from] = cost + to_goal[to];
                        has_changed = true;
                    }
                }
            }
        }
        Some(Self {
            states,
            edges,
            to_goal,
        })
    }

    /// The states that some plan passes through.
    pub(crate) fn alive(&self) -> impl Iterator<Item = (usize, &State)> {
        self.states
            .iter()
            .enumerate()
            .filter(|&(number, _)| self.to_goal[number].is_finite())
    }
}

/// Tasks of every dialect, then ones with mutexes.
pub(crate) fn small_tasks(each: u64) -> impl Iterator<Item = (u64, Task, StateSpace)> {
    let tokens =
        (each..2 * each).map(|seed| (seed, crate::support::random_tokens::random_tokens(seed)));
    crate::language::core_properties::random_models(each)
        .chain(tokens)
        .filter_map(|(seed, model)| {
            let task = crate::support::task(&model);
            StateSpace::of(&task).map(|space| (seed, task, space))
        })
}
