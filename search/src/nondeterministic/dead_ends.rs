//! The states from which no policy is sure to reach the goal, and the steps that may lead there.

use crate::Registry;
use crate::planner::{Limits, Relaxation};
use questlab_task::{FactId, Literal, OpId, State, StateRef, Task};
use std::cell::OnceCell;
use std::rc::Rc;

/// A longer reason to avoid a step would burden the heuristic, and tell it little.
const MOST_FORBIDDEN: usize = 64;

pub(super) struct DeadEnds<'t> {
    task: &'t Task,
    /// Each set of literals makes a dead end of any state.
    partial: Vec<Vec<Literal>>,
    whole: Registry,
    /// The task with preconditions that keep steps from the partial ones, once there are any.
    stricter: Option<Task>,
    /// That task's. It then avoids those steps, and finds the dead ends that they alone would lead out of.
    relaxation: OnceCell<Rc<Relaxation>>,
    /// By fact.
    mutex_groups: Option<Vec<Vec<usize>>>,
}

impl<'t> DeadEnds<'t> {
    pub(super) fn new(task: &'t Task) -> Self {
        Self {
            task,
            partial: Vec::new(),
            whole: Registry::new(task.key_words()),
            stricter: None,
            relaxation: OnceCell::new(),
            mutex_groups: None,
        }
    }

    pub(super) fn stricter(&self) -> &Task {
        self.stricter.as_ref().unwrap_or(self.task)
    }

    pub(super) fn relaxation(&self) -> &Rc<Relaxation> {
        self.relaxation
            .get_or_init(|| Rc::new(Relaxation::new(self.stricter(), true)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.partial.is_empty() && self.whole.count() == 0
    }

    pub(super) fn bytes(&self) -> usize {
        self.whole.count() * 8 * (self.task.key_words() + 1)
    }

    pub(super) fn has(&self, state: StateRef<'_>, key: &[u64]) -> bool {
        self.whole.find(key).is_some()
            || self
                .partial
                .iter()
                .any(|all| all.iter().all(|&literal| state.satisfies(literal)))
    }

    /// Takes the keys of dead ends, side by side.
    pub(super) fn learn_whole(&mut self, keys: &[u64]) {
        for key in keys.chunks(self.task.key_words().max(1)) {
            self.whole.insert(key);
        }
    }

    /// Learns what makes this a dead end, if the relaxation shows that it is one.
    pub(super) fn learn_partial(&mut self, state: &State, limits: &Limits) -> bool {
        let Some(literals) = self.relaxation().nogood(state.view()) else {
            return false;
        };
        let task = self.task;
        self.mutex_groups.get_or_insert_with(|| {
            let mut of_fact = vec![Vec::new(); task.fact_count()];
            for (number, group) in task
                .mutex_groups(|| !limits.is_over())
                .into_iter()
                .enumerate()
            {
                for fact in group {
                    of_fact[fact.index()].push(number);
                }
            }
            of_fact
        });
        let outcomes = (0..task.operators().len())
            .map(OpId::new)
            .filter(|&op| !task.is_certain(op));
        for outcome in outcomes {
            if let Some(before) = self.regressed(&literals, outcome)
                && !self
                    .stricter()
                    .operator(outcome)
                    .precondition()
                    .is_impossible()
            {
                self.stricter
                    .get_or_insert_with(|| task.clone())
                    .forbid(outcome, &before);
                self.relaxation.take();
            }
        }
        self.partial.push(literals);
        true
    }

    fn are_mutex(&self, one: FactId, other: FactId) -> bool {
        let groups = self.mutex_groups.as_ref().expect("they were found");
        one != other
            && groups[one.index()]
                .iter()
                .any(|group| groups[other.index()].contains(group))
    }

    /// What must hold beside its precondition for an outcome to bring about all the literals. `None` if it
    /// never does, or that is not simple to say.
    fn regressed(&self, literals: &[Literal], outcome: OpId) -> Option<Vec<Literal>> {
        let operator = self.task.operator(outcome);
        let needs = operator.precondition().literals();
        let is_among = |literal: &Literal| literals.binary_search(literal).is_ok();
        let mut conditional = operator
            .effects()
            .iter()
            .flat_map(|effect| effect.literals());
        if !operator.literals().iter().any(is_among)
            || operator
                .literals()
                .iter()
                .any(|made| is_among(&made.negated()))
            || conditional.any(|made| is_among(&made.negated()))
        {
            return None;
        }
        let mut before = Vec::new();
        for &literal in literals
            .iter()
            .filter(|literal| !operator.literals().contains(literal))
        {
            let is_excluded = needs
                .iter()
                .any(|need| need.value() && self.are_mutex(need.fact(), literal.fact()));
            if self.task.is_derived(literal.fact())
                || needs.contains(&literal.negated())
                || is_excluded && literal.value()
            {
                return None;
            } else if !is_excluded && !needs.contains(&literal) {
                before.push(literal);
            }
        }
        (before.len() <= MOST_FORBIDDEN).then_some(before)
    }
}
