//! An operator with conditional effects or disjunctions, as one plain operator for each case.
//!
//! The cases are the leaves of a decision tree on the facts that those read, so at most one applies in a state.

use super::{Condition, Effect, Literal, OpId, Operator, Task, Test, order_literals};

/// An operator with more cases than this stays whole.
const MAX_CASES: usize = 32;
/// So do all that come after this many have been added.
const MAX_ADDED: usize = 100_000;

impl Condition {
    /// What is left of it where some literals hold. `None` if it is false there.
    fn assuming(&self, known: &[Literal]) -> Option<Self> {
        if self
            .literals
            .iter()
            .any(|literal| known.contains(&literal.negated()))
        {
            return None;
        }
        let mut rest = Self::default();
        rest.literals.extend(
            self.literals
                .iter()
                .filter(|literal| !known.contains(literal)),
        );
        for test in &self.tests {
            let Test::Any(options) = test else {
                rest.tests.push(test.clone());
                continue;
            };
            let options: Vec<_> = options
                .iter()
                .filter_map(|option| option.assuming(known))
                .collect();
            if options.is_empty() {
                return None;
            } else if !options.iter().any(Self::is_trivial) {
                rest.tests.push(Test::Any(options));
            }
        }
        Some(rest)
    }
}

impl Operator {
    /// The same where its precondition also has these literals. `None` if it cannot apply there.
    fn assuming(&self, known: &[Literal]) -> Option<Self> {
        let mut case = Self {
            effects: Vec::new(),
            precondition: self.precondition.assuming(known)?,
            ..self.clone()
        };
        case.precondition.literals.extend(known);
        case.precondition.literals.sort_unstable();
        for effect in &self.effects {
            if let Some(condition) = effect.condition.assuming(known) {
                case.add_effect(Effect {
                    condition,
                    ..effect.clone()
                });
            }
        }
        order_literals(&mut case.literals);
        Some(case)
    }

    /// A literal of a disjunction in its precondition, or of the condition of an effect.
    fn open_literal(&self) -> Option<Literal> {
        let options = self.precondition.tests.iter().flat_map(|test| match test {
            Test::Any(options) => &options[..],
            Test::Compare(_) => &[],
        });
        let mut first = None;
        for condition in options.chain(self.effects.iter().map(Effect::condition)) {
            condition.for_each_literal(&mut |literal| _ = first.get_or_insert(literal));
        }
        first
    }

    /// `None` if they are too many.
    fn cases(&self) -> Option<Vec<Self>> {
        let mut cases = Vec::new();
        let mut open = Vec::from_iter(self.assuming(&self.precondition.literals));
        let mut splits = 0;
        while let Some(case) = open.pop() {
            let Some(literal) = case.open_literal() else {
                cases.push(case);
                continue;
            };
            splits += 1;
            if splits >= MAX_CASES {
                return None;
            }
            let given =
                |literal| case.assuming(&[&case.precondition.literals[..], &[literal]].concat());
            open.extend([literal, literal.negated()].into_iter().filter_map(given));
        }
        Some(cases)
    }
}

impl Task {
    /// A task with the same states and steps, whose operators are split into cases where those are few. It
    /// also gives each one's operator here. `None` if there is nothing to split.
    pub fn in_cases(&self) -> Option<(Self, Vec<OpId>)> {
        if self.has_chance()
            || self
                .operators
                .iter()
                .all(|operator| operator.open_literal().is_none())
        {
            return None;
        }
        let mut task = self.part(&[], self.initial_state().view(), &self.goal);
        task.successors = Default::default();
        let mut sources = Vec::new();
        for (op, operator) in (0..).map(OpId::new).zip(&self.operators) {
            let has_room = sources.len() < op.index() + MAX_ADDED;
            let cases = has_room
                .then(|| operator.cases())
                .flatten()
                .unwrap_or_else(|| vec![operator.clone()]);
            sources.resize(sources.len() + cases.len(), op);
            task.operators.extend(cases);
        }
        Some((task, sources))
    }
}
