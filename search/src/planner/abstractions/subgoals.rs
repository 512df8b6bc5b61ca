//! The values that Cartesian abstractions aim at: goals and landmarks (Seipp and Helmert 2018,
//! section 5).

use super::FastSet;
use crate::planner::collections::lists::Lists;
use questlab_pddl::bits;
use questlab_task::finite::{FiniteTask, ValueId};
use std::collections::VecDeque;
use std::rc::Rc;

/// Getting from the states that have only values `within` to one with the target.
pub(super) struct Subgoal {
    pub(super) target: ValueId,
    pub(super) within: Vec<u64>,
}

/// Finds subgoals by what can be reached when values are never lost.
pub(super) struct Subgoals {
    finite: Rc<FiniteTask>,
    needers: Lists,
    /// The operator that first set each value in the latest exploration.
    supporters: Vec<Option<usize>>,
    /// What one relaxed plan has to set, and is not yet tested. Every landmark was among them.
    candidates: VecDeque<ValueId>,
    pub(super) work: u64,
}

impl Subgoals {
    pub(super) fn new(finite: Rc<FiniteTask>) -> Self {
        let mut needs = Lists::default();
        for operator in finite.operators() {
            needs.push(operator.needs.iter().map(|value| value.index() as u32));
        }
        let mut this = Self {
            needers: needs.inverted(finite.value_count()),
            supporters: vec![None; finite.value_count()],
            candidates: VecDeque::new(),
            work: 0,
            finite,
        };
        this.explore(None);
        let mut wanted: FastSet<_> = this.finite.goal().iter().copied().collect();
        let mut next = 0;
        while let Some(&value) = wanted.get_index(next) {
            if let Some(op) = this.supporters[value.index()] {
                this.candidates.push_back(value);
                wanted.extend(&this.finite.operators()[op].needs);
            }
            next += 1;
        }
        this
    }

    /// The values that can be reached by operators that do not set `avoided`.
    fn explore(&mut self, avoided: Option<ValueId>) -> Vec<u64> {
        let operators = self.finite.operators();
        self.work += 3 * (self.needers.total() + 4 * operators.len() + self.needers.len()) as u64;
        let mut reached = vec![0; self.finite.value_count().div_ceil(64)];
        let mut unmet: Vec<_> = operators
            .iter()
            .map(|operator| operator.needs.len())
            .collect();
        let free = (0..operators.len()).filter(|&op| unmet[op] == 0).map(Some);
        // No operator stands for the start.
        let mut ready: VecDeque<_> = [None].into_iter().chain(free).collect();
        while let Some(op) = ready.pop_front() {
            let sets = op.map_or(self.finite.initial(), |op| &operators[op].sets);
            if avoided.is_some_and(|avoided| sets.contains(&avoided)) {
                continue;
            }
            for value in sets {
                if bits::contains(&reached, value.index()) {
                    continue;
                }
                bits::insert(&mut reached, value.index());
                self.supporters[value.index()] = op;
                for &needer in self.needers.get(value.index() as u32) {
                    unmet[needer as usize] -= 1;
                    ready.extend((unmet[needer as usize] == 0).then_some(Some(needer as usize)));
                }
            }
        }
        reached
    }

    /// Those that it finds next, within about so much work.
    pub(super) fn more(&mut self, budget: u64) -> Vec<Subgoal> {
        let end = self.work + budget;
        let mut found = Vec::new();
        while self.work < end
            && let Some(target) = self.candidates.pop_front()
        {
            let mut within = vec![u64::MAX; self.finite.value_count().div_ceil(64)];
            bits::remove(&mut within, target.index());
            if !self.finite.goal().contains(&target) {
                within = self.explore(Some(target));
            }
            if self
                .finite
                .goal()
                .iter()
                .any(|goal| !bits::contains(&within, goal.index()))
            {
                found.push(Subgoal { target, within });
            }
        }
        found
    }
}
