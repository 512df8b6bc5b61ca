//! The search space of states, from the initial one towards the goal.

use super::best_first::Space;
use super::config::Config;
use super::features::Features;
use super::heuristics::{Heuristic, Node};
use super::outcome::Plan;
use crate::StateId;
use questlab_pddl::{Diagnostic, Error, OpId, State, Task};

pub(super) struct Forward<'t> {
    task: &'t Task,
    heuristics: Vec<Box<dyn Heuristic + 't>>,
    current: State,
    evaluated: State,
    features: Option<Features>,
    counts_on_costs: bool,
}

pub(super) fn negative_cost(task: &Task, op: OpId) -> Error {
    let name = task.operator_name(op);
    let message = format!(
        "this search cannot promise its result with negative costs: {name} lowers the metric"
    );
    Diagnostic::unsupported(message).with_code("negative-cost").into()
}

impl<'t> Forward<'t> {
    pub(super) fn new(
        task: &'t Task,
        config: &Config,
        heuristics: Vec<Box<dyn Heuristic + 't>>,
    ) -> Self {
        Self {
            task,
            heuristics,
            current: task.initial_state(),
            evaluated: task.initial_state(),
            features: None,
            counts_on_costs: config.counts_on_costs(),
        }
    }
}

impl Space for Forward<'_> {
    fn start(&self) -> Option<Vec<u64>> {
        let mut key = vec![0; self.task.key_words()];
        self.task.write_key(self.task.initial_state().view(), &mut key);
        (!self.task.goal().is_impossible()).then_some(key)
    }

    fn heuristic_count(&self) -> usize {
        self.heuristics.len()
    }

    fn effort(&self) -> u64 {
        self.heuristics.iter().map(|heuristic| heuristic.effort()).sum()
    }

    #[inline]
    fn enter(&mut self, key: &[u64]) {
        self.task.restore(key, &mut self.current);
    }

    #[inline]
    fn is_goal(&self) -> bool {
        self.task.goal().holds(self.current.view())
    }

    #[inline]
    fn operators(&mut self, out: &mut Vec<OpId>) {
        self.task.applicable(self.current.view(), out);
    }

    #[inline]
    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error> {
        self.task.write_successor_key(self.current.view(), op, key);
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
    fn evaluate(
        &mut self,
        key: Option<&[u64]>,
        (id, parent): (StateId, Option<StateId>),
        out: &mut [f64],
    ) -> bool {
        key.inspect(|key| self.task.restore(key, &mut self.evaluated));
        let state = if key.is_some() { self.evaluated.view() } else { self.current.view() };
        let node = Node { state, id, parent };
        let mut slots = self.heuristics.iter_mut().zip(out);
        // A user's heuristic might give NaN or less than 0, which the queues cannot sort.
        slots.all(|(heuristic, slot)| {
            heuristic.estimate(&node).map(|value| *slot = value.max(0.0)).is_some()
        })
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        self.heuristics.iter().for_each(|heuristic| heuristic.preferred(out));
    }

    fn repeats(&self, op: OpId) -> u32 {
        self.heuristics.iter().map(|heuristic| heuristic.repeats(op)).max().unwrap_or(1)
    }

    fn features(&mut self) -> Option<&Features> {
        if self.task.fluent_count() > 0 {
            self.features
                .get_or_insert_with(|| Features::new(self.task))
                .read(self.task, self.current.view());
        }
        self.features.as_ref()
    }

    fn pass(&mut self, (id, parent): (StateId, Option<StateId>)) {
        let node = Node { state: self.current.view(), id, parent };
        self.heuristics.iter_mut().for_each(|heuristic| heuristic.pass(&node));
    }

    fn allows(&self, op: OpId) -> bool {
        self.task.operator(op).is_applicable(self.current.view())
    }

    fn plan(&self, path: Vec<OpId>) -> Plan {
        Plan::costed(self.task, path)
    }
}

impl Plan {
    pub(super) fn costed(task: &Task, steps: Vec<OpId>) -> Self {
        Self { cost: task.replay(&steps).1, steps }
    }
}
