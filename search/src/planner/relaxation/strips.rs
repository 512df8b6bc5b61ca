//! A STRIPS task over the propositions of its relaxation, and the pairs of them that cannot hold
//! together. A negative literal is a proposition of its own, which the opposite effect deletes.

use super::{Proposition, Relaxation, TRUE};
use crate::planner::collections::lists::Lists;
use questlab_pddl::bits;
use questlab_task::{Literal, OpId, Task};

/// Lists are indexed by operator. Each operator needs [`TRUE`].
pub(crate) struct Strips {
    pub(crate) size: usize,
    pub(crate) needs: Lists,
    pub(crate) adds: Lists,
    pub(crate) deletes: Lists,
    pub(crate) costs: Vec<u32>,
    pub(crate) goal: Vec<Proposition>,
}

/// What a task has that STRIPS does not, if anything.
pub(crate) fn obstacle(task: &Task) -> Option<&'static str> {
    let mut conditions = task
        .operators()
        .iter()
        .map(|op| op.precondition())
        .chain([task.goal()]);
    if task.operators().iter().any(|op| !op.effects().is_empty()) {
        Some("conditional or numeric effects")
    } else if !task.rules().is_empty() {
        Some("derived predicates")
    } else if conditions
        .any(|condition| !condition.tests().is_empty() && !condition.is_impossible())
    {
        Some("disjunctions or numeric conditions")
    } else {
        None
    }
}

impl Strips {
    pub(crate) fn new(task: &Task, relaxation: &Relaxation) -> Self {
        let read = |literal: &Literal| relaxation.proposition(*literal);
        let mut needs = Lists::default();
        let mut adds = Lists::default();
        let mut deletes = Lists::default();

        for operator in task.operators() {
            needs.push(
                operator
                    .precondition()
                    .literals()
                    .iter()
                    .filter_map(read)
                    .chain([TRUE]),
            );
            adds.push(operator.literals().iter().filter_map(read));
            deletes.push(
                operator
                    .literals()
                    .iter()
                    .filter_map(|literal| read(&literal.negated())),
            );
        }
        Self {
            size: relaxation.proposition_count(),
            costs: (0..needs.len())
                .map(|op| relaxation.scaled_cost(task, OpId::new(op)))
                .collect(),
            needs,
            adds,
            deletes,
            goal: task.goal().literals().iter().filter_map(read).collect(),
        }
    }
}

/// For each proposition, those that h2 finds can hold with it in a reachable state.
pub(crate) struct ReachablePairs {
    words: usize,
    rows: Vec<u64>,
}

impl ReachablePairs {
    /// Its table takes a bit for each pair of propositions.
    pub(crate) const MAX_SIZE: usize = 40_000;

    pub(crate) fn of(&self, proposition: usize) -> &[u64] {
        &self.rows[proposition * self.words..][..self.words]
    }

    pub(crate) fn new(strips: &Strips, initial: &[u64]) -> Self {
        let words = initial.len();
        let mut table = Self {
            words,
            rows: vec![0; words * strips.size],
        };
        for holding in bits::ones(initial.iter().copied()) {
            table.rows[holding * words..][..words].copy_from_slice(initial);
        }
        let mut kept = initial.to_vec();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (op, needs) in (0..).zip(strips.needs.iter()) {
                kept.fill(u64::MAX);
                for &need in needs {
                    for (kept, row) in kept.iter_mut().zip(table.of(need as usize)) {
                        *kept &= row;
                    }
                }
                if !needs
                    .iter()
                    .all(|&need| bits::contains(&kept, need as usize))
                {
                    continue;
                }
                for &lost in strips.deletes.get(op) {
                    bits::remove(&mut kept, lost as usize);
                }
                for &added in strips.adds.get(op) {
                    bits::insert(&mut kept, added as usize);
                }
                for added in strips.adds.get(op).iter().map(|&added| added as usize) {
                    for (at, &word) in kept.iter().enumerate() {
                        let fresh = word & !table.rows[added * words + at];
                        table.rows[added * words + at] |= word;
                        has_changed |= fresh != 0;
                        for bit in bits::ones([fresh]) {
                            bits::insert(&mut table.rows[(64 * at + bit) * words..], added)
                        }
                    }
                }
            }
        }
        table
    }
}
