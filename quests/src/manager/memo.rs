//! The plans that a check has made. Most of its situations differ only in what a quest never looks at.

use crate::Abandonment;
use questlab_task::{Condition, FluentId, Literal, OpId, StateRef, Task};
use std::collections::HashMap;
use std::sync::RwLock;

/// Beyond about this many words in all questions, no more are kept.
const CAPACITY: usize = 10_000_000;

/// A plan, or why there is none.
pub(crate) type Attempt = Result<Vec<OpId>, Abandonment>;

/// All that a search depends on.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Question {
    steps: Vec<OpId>,
    goal: Vec<Literal>,
    /// The start, as far as the steps, the rules and the goal mention it.
    facts: Vec<u64>,
    values: Vec<Option<u64>>,
}

#[derive(Debug, Default)]
pub(crate) struct Memo(RwLock<HashMap<Question, Attempt>>);

impl Question {
    /// `None` unless the goal is a conjunction of literals.
    pub(crate) fn new(
        task: &Task,
        steps: &[OpId],
        start: StateRef<'_>,
        goal: &Condition,
    ) -> Option<Self> {
        if !goal.tests().is_empty() {
            return None;
        }
        let mut facts = vec![0; start.fact_words().len()];
        let mut keep_fact = |literal: Literal| {
            let index = literal.fact().index();
            facts[index / 64] |= u64::from(start.holds(literal.fact())) << (index % 64);
        };
        let mut fluents = Vec::<FluentId>::new();
        let mut conditions: Vec<_> = task
            .rules()
            .iter()
            .map(|rule| rule.body())
            .chain([goal])
            .collect();
        for operator in steps.iter().map(|&step| task.operator(step)) {
            conditions.push(operator.precondition());
            for literal in operator.literals().iter().copied() {
                keep_fact(literal);
            }
            for effect in operator.effects() {
                conditions.push(effect.condition());
                for literal in effect.literals().iter().copied() {
                    keep_fact(literal);
                }
                fluents.extend(effect.fluents().chain(effect.operands()));
            }
        }
        for condition in conditions {
            condition.for_each_literal(&mut keep_fact);
            condition.for_each_comparison(&mut |comparison| fluents.extend(comparison.fluents()));
        }
        fluents.sort_unstable();
        fluents.dedup();
        let values = fluents
            .into_iter()
            .map(|fluent| start.value(fluent).map(f64::to_bits))
            .collect();
        Some(Self {
            steps: steps.to_vec(),
            goal: goal.literals().to_vec(),
            facts,
            values,
        })
    }
}

impl Memo {
    pub(crate) fn get(&self, question: &Question) -> Option<Attempt> {
        self.0.read().ok()?.get(question).cloned()
    }

    pub(crate) fn keep(&self, question: Question, attempt: Attempt) {
        if let Ok(mut known) = self.0.write()
            && known.len() * (question.steps.len() + question.facts.len() + 32) < CAPACITY
        {
            known.insert(question, attempt);
        }
    }
}
