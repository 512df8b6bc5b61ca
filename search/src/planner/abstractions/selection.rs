//! Chooses patterns by saturated cost partitioning itself (Seipp 2019).
//!
//! A round goes through the patterns with the full costs in hand. One that still has a distance
//! above 0 is taken, and takes its costs. The next round starts afresh and skips those, so it gets
//! to larger ones.

use super::FastSet;
use super::collection::Collection;
use super::graph::UNREACHED;
use super::locator::Values;
use super::patterns::Patterns;
use super::projection::Projector;
use crate::planner::outcome::Limits;
use questlab_task::finite::{FiniteTask, VariableId};
use std::collections::VecDeque;
use std::rc::Rc;

/// A pattern may have one transition for so much of a round's work, and for so many bytes allowed.
const WORK_PER_TRANSITION: u64 = 100;
const BYTES_PER_TRANSITION: usize = 128;

pub(super) struct Selector {
    pub(super) projector: Projector,
    patterns: Patterns,
    taken: FastSet<Vec<VariableId>>,
    start: Values,
}

/// What one round has to go by.
pub(super) struct Round<'r> {
    pub(super) collection: &'r mut Collection,
    /// States that the search has expanded. Those that turn out to be dead ends are removed.
    pub(super) samples: &'r mut Vec<Values>,
    pub(super) budget: u64,
    pub(super) limits: &'r Limits,
}

impl Selector {
    pub(super) fn new(finite: &Rc<FiniteTask>, start: Values) -> Self {
        let projector = Projector::new(Rc::clone(finite));
        Self {
            projector,
            patterns: Patterns::new(finite),
            taken: FastSet::default(),
            start,
        }
    }

    pub(super) fn work(&self) -> u64 {
        self.projector.work + self.patterns.work
    }

    /// Takes the pattern if it is of use under the costs that are left, or knows a new dead end.
    fn consider(
        &mut self,
        pattern: &[VariableId],
        costs: &mut [u32],
        round: &mut Round<'_>,
    ) -> bool {
        // Every goal is worth a pattern of its own, even a large one.
        let affordable = round.budget
            / if pattern.len() > 1 {
                WORK_PER_TRANSITION
            } else {
                1
            };
        let most = (affordable as usize).min(round.limits.table_memory() / BYTES_PER_TRANSITION);
        self.projector.work += 30;
        if self.taken.contains(pattern) || self.projector.size(pattern) > most {
            return false;
        }
        let Some((mut locator, graph)) = self.projector.project(pattern, most) else {
            return false;
        };
        let solver = &mut round.collection.solver;
        let has_distance = solver.measure(&graph, costs, None);
        let is_alive = |values: &Values| {
            solver
                .distances
                .get(locator.locate(values) as usize)
                .is_some_and(|&it| it != UNREACHED)
        };
        let sampled = round.samples.len();
        round.samples.retain(is_alive);
        let finds_dead_ends = round.samples.len() < sampled;
        solver.work += 8 * sampled as u64;
        if !has_distance && !finds_dead_ends {
            return false;
        }
        solver.work += 12 * graph.size();
        let (graph, numbers) = graph.trimmed(Some(locator.locate(&self.start)));
        locator.renumber(&numbers);
        if !solver.measure(&graph, costs, None) && !finds_dead_ends {
            return false;
        }
        solver.saturate(&graph);
        graph.pay(&solver.needed, costs);
        round.collection.add(locator, graph, finds_dead_ends);
        self.taken.insert(pattern.to_vec());
        true
    }

    /// Half of a round's work goes to all patterns in order. Beyond the paper, the other half goes to
    /// extending those that were taken, which reaches sizes that the first half never would.
    pub(super) fn round(&mut self, round: &mut Round<'_>) {
        let mut costs = round.collection.costs.to_vec();
        let began = self.work() + round.collection.solver.work;
        let mut promising = VecDeque::new();
        let mut tried = FastSet::default();
        let mut position = 0;
        loop {
            let spent = self.work() + round.collection.solver.work - began;
            let is_full =
                round.collection.bytes() + self.projector.bytes >= round.limits.table_memory();
            if spent >= round.budget || is_full || round.limits.is_over() {
                return;
            }
            let mut next = promising.pop_front_if(|_| spent >= round.budget / 2);
            if next.is_none() {
                next = self.patterns.get(position).map(<[_]>::to_vec);
                position += 1;
            }
            let Some(pattern) = next else { return };
            if tried.insert(pattern.clone()) && self.consider(&pattern, &mut costs, round) {
                promising.extend(self.patterns.extensions(&pattern));
            }
        }
    }
}
