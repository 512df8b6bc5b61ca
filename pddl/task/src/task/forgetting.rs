//! Abstractions of a task that forget some of its variables.
//!
//! Only conditions are weakened, so whatever can happen in the task can happen in the
//! abstraction, with the same effect on the variables that are kept.

use super::{
    Axioms, Condition, Effect, FactId, FluentId, Literal, OpId, Operator, QueryInstance, Task, Test,
};
use std::sync::Arc;

/// A part of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    /// A basic or a derived fact.
    Fact(FactId),
    /// A numeric fluent.
    Fluent(FluentId),
}

impl Condition {
    /// The variables that it reads, perhaps with repeats.
    pub fn variables(&self) -> Vec<Variable> {
        let mut variables = Vec::new();
        self.for_each_literal(&mut |literal| variables.push(Variable::Fact(literal.fact())));
        self.for_each_comparison(&mut |comparison| {
            variables.extend(comparison.fluents().into_iter().map(Variable::Fluent));
        });
        variables
    }

    /// Whether its form shows that `other` holds wherever it does.
    pub fn implies(&self, other: &Self) -> bool {
        other
            .literals
            .iter()
            .all(|literal| self.literals.binary_search(literal).is_ok())
            && other.tests.iter().all(|test| self.implies_test(test))
    }

    fn implies_test(&self, test: &Test) -> bool {
        self.tests.contains(test)
            || matches!(test, Test::Any(options) if options.iter().any(|one| self.implies(one)))
    }

    /// Without the conjuncts that read a forgotten variable.
    pub(super) fn weakened(&self, keeps: &impl Fn(Variable) -> bool) -> Self {
        let mut weaker = Self {
            literals: kept_literals(&self.literals, keeps),
            tests: Vec::new(),
        };
        for test in &self.tests {
            match test {
                Test::Any(options) => {
                    let options: Vec<_> = options.iter().map(|one| one.weakened(keeps)).collect();
                    if !options.iter().any(Self::is_trivial) {
                        weaker.tests.push(Test::Any(options));
                    }
                }
                Test::Compare(comparison) => {
                    if comparison
                        .fluents()
                        .into_iter()
                        .map(Variable::Fluent)
                        .all(keeps)
                    {
                        weaker.tests.push(test.clone());
                    }
                }
            }
        }
        weaker
    }
}

impl QueryInstance {
    /// A simpler instance that reads the same wherever `known` holds.
    pub fn given(&self, known: &Condition) -> Self {
        let mut instance = self.clone();
        let Condition { literals, tests } = &mut instance.condition;
        literals.retain(|literal| known.literals.binary_search(literal).is_err());
        tests.retain(|test| !known.implies_test(test));
        instance
    }
}

fn kept_literals(literals: &[Literal], keeps: &impl Fn(Variable) -> bool) -> Vec<Literal> {
    literals
        .iter()
        .copied()
        .filter(|literal| keeps(Variable::Fact(literal.fact())))
        .collect()
}

impl Operator {
    fn weakened(&self, keeps: &impl Fn(Variable) -> bool) -> Self {
        let mut effects = Vec::new();
        for effect in &self.effects {
            let literals = kept_literals(&effect.literals, keeps);
            let mut updates = effect.updates.clone();
            updates.retain(|update| keeps(Variable::Fluent(update.fluent)));
            if !literals.is_empty() || !updates.is_empty() {
                let condition = effect.condition.clone();
                effects.push(Effect {
                    condition,
                    literals,
                    updates,
                    costs: Vec::new(),
                });
            }
        }
        Self {
            literals: kept_literals(&self.literals, keeps),
            effects,
            cost: 1.0,
            precondition: self.precondition.weakened(keeps),
            action: self.action,
            arguments: self.arguments.clone(),
            outcome: self.outcome,
        }
    }
}

impl Task {
    /// A task over the same states that neither reads nor changes what `keeps` refuses. It has
    /// these operators, in this order, and each costs 1.
    ///
    /// With a variable, `keeps` must accept all that decides its next value: the conditions and
    /// operands of the effects on it, or the bodies of its rules.
    pub fn forgetting(&self, keeps: impl Fn(Variable) -> bool, operators: &[OpId]) -> Self {
        let rules = self
            .rules()
            .iter()
            .filter(|rule| keeps(Variable::Fact(rule.head)));
        Self {
            names: Arc::clone(&self.names),
            facts: Arc::clone(&self.facts),
            basic_facts: self.basic_facts,
            fluents: self.fluents.clone(),
            initial_key: self.initial_key.clone(),
            operators: operators
                .iter()
                .map(|&op| self.operator(op).weakened(&keeps))
                .collect(),
            axioms: Axioms::new(rules.cloned().collect(), self.facts.len()),
            goal: self.goal.weakened(&keeps),
            unvalued: Default::default(),
            queries: Vec::new(),
            successors: Default::default(),
        }
    }

    /// The bits of a key that hold these variables.
    pub fn key_mask(&self, variables: impl IntoIterator<Item = Variable>) -> Vec<u64> {
        let mut mask = vec![0; self.key_words()];
        for variable in variables {
            match variable {
                Variable::Fluent(fluent) => mask[fluent.index()] = u64::MAX,
                Variable::Fact(fact) if self.is_derived(fact) => {}
                Variable::Fact(fact) => {
                    mask[self.fluents.len() + fact.index() / 64] |= 1 << (fact.index() % 64);
                }
            }
        }
        mask
    }
}
