//! What can be said of numbers without a state: linear expressions, and fluents that count.

use super::{Comparison, Expression, FluentId, Operator, QueryInstance, Task};
use crate::number::{Arithmetic, Comparator, tidy};

impl Expression {
    /// By how much it grows when `fluent` grows by 1, if that is the same in every state.
    fn slope(&self, fluent: FluentId) -> Option<f64> {
        let (arithmetic, [left, right]) = match self {
            Self::Number(value) => return value.is_finite().then_some(0.0),
            Self::Fluent(own) => return Some(f64::from(*own == fluent)),
            Self::Binary(arithmetic, sides) => (arithmetic, &**sides),
        };
        let slope = match (arithmetic, left.constant()) {
            (Arithmetic::Add, _) => left.slope(fluent)? + right.slope(fluent)?,
            (Arithmetic::Subtract, _) => left.slope(fluent)? - right.slope(fluent)?,
            (Arithmetic::Multiply, Some(factor)) => factor * right.slope(fluent)?,
            (Arithmetic::Multiply, None) => left.slope(fluent)? * right.constant()?,
            (Arithmetic::Divide, _) => left.slope(fluent)? / right.constant()?,
        };
        slope.is_finite().then_some(slope)
    }
}

impl Comparison {
    /// Whether it is certain to go on holding when `fluent` changes by `shift`.
    pub fn survives(&self, fluent: FluentId, shift: f64) -> bool {
        let [Some(left), Some(right)] = self.sides.each_ref().map(|side| side.slope(fluent)) else {
            return false;
        };
        let growth = (left - right) * shift;
        match self.comparator {
            Comparator::Less | Comparator::AtMost => growth <= 0.0,
            Comparator::Greater | Comparator::AtLeast => growth >= 0.0,
            Comparator::Equal | Comparator::Unequal => growth == 0.0,
        }
    }
}

impl Operator {
    /// What it adds to a fluent, if that is the same in every state.
    pub fn shift(&self, fluent: FluentId) -> Option<f64> {
        let mut total = 0.0;
        for effect in &self.effects {
            for update in effect.updates.iter().filter(|update| update.fluent == fluent) {
                let amount = update.operand.constant().filter(|amount| amount.is_finite())?;
                let sign = update.change.sign().filter(|_| effect.condition.is_trivial())?;
                total = tidy(total + sign * amount);
            }
        }
        Some(total)
    }
}

impl QueryInstance {
    /// The fluents that its value reads, each once.
    pub fn value_fluents(&self) -> Vec<FluentId> {
        let mut fluents = Vec::new();
        self.value.collect_fluents(&mut fluents);
        fluents.sort_unstable();
        fluents.dedup();
        fluents
    }
}

impl Task {
    /// What each operator adds to an instance's value, if that is the same in every state.
    pub fn value_shifts(&self, instance: &QueryInstance) -> Option<Vec<f64>> {
        instance.value(self.initial_state().view())?;
        let mut shifts = vec![0.0; self.operators.len()];
        for fluent in instance.value_fluents() {
            let slope = instance.value.slope(fluent)?;
            for (total, operator) in shifts.iter_mut().zip(&self.operators) {
                *total = tidy(*total + slope * operator.shift(fluent)?);
            }
        }
        Some(shifts)
    }
}
