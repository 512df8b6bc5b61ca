//! Every state of a small task, with its distance to the goal.

use crate::best_first::TotalOrder;
use crate::planner::Limits;
use crate::{Registry, StateId};
use questlab_pddl::lifted::sum;
use questlab_pddl::{Diagnostic, Error};
use questlab_task::{OpId, State, StateRef, Task};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The limits are looked at once in so many states.
const STATES_PER_CHECK: usize = 1024;

/// A step from one state to another, or to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// Where it starts.
    pub source: StateId,
    /// Where it ends.
    pub target: StateId,
    /// Its operator.
    pub op: OpId,
    /// What that costs there.
    pub cost: f64,
}

/// The states that can be reached, numbered breadth-first from the initial one.
#[derive(Clone, Debug)]
pub struct StateSpace {
    states: Registry,
    transitions: Vec<Transition>,
    distances: Vec<f64>,
}

/// Dijkstra's algorithm, backward from the goals.
fn distances(count: usize, goals: Vec<StateId>, transitions: &[Transition]) -> Vec<f64> {
    // The transitions into state `n` are those from `starts[n]` to `starts[n + 1]` in `incoming`.
    let mut starts = vec![0; count + 1];
    for transition in transitions {
        starts[transition.target.index()] += 1;
    }
    for state in 0..count {
        starts[state + 1] += starts[state];
    }
    let mut incoming = vec![(StateId::new(0), 0.0); transitions.len()];
    for transition in transitions {
        starts[transition.target.index()] -= 1;
        incoming[starts[transition.target.index()]] = (transition.source, transition.cost);
    }
    let mut distances = vec![f64::INFINITY; count];
    let mut open = BinaryHeap::new();
    for goal in goals {
        distances[goal.index()] = 0.0;
        open.push(Reverse((TotalOrder(0.0), goal)));
    }
    while let Some(Reverse((TotalOrder(distance), state))) = open.pop() {
        if distance > distances[state.index()] {
            continue;
        }
        for &(source, cost) in &incoming[starts[state.index()]..starts[state.index() + 1]] {
            let through = sum(distance, cost);
            if through < distances[source.index()] {
                distances[source.index()] = through;
                open.push(Reverse((TotalOrder(through), source)));
            }
        }
    }
    distances
}

impl StateSpace {
    /// Lists a task's states. It gives up beyond `max_states` or the limits, and refuses chance and negative costs.
    pub fn list(task: &Task, max_states: usize, limits: &Limits) -> Result<Self, Error> {
        if task.has_chance() {
            return Err(Diagnostic::unsupported(
                "under chance a state has no one distance to the goal",
            )
            .into());
        }
        let mut state = task.initial_state();
        let mut key = vec![0; task.key_words()];
        task.write_key(state.view(), &mut key);
        let mut states = Registry::new(key.len());
        states.insert(&key);
        let mut transitions = Vec::new();
        let mut goals = Vec::new();
        let mut applicable = Vec::new();
        let mut next = 0;
        while next < states.count() {
            if states.count() > max_states.min(i32::MAX as usize / 2) {
                return Err(Diagnostic::gave_up(format!(
                    "the task has more than {max_states} states"
                ))
                .into());
            }
            let bytes = states.count() * (8 * key.len() + 32) + 2 * size_of_val(&transitions[..]);
            if next.is_multiple_of(STATES_PER_CHECK) && limits.check(bytes).is_err() {
                return Err(Diagnostic::gave_up(format!(
                    "a limit was reached after {next} states"
                ))
                .into());
            }
            let source = StateId::new(next);
            task.restore(states.key(source), &mut state);
            goals.extend(task.goal().holds(state.view()).then_some(source));
            task.applicable(state.view(), &mut applicable);
            for &op in &applicable {
                let cost = task.operator(op).cost(state.view());
                if cost < 0.0 {
                    return Err(Diagnostic::unsupported(format!(
                        "distances need costs from 0 up, and {} costs {cost}",
                        task.operator_name(op)
                    ))
                    .into());
                }
                task.write_successor_key(state.view(), op, &mut key);
                transitions.push(Transition {
                    source,
                    target: states.insert(&key).0,
                    op,
                    cost,
                });
            }
            next += 1;
        }
        Ok(Self {
            distances: distances(states.count(), goals, &transitions),
            states,
            transitions,
        })
    }

    /// For each state, the least cost of reaching the goal. It is infinite at a dead end.
    pub fn distances(&self) -> &[f64] {
        &self.distances
    }

    /// By source, and then by operator.
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// A state of the task that was listed.
    pub fn state(&self, task: &Task, id: StateId) -> State {
        let mut state = task.initial_state();
        task.restore(self.states.key(id), &mut state);
        state
    }

    /// The id of a state of that task, if it can be reached.
    pub fn find(&self, task: &Task, state: StateRef<'_>) -> Option<StateId> {
        let mut key = vec![0; task.key_words()];
        task.write_key(state, &mut key);
        self.states.find(&key)
    }
}
