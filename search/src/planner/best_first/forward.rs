//! The search space of states, from the initial one towards the goal.

use super::features::Features;
use super::packing::Packing;
use super::{Arrival, Space};
use crate::planner::config::Config;
use crate::planner::config::check::negative_cost;
use crate::planner::heuristics::{Growth, Heuristic, Node};
use crate::planner::outcome::{Limits, Plan};
use crate::planner::parts::{Parts, Pruning};
use questlab_pddl::Error;
use questlab_task::{OpId, State, StateRef, Task};

pub(crate) struct Forward<'t> {
    task: &'t Task,
    heuristics: Vec<Box<dyn Heuristic + 't>>,
    pruning: Vec<Box<dyn Pruning + 't>>,
    /// With its value for the node last evaluated.
    tie_breaker: Option<(Box<dyn Heuristic + 't>, f64)>,
    current: State,
    evaluated: State,
    features: Option<Features>,
    counts_on_costs: bool,
    packed: Option<Packed>,
    detour: Option<Detour<'t>>,
}

/// A search that starts in the middle of a task, and may end before its goal.
#[derive(Clone, Copy)]
pub(crate) struct Detour<'t> {
    pub(crate) start: &'t State,
    pub(crate) has_arrived: &'t dyn Fn(StateRef<'_>) -> bool,
}

/// What it takes to store packed keys.
struct Packed {
    packing: Packing,
    entered: Vec<u64>,
    unpacked: Vec<u64>,
}

#[inline]
fn restore(task: &Task, packed: &mut Option<Packed>, key: &[u64], state: &mut State) {
    match packed {
        None => task.restore(key, state),
        Some(Packed {
            packing, unpacked, ..
        }) => {
            packing.unpack(key, unpacked);
            task.restore(unpacked, state);
        }
    }
}

