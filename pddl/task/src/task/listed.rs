//! Operators for transitions that no action describes, and that a caller has listed state by state.

use super::{
    Condition, Effect, Expression, FactId, FluentId, Literal, OpId, Operator, State, Task, Update,
    order_literals,
};
use questlab_pddl::lifted::{Change, Comparator};

impl Task {
    /// A step that applies in just one state, and leads to another.
    fn listed_operator(&self, op: OpId, [from, to]: [&State; 2]) -> Operator {
        let [from, to] = [from.view(), to.view()];
        let facts = || (0..self.basic_facts).map(FactId::new);
        let fluents = || (0..self.fluent_count()).map(FluentId::new);
        let literals = facts()
            .map(|fact| Literal::new(fact, from.holds(fact)))
            .collect();
        let values = fluents().filter_map(|fluent| Some((fluent, from.value(fluent)?)));
        let equal = |condition: Condition, (fluent, value)| {
            condition.with_bound(fluent, Comparator::Equal, value)
        };
        let precondition = values.fold(
            Condition {
                literals,
                tests: Vec::new(),
            },
            equal,
        );
        let changed = facts().filter(|&fact| from.holds(fact) != to.holds(fact));
        let mut literals = changed
            .map(|fact| Literal::new(fact, to.holds(fact)))
            .collect();
        order_literals(&mut literals);
        let update = |fluent| {
            let value = to
                .value(fluent)
                .filter(|&it| Some(it) != from.value(fluent))?;
            Some(Update {
                fluent,
                change: Change::Assign,
                operand: Expression::Number(value),
            })
        };
        let effect = Effect {
            updates: fluents().filter_map(update).collect(),
            ..Effect::default()
        };
        Operator {
            precondition,
            literals,
            effects: Vec::from_iter(Some(effect).filter(|it| !it.updates.is_empty())),
            cost: self.operator(op).cost(from),
            ..self.operator(op).clone()
        }
    }

    /// The same task with only so many of its queries.
    #[must_use]
    pub fn with_first_queries(mut self, count: usize) -> Self {
        self.queries.truncate(count);
        self
    }

    /// The same task with these operators. Each is one of its own, or has that one's name and leads from one state to another.
    pub fn with_transitions(&self, steps: &[(OpId, Option<[&State; 2]>)]) -> Self {
        let operator = |&(op, states): &(OpId, Option<_>)| match states {
            Some(states) => self.listed_operator(op, states),
            None => self.operator(op).clone(),
        };
        Self {
            operators: steps.iter().map(operator).collect(),
            successors: Default::default(),
            ..self.clone()
        }
    }
}
