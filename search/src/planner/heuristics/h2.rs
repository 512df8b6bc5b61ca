//! h2 (Haslum and Geffner 2000): a set of subgoals costs as much as its dearest pair.

use super::{Heuristic, Node};
use crate::planner::relaxation::strips::Strips;
use crate::planner::relaxation::{Proposition, Relaxation, UNREACHED};
use questlab_task::{StateRef, Task};
use std::rc::Rc;

pub(crate) struct H2 {
    relaxation: Rc<Relaxation>,
    strips: Strips,
    /// A square table, with the cost of single propositions on its diagonal.
    costs: Vec<u32>,
}

impl H2 {
    /// Its table takes 4 bytes for each pair of literals.
    pub(crate) const MAX_FACTS: usize = 5_000;

    pub(crate) fn new(task: &Task, relaxation: Rc<Relaxation>) -> Self {
        let strips = Strips::new(task, &relaxation);
        Self {
            costs: vec![UNREACHED; strips.size * strips.size],
            strips,
            relaxation,
        }
    }

    fn row(&self, proposition: Proposition) -> &[u32] {
        &self.costs[proposition as usize * self.strips.size..][..self.strips.size]
    }

    fn raw_cost(&self, set: &[Proposition]) -> u32 {
        let pairs = set
            .iter()
            .enumerate()
            .flat_map(|(at, &p)| set[..=at].iter().map(move |&q| self.row(p)[q as usize]));
        pairs.max().unwrap_or(0)
    }

    /// The cost of a set of propositions from the state last given to [`Self::fill`].
    pub(crate) fn cost_of(&self, set: &[Proposition]) -> Option<f64> {
        let cost = self.raw_cost(set);
        (cost != UNREACHED).then(|| f64::from(cost) / self.relaxation.scale)
    }

    /// Lowers the costs of pairs until no operator lowers any further.
    pub(crate) fn fill(&mut self, state: StateRef<'_>) {
        let size = self.strips.size;
        let mut holding = Vec::new();
        self.relaxation
            .for_each_true(state, &mut [], |proposition| {
                holding.push(proposition as usize)
            });
        self.costs.fill(UNREACHED);
        for p in &holding {
            for q in &holding {
                self.costs[p * size + q] = 0;
            }
        }
        // What it costs to apply an operator and have each proposition afterwards.
        let mut with = vec![0; size];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for op in 0..self.strips.costs.len() as u32 {
                let needs = self.strips.needs.get(op);
                let adds = self.strips.adds.get(op);
                let before = self.raw_cost(needs);
                if before == UNREACHED {
                    continue;
                }
                with.fill(before);
                for &need in needs {
                    for (with, &pair) in with.iter_mut().zip(self.row(need)) {
                        *with = pair.max(*with);
                    }
                }
                for &lost in self.strips.deletes.get(op) {
                    with[lost as usize] = UNREACHED;
                }
                for &added in adds {
                    with[added as usize] = before;
                }
                for (other, &before) in with
                    .iter()
                    .enumerate()
                    .filter(|(_, before)| **before != UNREACHED)
                {
                    let after = before
                        .saturating_add(self.strips.costs[op as usize])
                        .min(UNREACHED - 1);
                    for added in adds.iter().map(|&added| added as usize) {
                        if after < self.costs[added * size + other] {
                            (
                                self.costs[added * size + other],
                                self.costs[other * size + added],
                            ) = (after, after);
                            has_changed = true;
                        }
                    }
                }
            }
        }
    }
}

impl Heuristic for H2 {
    fn is_admissible(&self) -> bool {
        !self.relaxation.unit_costs
    }

    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        self.fill(node.state);
        self.cost_of(&self.strips.goal)
    }
}