#[inline]
fn node(state: StateRef<'_>, Arrival { id, from, g }: Arrival) -> Node<'_> {
    let (parent, op) = from.unzip();
    Node {
        state,
        id,
        parent,
        op,
        g,
    }
}

impl<'t> Forward<'t> {
    /// The open list of `parts` is the loop's, and is not used here.
    pub(crate) fn new(task: &'t Task, config: &Config, parts: Parts<'t>) -> Self {
        Self {
            task,
            counts_on_costs: config.cost_bound.is_some() || config.doubt(&parts).is_none(),
            heuristics: parts.heuristics,
            pruning: parts.pruning,
            tie_breaker: parts.tie_breaker.map(|heuristic| (heuristic, 0.0)),
            current: task.initial_state(),
            evaluated: task.initial_state(),
            features: None,
            packed: None,
            detour: None,
        }
    }

    pub(crate) fn on(self, detour: Detour<'t>) -> Self {
        Self {
            detour: Some(detour),
            ..self
        }
    }

    pub(crate) fn packed(self, packing: Option<Packing>) -> Self {
        let unpacked = vec![0; self.task.key_words()];
        let packed = packing.map(|packing| Packed {
            entered: packing.start(self.task),
            packing,
            unpacked,
        });
        Self { packed, ..self }
    }
}

impl Space for Forward<'_> {
    fn start(&self) -> Option<Vec<u64>> {
        let mut key = vec![0; self.task.key_words()];
        let start = self
            .detour
            .map_or_else(|| self.task.initial_state(), |detour| detour.start.clone());
        self.task.write_key(start.view(), &mut key);
        let key = self
            .packed
            .as_ref()
            .map_or(key, |packed| packed.packing.start(self.task));
        (!self.task.goal().is_impossible()).then_some(key)
    }

    fn heuristic_count(&self) -> usize {
        self.heuristics.len()
    }

    fn is_admissible(&self) -> bool {
        self.heuristics
            .iter()
            .all(|heuristic| heuristic.is_admissible())
    }

    fn effort(&self) -> u64 {
        self.heuristics
            .iter()
            .map(|heuristic| heuristic.effort())
            .sum()
    }

    #[inline]
    fn enter(&mut self, key: &[u64]) {
        restore(self.task, &mut self.packed, key, &mut self.current);
        if let Some(packed) = &mut self.packed {
            packed.entered.copy_from_slice(key);
        }
    }

    #[inline]
    fn is_goal(&self) -> bool {
        let state = self.current.view();
        self.task.goal().holds(state)
            || self
                .detour
                .is_some_and(|detour| (detour.has_arrived)(state))
    }

    #[inline]
    fn operators(&mut self, out: &mut Vec<OpId>) {
        self.task.applicable(self.current.view(), out);
    }

    #[inline]
    fn prune(&mut self, arrival: Arrival, operators: &mut Vec<OpId>) {
        for rule in &mut self.pruning {
            rule.prune(&node(self.current.view(), arrival), operators);
        }
    }

    fn prunes_safely(&self) -> bool {
        Parts::prunes_safely(&self.pruning)
    }

    #[inline]
    fn grow(&mut self, arrival: Arrival, limits: &Limits) -> Growth {
        let node = node(self.current.view(), arrival);
        self.heuristics
            .iter_mut()
            .map(|heuristic| heuristic.grow(&node, limits))
            .sum()
    }

    #[inline]
    fn tie_breaker(&self) -> Option<f64> {
        self.tie_breaker.as_ref().map(|&(_, value)| value)
    }

    #[inline]
    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error> {
        match &self.packed {
            None => self.task.write_successor_key(self.current.view(), op, key),
            Some(Packed {
                packing, entered, ..
            }) => {
                key.copy_from_slice(entered);
                packing.apply(self.task, op, key);
            }
        }
        let operator = self.task.operator(op);
        let cost = operator.cost(self.current.view());
        if cost < operator.least_cost().max(0.0) {
            return if self.counts_on_costs {
                Err(negative_cost(self.task, op))
            } else {
                Ok(cost.max(0.0))
            };
        }
        Ok(cost)
    }

    #[inline]
    fn evaluate(&mut self, key: Option<&[u64]>, arrival: Arrival, out: &mut [f64]) -> bool {
        if let Some(key) = key {
            restore(self.task, &mut self.packed, key, &mut self.evaluated);
        }
        let state = if key.is_some() {
            self.evaluated.view()
        } else {
            self.current.view()
        };
        let node = node(state, arrival);
        if let Some((heuristic, value)) = &mut self.tie_breaker {
            *value = heuristic
                .estimate(&node)
                .map_or(f64::INFINITY, |value| value.max(0.0));
        }
        let mut slots = self.heuristics.iter_mut().zip(out);
        // A user's heuristic might give NaN or less than 0, which the queues cannot sort.
        slots.all(|(heuristic, slot)| {
            heuristic
                .estimate(&node)
                .map(|value| *slot = value.max(0.0))
                .is_some()
        })
    }

    fn batch_size(&self) -> usize {
        self.heuristics
            .iter()
            .map(|heuristic| heuristic.batch_size())
            .max()
            .unwrap_or(0)
    }

    fn prepare(&mut self, keys: &[&[u64]]) {
        let mut states = vec![self.evaluated.clone(); keys.len()];
        for (key, state) in keys.iter().zip(&mut states) {
            restore(self.task, &mut self.packed, key, state);
        }
        let states: Vec<_> = states.iter().map(State::view).collect();
        for heuristic in &mut self.heuristics {
            heuristic.prepare(&states);
        }
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        for heuristic in &self.heuristics {
            heuristic.preferred(out);
        }
    }

    fn repeats(&self, op: OpId) -> u32 {
        self.heuristics
            .iter()
            .map(|heuristic| heuristic.repeats(op))
            .max()
            .unwrap_or(1)
    }

    fn features(&mut self) -> Option<&Features> {
        if self.task.fluent_count() > 0 {
            self.features
                .get_or_insert_with(|| Features::new(self.task))
                .read(self.task, self.current.view());
        }
        self.features.as_ref()
    }

    fn pass(&mut self, arrival: Arrival) {
        let node = node(self.current.view(), arrival);
        let tie_breaker = self.tie_breaker.iter_mut().map(|(heuristic, _)| heuristic);
        for heuristic in self.heuristics.iter_mut().chain(tie_breaker) {
            heuristic.pass(&node);
        }
    }

    fn allows(&self, op: OpId) -> bool {
        self.task.operator(op).is_applicable(self.current.view())
    }

    fn plan(&self, path: Vec<OpId>) -> Plan {
        match self.detour {
            Some(_) => Plan {
                cost: path.len() as f64,
                steps: path,
            },
            None => Plan::costed(self.task, path),
        }
    }
}

impl Plan {
    pub(crate) fn costed(task: &Task, steps: Vec<OpId>) -> Self {
        Self {
            cost: task.replay(&steps).1,
            steps,
        }
    }
}
