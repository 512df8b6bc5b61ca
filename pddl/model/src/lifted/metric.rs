//! A metric, split into what each step costs and what only the final state can tell.

use super::number::Arithmetic;
use super::{Effect, GroundAtom, Measure, Model};
use crate::collections::hash::SymbolMap;

/// The function that PDDL sets aside for the costs of actions.
pub const TOTAL_COST: &str = "total-cost";

/// What plans minimise, apart from a constant: a maximised metric is negated.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    /// What each step costs as such.
    pub per_step: f64,
    /// Fluents that only go up or down by steps, with the cost of a rise by 1.
    pub weights: SymbolMap<GroundAtom, f64>,
    /// The other terms, with their weights.
    pub rest: Vec<(f64, Measure)>,
}

/// How actions change a function.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Changed {
    Never,
    BySteps,
    Otherwise,
}

struct Splitter<'m> {
    model: &'m Model,
    changed: Vec<Changed>,
    costs: Costs,
}

impl Measure {
    /// NaN if it is undefined.
    pub fn evaluate(&self, leaf: &impl Fn(&Self) -> f64) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Binary(arithmetic, sides) => {
                arithmetic.apply(sides[0].evaluate(leaf), sides[1].evaluate(leaf))
            }
            _ => leaf(self),
        }
    }
}

impl Splitter<'_> {
    fn constant(&self, measure: &Measure) -> Option<f64> {
        let value = measure.evaluate(&|leaf| match leaf {
            Measure::Fluent(fluent) if self.changed[fluent.symbol.index()] == Changed::Never => {
                self.model.start_value(fluent)
            }
            _ => f64::NAN,
        });
        (!value.is_nan()).then_some(value)
    }

    fn add(&mut self, weight: f64, measure: &Measure) {
        match measure {
            _ if self.constant(measure).is_some() => {}
            Measure::Steps => self.costs.per_step += weight,
            Measure::Fluent(fluent)
                if self.changed[fluent.symbol.index()] != Changed::Otherwise =>
            {
                *self.costs.weights.entry(fluent.clone()).or_default() += weight;
            }
            Measure::Binary(arithmetic, sides) => {
                let [left, right] = &**sides;
                match (arithmetic, self.constant(left), self.constant(right)) {
                    (Arithmetic::Add | Arithmetic::Subtract, ..) => {
                        self.add(weight, left);
                        self.add(
                            if *arithmetic == Arithmetic::Add {
                                weight
                            } else {
                                -weight
                            },
                            right,
                        );
                    }
                    (Arithmetic::Multiply, Some(factor), _) => self.add(weight * factor, right),
                    (Arithmetic::Multiply, _, Some(factor)) => self.add(weight * factor, left),
                    (Arithmetic::Divide, _, Some(divisor)) if divisor != 0.0 => {
                        self.add(weight / divisor, left)
                    }
                    _ => self.costs.rest.push((weight, measure.clone())),
                }
            }
            _ => self.costs.rest.push((weight, measure.clone())),
        }
    }
}

impl Model {
    /// NaN if it has none.
    pub fn start_value(&self, fluent: &GroundAtom) -> f64 {
        self.values
            .get(fluent)
            .map_or(f64::NAN, |stated| stated.value)
    }

    /// The metric, split into what steps cost and the rest.
    pub fn split_metric(&self) -> Costs {
        let Some(metric) = &self.metric else {
            return Costs {
                per_step: 1.0,
                ..Costs::default()
            };
        };
        let mut changed = vec![Changed::Never; self.functions.len()];
        self.for_each_effect(|effect| {
            if let Effect::Update(change, atom, _) = effect {
                let how = if change.sign().is_some() {
                    Changed::BySteps
                } else {
                    Changed::Otherwise
                };
                changed[atom.symbol.index()] = changed[atom.symbol.index()].max(how);
            }
        });
        let mut splitter = Splitter {
            model: self,
            changed,
            costs: Costs::default(),
        };
        splitter.add(
            if metric.is_maximised { -1.0 } else { 1.0 },
            &metric.measure,
        );
        splitter.costs
    }

    /// What steps cost. Where the metric says nothing of single steps, each costs 1.
    pub fn step_costs(&self) -> Costs {
        let mut costs = self.split_metric();
        if costs.per_step == 0.0 && costs.weights.is_empty() && !costs.rest.is_empty() {
            costs.per_step = 1.0;
        }
        costs
    }

    /// Whether the metric of a plan follows from its cost alone, as it does if there is none.
    pub fn has_additive_metric(&self) -> bool {
        self.split_metric().rest.is_empty()
    }

    /// Whether a plan is the better the higher its metric is.
    pub fn maximises_metric(&self) -> bool {
        self.metric
            .as_ref()
            .is_some_and(|metric| metric.is_maximised)
    }

    /// The metric of any plan of this cost, if the metric is additive and defined.
    pub fn metric_at_cost(&self, cost: f64) -> Option<f64> {
        let Some(metric) = &self.metric else {
            return Some(cost);
        };
        let start = metric.measure.evaluate(&|leaf| match leaf {
            Measure::Fluent(fluent) => self.start_value(fluent),
            _ => 0.0,
        });
        let value = super::number::sum(start, if metric.is_maximised { -cost } else { cost });
        (self.has_additive_metric() && !value.is_nan()).then_some(value)
    }
}
