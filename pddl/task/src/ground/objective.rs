//! A task for optimising any metric: its steps cost the additive part, and the final state the rest.

use super::monitors::{count_violations, new_counter};
use super::options::GroundOptions;
use crate::task::{Bounds, Interval, QueryInstance, StateRef, Task};
use questlab_pddl::Error;
use questlab_pddl::lifted::{
    Arithmetic, Atom, Costs, Expression, Measure, Model, Query, Span, Term,
};
use std::ops::Range;

/// A part of the metric that is read off the final state.
#[derive(Clone, Debug)]
enum Part {
    Number(f64),
    /// The total of the instances of these queries that hold.
    Total(Range<usize>),
    Binary(Arithmetic, Box<[Part; 2]>),
}

/// The plans that are best by the metric have the least sum of their cost and their final cost.
#[derive(Clone, Debug)]
pub struct Objective {
    task: Task,
    rest: Part,
    bounds: Bounds,
}

struct Builder {
    model: Model,
    queries: Vec<Query>,
    span: Span,
}

impl Builder {
    fn part(&mut self, measure: &Measure) -> Part {
        let first = self.queries.len();
        match measure {
            Measure::Number(value) => return Part::Number(*value),
            Measure::Binary(arithmetic, sides) => {
                return Part::Binary(
                    *arithmetic,
                    Box::new(sides.each_ref().map(|side| self.part(side))),
                );
            }
            Measure::Fluent(fluent) => {
                let terms = fluent.objects.iter().copied().map(Term::Object).collect();
                let atom = Atom {
                    symbol: fluent.symbol,
                    terms,
                    span: self.span,
                };
                self.queries
                    .push(Query::of_value(Expression::Fluent(atom), self.span));
            }
            Measure::Steps => {
                let (counter, count) = new_counter(&mut self.model, self.span);
                for action in &mut self.model.actions {
                    action.effects.push(count.clone());
                }
                self.queries.push(counter);
            }
            Measure::Violations(name) => {
                self.queries
                    .extend(count_violations(&mut self.model, name, self.span))
            }
        }
        Part::Total(first..self.queries.len())
    }
}

impl Objective {
    /// Grounds a model with all that its metric reads.
    pub fn ground(model: &Model, options: &GroundOptions) -> Result<Self, Error> {
        let costs: Costs = model.split_metric();
        let span = model
            .metric
            .as_ref()
            .map(|metric| metric.span)
            .unwrap_or_default();
        let mut builder = Builder {
            model: model.clone(),
            queries: Vec::new(),
            span,
        };
        let mut terms: Vec<_> = (costs.rest.iter())
            .map(|(weight, measure)| {
                Part::Binary(
                    Arithmetic::Multiply,
                    Box::new([Part::Number(*weight), builder.part(measure)]),
                )
            })
            .collect();
        // Pairwise, so that a long sum does not become a deep one.
        while terms.len() > 1 {
            let add = |pair: &[Part]| match pair {
                [left, right] => {
                    Part::Binary(Arithmetic::Add, Box::new([left.clone(), right.clone()]))
                }
                _ => pair[0].clone(),
            };
            terms = terms.chunks(2).map(add).collect();
        }
        let task = Task::ground_at(&builder.model, &builder.queries, &costs, options)?;
        Ok(Self {
            bounds: task.bounds(),
            task,
            rest: terms.pop().unwrap_or(Part::Number(0.0)),
        })
    }

    /// The task. Its operators may cost less than 0.
    pub fn task(&self) -> &Task {
        &self.task
    }

    fn instances(&self, queries: &Range<usize>) -> impl Iterator<Item = &QueryInstance> {
        self.task.queries[queries.clone()].iter().flatten()
    }

    /// What it costs to end in a state. `None` if the metric is undefined there.
    pub fn final_cost(&self, state: StateRef<'_>) -> Option<f64> {
        Some(self.value(&self.rest, state)).filter(|value| !value.is_nan())
    }

    fn value(&self, part: &Part, state: StateRef<'_>) -> f64 {
        match part {
            Part::Number(value) => *value,
            Part::Total(queries) => {
                let holding = self
                    .instances(queries)
                    .filter(|one| one.condition.holds(state));
                holding.map(|one| one.value.evaluate(state)).sum()
            }
            Part::Binary(arithmetic, sides) => {
                arithmetic.apply(self.value(&sides[0], state), self.value(&sides[1], state))
            }
        }
    }

    /// No state that can follow this one has a lower final cost. It may be minus infinity.
    pub fn least_final_cost(&self, state: StateRef<'_>) -> f64 {
        self.range(&self.rest, state).low
    }

    fn range(&self, part: &Part, state: StateRef<'_>) -> Interval {
        match part {
            Part::Number(value) => Interval::point(*value),
            Part::Total(queries) => {
                self.instances(queries)
                    .fold(Interval::point(0.0), |total, one| {
                        let mut range = self.bounds.range_after(&one.value, state);
                        if !one.condition.is_trivial() {
                            range.low = range.low.min(0.0);
                        }
                        total.combined(Arithmetic::Add, range)
                    })
            }
            Part::Binary(arithmetic, sides) => self
                .range(&sides[0], state)
                .combined(*arithmetic, self.range(&sides[1], state)),
        }
    }
}
