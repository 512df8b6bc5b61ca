//! Relaxed plans for a goal and for further targets that are worth something but not required.

use super::relaxation::{Exploration, GOAL, Proposition, Relaxation, UNREACHED};
use questlab_pddl::task::Condition;
use questlab_pddl::{OpId, StateRef, Task};

pub(crate) struct SoftGoals {
    relaxation: Relaxation,
    exploration: Exploration,
    targets: Vec<Proposition>,
    /// The targets that can be reached, each after its cost.
    nearest: Vec<(u32, usize)>,
    is_planned: Vec<bool>,
    plan: Vec<OpId>,
    agenda: Vec<Proposition>,
}

impl SoftGoals {
    /// A target holds where any of its conditions does.
    pub(crate) fn new<'t>(task: &'t Task, targets: &[Vec<&'t Condition>]) -> Self {
        let (relaxation, targets) = Relaxation::with_targets(task, false, targets);
        Self {
            exploration: Exploration::new(&relaxation),
            relaxation,
            targets,
            nearest: Vec::new(),
            is_planned: vec![false; task.operators().len()],
            plan: Vec::new(),
            agenda: Vec::new(),
        }
    }

    /// Shows `visit` the operators of a relaxed plan for the goal, with no target. Then it shows
    /// each target that can be reached, nearest first, with the operators that it adds to the plan.
    /// False if the goal cannot be reached.
    pub(crate) fn plan(
        &mut self,
        state: StateRef<'_>,
        mut visit: impl FnMut(Option<usize>, &[OpId]),
    ) -> bool {
        let has_targets = !self.targets.is_empty();
        if self.exploration.run::<true>(&self.relaxation, state, has_targets).is_none() {
            return false;
        }
        for op in self.plan.drain(..) {
            self.is_planned[op.index()] = false;
        }
        visit(None, self.extend(GOAL));
        let costs = self.targets.iter().map(|&target| self.exploration.costs[target as usize]);
        self.nearest.clear();
        self.nearest.extend(costs.zip(0..).filter(|&(cost, _)| cost != UNREACHED));
        self.nearest.sort_unstable();
        for position in 0..self.nearest.len() {
            let (_, target) = self.nearest[position];
            visit(Some(target), self.extend(self.targets[target]));
        }
        true
    }

    /// Adds to the plan what it lacks for a proposition, and returns that.
    fn extend(&mut self, wanted: Proposition) -> &[OpId] {
        let known = self.plan.len();
        self.agenda.push(wanted);
        while let Some(proposition) = self.agenda.pop() {
            let supporter = &mut self.exploration.supporters[proposition as usize];
            let action = std::mem::replace(supporter, UNREACHED);
            if action == UNREACHED {
                continue;
            }
            self.agenda.extend(self.relaxation.preconditions.get(action));
            if let Some(op) = self.relaxation.operators[action as usize]
                && !std::mem::replace(&mut self.is_planned[op.index()], true)
            {
                self.plan.push(op);
            }
        }
        &self.plan[known..]
    }
}
