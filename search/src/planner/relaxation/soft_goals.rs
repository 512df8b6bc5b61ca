//! Relaxed plans for a goal and for further targets that are worth something but not required.

use super::{Exploration, GOAL, Proposition, Relaxation, RelaxedPlan, UNREACHED};
use questlab_task::{Condition, OpId, StateRef, Task};

/// A plan lists each repetition, so they need a limit.
const MAX_REPEATS: u32 = 1_000;

pub(crate) struct SoftGoals {
    relaxation: Relaxation,
    exploration: Exploration,
    targets: Vec<Proposition>,
    /// The targets that can be reached, each after its cost.
    nearest: Vec<(u32, usize)>,
    plan: RelaxedPlan,
    /// How often each operator has been shown.
    shown: Vec<u32>,
    added: Vec<OpId>,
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
            plan: RelaxedPlan::new(task),
            shown: vec![0; task.operators().len()],
            added: Vec::new(),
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
        if self
            .exploration
            .run::<true>(&self.relaxation, state, has_targets)
            .is_none()
        {
            return false;
        }
        for step in &self.plan.steps {
            self.shown[step.op.index()] = 0;
        }
        self.plan.clear();
        visit(None, self.extend(GOAL));
        let costs = self
            .targets
            .iter()
            .map(|&target| self.exploration.costs[target as usize]);
        self.nearest.clear();
        self.nearest
            .extend(costs.zip(0..).filter(|&(cost, _)| cost != UNREACHED));
        self.nearest.sort_unstable();
        for position in 0..self.nearest.len() {
            let (_, target) = self.nearest[position];
            visit(Some(target), self.extend(self.targets[target]));
        }
        true
    }

    /// Adds to the plan what it lacks for a proposition, and returns that.
    fn extend(&mut self, wanted: Proposition) -> &[OpId] {
        self.plan
            .support(&self.relaxation, &mut self.exploration, &[wanted]);
        self.added.clear();
        for step in &self.plan.steps {
            let repeats = self.plan.repeats[step.op.index()].min(MAX_REPEATS);
            let shown = std::mem::replace(&mut self.shown[step.op.index()], repeats);
            self.added
                .extend(std::iter::repeat_n(step.op, (repeats - shown) as usize));
        }
        &self.added
    }
}
