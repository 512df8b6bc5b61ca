//! The cost of every proposition from a state, by a generalised Dijkstra search
//! (Bonet and Geffner 2001). An action costs the sum, or the maximum, of its preconditions.

use super::{GOAL, Proposition, Relaxation};
use questlab_pddl::StateRef;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(in crate::planner) const UNREACHED: u32 = u32::MAX;

/// Sums of costs can grow exponentially, and stop here.
const CEILING: u32 = 1 << 30;

/// Costs below this have a bucket each; the rare higher ones share a heap.
const BUCKETS: usize = 1 << 10;

/// A priority queue whose keys never fall below the last one taken.
pub(in crate::planner) struct CostQueue {
    buckets: Vec<Vec<Proposition>>,
    current: usize,
    end: usize,
    overflow: BinaryHeap<Reverse<(u32, Proposition)>>,
}

impl CostQueue {
    pub(in crate::planner) fn new() -> Self {
        Self { buckets: vec![Vec::new(); BUCKETS], current: 0, end: 0, overflow: BinaryHeap::new() }
    }

    pub(in crate::planner) fn clear(&mut self) {
        self.buckets[..self.end].iter_mut().for_each(Vec::clear);
        self.overflow.clear();
        (self.current, self.end) = (0, 0);
    }

    #[inline]
    pub(in crate::planner) fn push(&mut self, cost: u32, proposition: Proposition) {
        match self.buckets.get_mut(cost as usize) {
            Some(bucket) => {
                bucket.push(proposition);
                self.end = self.end.max(cost as usize + 1);
            }
            None => self.overflow.push(Reverse((cost, proposition))),
        }
    }

    #[inline]
    pub(in crate::planner) fn pop(&mut self) -> Option<(u32, Proposition)> {
        while self.current < self.end {
            if let Some(proposition) = self.buckets[self.current].pop() {
                return Some((self.current as u32, proposition));
            }
            self.current += 1;
        }
        self.overflow.pop().map(|Reverse(entry)| entry)
    }
}

pub(in crate::planner) struct Exploration {
    pub(in crate::planner) costs: Vec<u32>,
    /// The action that first reached each proposition at its cost. [`UNREACHED`] if it held.
    pub(in crate::planner) supporters: Vec<u32>,
    /// For each action, the preconditions not yet reached.
    unmet: Vec<u32>,
    all_unmet: Vec<u32>,
    queue: CostQueue,
}

impl Exploration {
    pub(in crate::planner) fn new(relaxation: &Relaxation) -> Self {
        let all_unmet: Vec<_> =
            relaxation.preconditions.iter().map(|needs| needs.len() as u32).collect();
        Self {
            costs: vec![UNREACHED; relaxation.proposition_count()],
            supporters: vec![UNREACHED; relaxation.proposition_count()],
            unmet: all_unmet.clone(),
            all_unmet,
            queue: CostQueue::new(),
        }
    }

    /// The cost of the goal. With `to_the_end`, dearer propositions get their costs too.
    pub(in crate::planner) fn run<const SUM: bool>(
        &mut self,
        relaxation: &Relaxation,
        state: StateRef<'_>,
        to_the_end: bool,
    ) -> Option<u32> {
        let Self { costs, supporters, unmet, all_unmet, queue } = self;
        costs.fill(UNREACHED);
        unmet.copy_from_slice(all_unmet);
        queue.clear();
        relaxation.for_each_true(state, |proposition| {
            (costs[proposition as usize], supporters[proposition as usize]) = (0, UNREACHED);
            queue.push(0, proposition);
        });
        while let Some((cost, proposition)) = queue.pop() {
            if costs[proposition as usize] < cost {
                continue;
            }
            for &action in relaxation.consumers.get(proposition) {
                let remaining = &mut unmet[action as usize];
                *remaining -= 1;
                if *remaining != 0 {
                    continue;
                }
                let needs = relaxation.preconditions.get(action).iter();
                let before: u64 = if SUM {
                    needs.map(|&p| u64::from(costs[p as usize])).sum()
                } else {
                    cost.into()
                };
                let after = before + u64::from(relaxation.costs[action as usize]);
                let after = after.min(CEILING.into()) as u32;
                for &effect in relaxation.effects.get(action) {
                    if after < costs[effect as usize] {
                        (costs[effect as usize], supporters[effect as usize]) = (after, action);
                        queue.push(after, effect);
                    }
                }
            }
            // The goal has one action, so its first cost is final.
            if !to_the_end && costs[GOAL as usize] != UNREACHED {
                break;
            }
        }
        Some(costs[GOAL as usize]).filter(|&cost| cost != UNREACHED)
    }
}
