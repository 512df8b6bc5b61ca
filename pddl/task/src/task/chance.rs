//! Steps with several outcomes.
//!
//! Each outcome is an operator of its own. So the task is also its *all-outcomes determinisation*, in which a
//! player picks the outcome, and all that works on deterministic tasks gives bounds for it.

use super::{Condition, Literal, OpId, StateRef, Task};
use questlab_pddl::Step;

impl Task {
    /// Whether some step has several outcomes.
    pub fn has_chance(&self) -> bool {
        self.operators
            .iter()
            .any(|operator| operator.outcome.count > 1)
    }

    /// Whether an operator is the only outcome of its step.
    #[inline]
    pub fn is_certain(&self, op: OpId) -> bool {
        self.operator(op).outcome.count == 1
    }

    /// The first outcome of an operator's step, which stands for that step.
    #[inline]
    pub fn first_outcome(&self, op: OpId) -> OpId {
        OpId::new(op.index() - self.operator(op).outcome.position as usize)
    }

    /// All the outcomes of an operator's step.
    #[inline]
    pub fn outcomes(&self, op: OpId) -> impl ExactSizeIterator<Item = OpId> + Clone + use<> {
        let first = self.first_outcome(op).index();
        (first..first + self.operator(op).outcome.count as usize).map(OpId::new)
    }

    /// The chance of this outcome, once its step is taken. `oneof` gives none.
    #[inline]
    pub fn probability(&self, op: OpId) -> Option<f64> {
        Some(self.operator(op).outcome.probability).filter(|it| !it.is_nan())
    }

    /// The outcome on which a number from 0 up to 1 falls. Under `oneof` all are equally likely.
    pub fn outcome_at(&self, op: OpId, roll: f64) -> OpId {
        let even = 1.0 / self.outcomes(op).len() as f64;
        let mut below = 0.0;
        let mut chosen = op;
        for outcome in self.outcomes(op) {
            chosen = outcome;
            below += self.probability(outcome).unwrap_or(even);
            if roll < below {
                break;
            }
        }
        chosen
    }

    /// Replaces `out` with the steps that can be taken, each by its first outcome. A step cannot if
    /// any of its outcomes would have an undefined effect.
    pub fn choices(&self, state: StateRef<'_>, out: &mut Vec<OpId>) {
        self.applicable(state, out);
        let mut kept = 0;
        for position in 0..out.len() {
            let op = out[position];
            let others = self.operator(op).outcome.count as usize - 1;
            let is_whole = out.get(position + others) == Some(&OpId::new(op.index() + others));
            if is_whole && self.first_outcome(op) == op {
                out[kept] = op;
                kept += 1;
            }
        }
        out.truncate(kept);
    }

    /// An operator's step as a player chooses it, which is without the outcome.
    pub fn choice(&self, op: OpId) -> Step {
        Step::new(self.action_name(op), self.operator_arguments(op))
    }

    /// The first of the [`Self::choices`] in a state that is this step.
    pub fn find_choice(&self, state: StateRef<'_>, step: &Step) -> Option<OpId> {
        let mut choices = Vec::new();
        self.choices(state, &mut choices);
        choices.into_iter().find(|&op| self.choice(op) == *step)
    }

    pub(super) fn outcome_mark(&self, op: OpId) -> Option<String> {
        (!self.is_certain(op)).then(|| format!("#{}", self.operator(op).outcome.position + 1))
    }

    /// Keeps a step from applying where all these literals hold.
    pub fn forbid(&mut self, op: OpId, literals: &[Literal]) {
        let escape = |literal: &Literal| Condition {
            literals: vec![literal.negated()],
            tests: Vec::new(),
        };
        for outcome in self.outcomes(op) {
            let precondition = &mut self.operators[outcome.index()].precondition;
            let mut stricter = std::mem::take(precondition);
            let is_possible = stricter
                .require_any(literals.iter().map(escape).collect())
                .is_some();
            *precondition = stricter
                .normalised()
                .filter(|_| is_possible)
                .unwrap_or_else(Condition::impossible);
        }
        self.successors = Default::default();
    }
}
