//! What novelty sees of a state with numbers (Chen and Thiébaux 2024): its facts, the linear
//! conditions that hold in it, and how far it is from each of the others.

use crate::planner::relaxation::Subgoal;
use indexmap::IndexMap;
use questlab_pddl::bits;
use questlab_task::{StateRef, Task};

pub(crate) struct Features {
    subgoals: Vec<Subgoal>,
    /// The facts, and then a bit for each subgoal.
    pub(crate) bits: Vec<u64>,
    pub(crate) distances: Vec<f32>,
}

impl Features {
    pub(crate) fn new(task: &Task) -> Self {
        let mut subgoals = IndexMap::new();
        let preconditions = task
            .operators()
            .iter()
            .map(|operator| operator.precondition());
        let bodies = task.rules().iter().map(|rule| rule.body());
        for condition in preconditions.chain(bodies).chain([task.goal()]) {
            condition.for_each_comparison(&mut |comparison| {
                let parts = Subgoal::of(comparison)
                    .map(|(parts, _)| parts)
                    .unwrap_or_default();
                subgoals.extend(parts.into_iter().map(|part| (part.key(), part)));
            });
        }
        Self {
            bits: vec![0; (task.fact_count() + subgoals.len()).div_ceil(64)],
            distances: vec![0.0; subgoals.len()],
            subgoals: subgoals.into_values().collect(),
        }
    }

    /// Just so many bits, which the caller sets.
    pub(crate) fn of_facts(count: usize) -> Self {
        Self {
            subgoals: Vec::new(),
            bits: vec![0; count.div_ceil(64).max(1)],
            distances: Vec::new(),
        }
    }

    pub(crate) fn read(&mut self, task: &Task, state: StateRef<'_>) {
        self.bits.fill(0);
        bits::unite(&mut self.bits, state.fact_words());
        for (index, subgoal) in self.subgoals.iter().enumerate() {
            let shortfall = subgoal.shortfall(state);
            self.distances[index] = if shortfall <= 0.0 {
                0.0
            } else {
                shortfall as f32
            };
            if shortfall <= 0.0 {
                bits::insert(&mut self.bits, task.fact_count() + index);
            }
        }
    }
}
