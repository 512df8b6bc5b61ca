//! What can be said of numbers without a state: linear expressions, and fluents that count.

use super::{Bounds, Comparison, Expression, FluentId, Operator, QueryInstance, Task};
use questlab_pddl::lifted::{Comparator, sum};

impl Expression {
    /// By how much it grows when `fluent` grows by 1, if that is the same in every state.
    fn slope(&self, fluent: FluentId) -> Option<f64> {
        Some(self.as_sum()?.weight(fluent))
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
            for update in effect
                .updates
                .iter()
                .filter(|update| update.fluent == fluent)
            {
                let amount = update
                    .operand
                    .constant()
                    .filter(|amount| amount.is_finite())?;
                let sign = update
                    .change
                    .sign()
                    .filter(|_| effect.condition.is_trivial())?;
                total = sum(total, sign * amount);
            }
        }
        Some(total)
    }
}

impl QueryInstance {
    /// By how much its value grows when `fluent` grows by 1, if that is the same in every state.
    pub fn value_slope(&self, fluent: FluentId) -> Option<f64> {
        self.value.slope(fluent)
    }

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
    /// The ranges of its fluents.
    pub fn bounds(&self) -> Bounds {
        let start = self.initial_key[..self.fluents.len()]
            .iter()
            .map(|&word| f64::from_bits(word));
        Bounds::new(
            &start.collect::<Vec<_>>(),
            &self.operators.iter().collect::<Vec<_>>(),
        )
    }

    /// Whether it is proved that no part of any step's cost is ever below 0.
    pub fn has_no_negative_costs(&self) -> bool {
        let bounds = std::cell::LazyCell::new(|| self.bounds());
        self.operators
            .iter()
            .all(|op| op.cost >= 0.0 && (op.has_constant_cost() || !bounds.may_gain(op)))
    }

    /// What each operator adds to an instance's value, if that is the same in every state.
    pub fn value_shifts(&self, instance: &QueryInstance) -> Option<Vec<f64>> {
        instance.value(self.initial_state().view())?;
        let mut shifts = vec![0.0; self.operators.len()];
        for fluent in instance.value_fluents() {
            let slope = instance.value.slope(fluent)?;
            for (total, operator) in shifts.iter_mut().zip(&self.operators) {
                *total = sum(*total, slope * operator.shift(fluent)?);
            }
        }
        Some(shifts)
    }
}
