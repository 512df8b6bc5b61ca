//! Asking a planner about changed copies of a task.

use super::Need;
use questlab_pddl::Step;
use questlab_pddl::lifted::Model;

/// What a planner made of a changed task. See [`explain`](crate::explain).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trial {
    /// It has this plan.
    Solved(Vec<Step>),
    /// It is proved to have none.
    Unsolvable,
    /// This trial gave no answer, but another may.
    Undecided,
    /// The budget for all trials is spent.
    Spent,
}

impl Trial {
    pub(super) fn is_decided(&self) -> bool {
        matches!(self, Self::Solved(_) | Self::Unsolvable)
    }
}

/// How hard a planner should try.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// It is one of hundreds, and only a plan that comes easily matters.
    Quick,
    /// The answer is worth a long search.
    Thorough,
}

pub(super) struct Trials<'p> {
    plan: &'p mut dyn FnMut(&Model, Effort) -> Trial,
    pub(super) is_spent: bool,
}

impl<'p> Trials<'p> {
    pub(super) fn new(plan: &'p mut dyn FnMut(&Model, Effort) -> Trial) -> Self {
        Self {
            plan,
            is_spent: false,
        }
    }

    pub(super) fn run(&mut self, changed: &Model, effort: Effort) -> Trial {
        let trial = if self.is_spent {
            Trial::Spent
        } else {
            (self.plan)(changed, effort)
        };
        self.is_spent = trial == Trial::Spent;
        trial
    }

    /// Drops each goal that the conflict does not need. False if some trial was undecided.
    pub(super) fn shrink(&mut self, model: &Model, goals: &mut Vec<Need<'_>>) -> bool {
        let mut changed = model.clone();
        let mut is_minimal = true;
        for position in (0..goals.len()).rev() {
            let dropped = goals.remove(position);
            changed.goal = goals.iter().map(Need::closed).collect();
            let trial = self.run(&changed, Effort::Thorough);
            is_minimal &= trial.is_decided();
            if trial != Trial::Unsolvable {
                goals.insert(position, dropped);
            }
        }
        is_minimal
    }
}
