//! The least that each task can cost, whatever its arguments and the state. It is the cheapest
//! derivation in the hierarchy as a grammar, so it never overestimates and is consistent.

use questlab_pddl::Diagnostic;
use questlab_pddl::hierarchy::{Callee, Hierarchy};
use questlab_pddl::lifted::{Action, Arithmetic, Costs, Effect, Expression, Model};
use questlab_task::Interval;

pub(super) struct LeastCosts {
    of_action: Vec<f64>,
    /// Infinite for a task that never comes down to actions.
    of_task: Vec<f64>,
}

/// The values that an expression can have. A function that actions change can have any.
fn range(model: &Model, expression: &Expression) -> Interval {
    match expression {
        Expression::Number(value) => Interval::point(*value),
        Expression::Binary(arithmetic, sides) => {
            range(model, &sides[0]).combined(*arithmetic, range(model, &sides[1]))
        }
        Expression::Fluent(atom) => {
            let mut is_changed = false;
            model.for_each_effect(|effect| {
                is_changed |= matches!(effect, Effect::Update(_, fluent, _) if fluent.symbol == atom.symbol);
            });
            let values = model
                .values
                .iter()
                .filter(|(fluent, _)| fluent.symbol == atom.symbol);
            let extremes = [f64::NEG_INFINITY, f64::INFINITY]
                .into_iter()
                .filter(|_| is_changed);
            values
                .map(|(_, it)| it.value)
                .chain(extremes)
                .fold(Interval::EMPTY, Interval::including)
        }
    }
}

/// `None` if some part of its cost may be negative.
fn least_cost(model: &Model, costs: &Costs, action: &Action) -> Option<f64> {
    let mut least = costs.per_step;
    let mut is_never_negative = least >= 0.0;
    for top in &action.effects {
        top.walk(&mut |effect| {
            let Effect::Update(change, fluent, operand) = effect else {
                return;
            };
            let weights = costs
                .weights
                .iter()
                .filter(|(it, _)| it.symbol == fluent.symbol);
            for (_, weight) in weights {
                let factor = weight * change.sign().unwrap_or(0.0);
                let part =
                    range(model, operand).combined(Arithmetic::Multiply, Interval::point(factor));
                is_never_negative &= part.is_empty() || part.low >= 0.0;
                // Only an effect that always happens, on the one fluent of its function, is sure to count.
                if std::ptr::eq(effect, top) && fluent.terms.is_empty() && !part.is_empty() {
                    least += part.low;
                }
            }
        });
    }
    is_never_negative.then_some(least)
}

impl LeastCosts {
    /// By the metric. It refuses one that is no sum of costs from 0 up.
    pub(super) fn by_metric(hierarchy: &Hierarchy) -> Result<Self, Diagnostic> {
        let model = &hierarchy.model;
        if !model.has_additive_metric() {
            return Err(Diagnostic::unsupported(
                "a best hierarchical plan needs a metric that is a sum of action costs",
            ));
        }
        let costs = model.step_costs();
        let of_action = |action: &Action| {
            least_cost(model, &costs, action).ok_or_else(|| {
                let message = format!(
                    "a best hierarchical plan needs costs from 0 up, and that of `{}` may be less",
                    action.name
                );
                Diagnostic::unsupported(message).at(model.locate(action.span))
            })
        };
        Ok(Self::derive(
            hierarchy,
            model
                .actions
                .iter()
                .map(of_action)
                .collect::<Result<_, _>>()?,
            0.0,
        ))
    }

    /// Each action and each use of a method counts 1.
    pub(super) fn in_moves(hierarchy: &Hierarchy) -> Self {
        Self::derive(hierarchy, vec![1.0; hierarchy.model.actions.len()], 1.0)
    }

    fn derive(hierarchy: &Hierarchy, of_action: Vec<f64>, per_method: f64) -> Self {
        let mut this = Self {
            of_action,
            of_task: vec![f64::INFINITY; hierarchy.networks.tasks.len()],
        };
        let mut has_fallen = true;
        while std::mem::take(&mut has_fallen) {
            for method in hierarchy.networks.methods.values() {
                let cost =
                    per_method + this.of_all(method.network.subtasks.iter().map(|it| it.callee));
                if cost < this.of_task[method.task.index()] {
                    this.of_task[method.task.index()] = cost;
                    has_fallen = true;
                }
            }
        }
        this
    }

    pub(super) fn of(&self, callee: Callee) -> f64 {
        match callee {
            Callee::Action(action) => self.of_action[action.index()],
            Callee::Task(task) => self.of_task[task.index()],
        }
    }

    pub(super) fn of_all(&self, callees: impl Iterator<Item = Callee>) -> f64 {
        callees.map(|callee| self.of(callee)).sum()
    }
}
