//! The least that a step of each action can cost, read off the model.

use questlab_pddl::lifted::{Arithmetic, Costs, Effect, Expression, Model, SymbolId};
use std::collections::HashSet;

struct Reader<'m> {
    model: &'m Model,
    costs: Costs,
    changed: HashSet<SymbolId>,
}

impl Reader<'_> {
    /// A bound from 0 up on its value, if its form shows one.
    fn least_value(&self, expression: &Expression) -> Option<f64> {
        let least = match expression {
            Expression::Number(value) => *value,
            Expression::Fluent(atom) if !self.changed.contains(&atom.symbol) => {
                let values = self
                    .model
                    .values
                    .iter()
                    .filter(|(fluent, _)| fluent.symbol == atom.symbol);
                values
                    .map(|(_, stated)| stated.value)
                    .reduce(f64::min)
                    .unwrap_or(0.0)
            }
            Expression::Binary(arithmetic @ (Arithmetic::Add | Arithmetic::Multiply), sides) => {
                arithmetic.apply(self.least_value(&sides[0])?, self.least_value(&sides[1])?)
            }
            _ => return None,
        };
        (least >= 0.0).then_some(least)
    }

    fn least_cost(&self, effects: &[Effect]) -> Option<f64> {
        let cost = |effect: &Effect| match effect {
            Effect::When(_, inner) | Effect::Forall(_, inner) => {
                self.least_cost(inner).map(|_| 0.0)
            }
            Effect::Update(change, atom, operand) => {
                let weights = self
                    .costs
                    .weights
                    .iter()
                    .filter(|(fluent, _)| fluent.symbol == atom.symbol);
                let Some(weight) = weights
                    .map(|(_, weight)| change.apply(0.0, *weight))
                    .reduce(f64::min)
                else {
                    return Some(0.0);
                };
                let least = self.least_value(operand).filter(|_| weight >= 0.0)?;
                // With other arguments it may be a fluent that the metric does not count.
                Some(if atom.terms.is_empty() {
                    weight * least
                } else {
                    0.0
                })
            }
            _ => Some(0.0),
        };
        effects.iter().map(cost).sum()
    }
}

/// By action. `None` unless the metric is a sum of costs that are plainly from 0 up.
pub(super) fn least_costs(model: &Model) -> Option<Vec<f64>> {
    let mut changed = HashSet::new();
    model.for_each_effect(|effect| {
        if let Effect::Update(_, fluent, _) = effect {
            changed.insert(fluent.symbol);
        }
    });
    let reader = Reader {
        model,
        costs: model.step_costs(),
        changed,
    };
    let Costs { per_step, rest, .. } = &reader.costs;
    if *per_step < 0.0 || !rest.is_empty() {
        return None;
    }
    model
        .actions
        .iter()
        .map(|action| Some(per_step + reader.least_cost(&action.effects)?))
        .collect()
}
