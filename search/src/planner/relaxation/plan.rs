//! A relaxed plan, read back from the best supporters of an exploration.

use super::proposition::Proposition;
use super::{Exploration, Relaxation, UNREACHED};
use questlab_task::{OpId, Task};

/// An operator of a relaxed plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PlannedStep {
    /// The cost of the proposition that it is first for.
    pub(crate) level: u32,
    pub(crate) op: OpId,
    pub(crate) action: u32,
}

pub(crate) struct RelaxedPlan {
    /// Each operator once.
    pub(crate) steps: Vec<PlannedStep>,
    /// How often it takes each operator of the task.
    pub(crate) repeats: Vec<u32>,
    pub(crate) cost: u64,
    agenda: Vec<Proposition>,
}

impl RelaxedPlan {
    pub(crate) fn new(task: &Task) -> Self {
        Self {
            steps: Vec::new(),
            repeats: vec![0; task.operators().len()],
            cost: 0,
            agenda: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        for step in self.steps.drain(..) {
            self.repeats[step.op.index()] = 0;
        }
        self.cost = 0;
    }

    /// Takes an action's operator at least so many times.
    #[inline]
    pub(crate) fn take(&mut self, relaxation: &Relaxation, action: u32, repeats: u32, level: u32) {
        let Some(op) = relaxation.operators[action as usize] else {
            return;
        };
        let known = self.repeats[op.index()];
        if known == 0 {
            self.steps.push(PlannedStep { level, op, action });
        }
        if repeats > known {
            self.repeats[op.index()] = repeats;
            self.cost += u64::from(repeats - known) * u64::from(relaxation.costs[action as usize]);
        }
    }

    /// Adds what it lacks for some propositions. This uses up their supporters.
    pub(crate) fn support(
        &mut self,
        relaxation: &Relaxation,
        exploration: &mut Exploration,
        wanted: &[Proposition],
    ) {
        self.agenda.extend(wanted);
        while let Some(proposition) = self.agenda.pop() {
            let index = proposition as usize;
            let action = std::mem::replace(&mut exploration.supporters[index], UNREACHED);
            if action != UNREACHED {
                self.agenda.extend(relaxation.preconditions.get(action));
                self.take(
                    relaxation,
                    action,
                    exploration.repeats[index],
                    exploration.costs[index],
                );
            }
        }
    }
}
