//! The range that each fluent stays within, in every reachable state.
//!
//! Ranges start at the initial values, and grow until no update leads outside them. An update is
//! held back by the comparisons that guard it, so a counter that may rise only while below a limit
//! stays finite. Facts are not looked at.

use super::interval::Interval;
use super::{
    Comparison, Condition, Expression, FluentId, OpId, Operator, QueryInstance, StateRef, Sum,
    Task, Test, Update,
};
use questlab_pddl::lifted::{Arithmetic, Change, Comparator};

/// An end of a range that has moved this often is taken to go on for ever.
const MAX_MOVES: u8 = 8;
/// After so many passes over the updates, nothing is claimed.
const MAX_PASSES: usize = 100;

/// The ranges that the fluents of a task can have.
#[derive(Clone, Debug)]
pub struct Bounds {
    ranges: Vec<Interval>,
    /// Whether each fluent is always a whole number.
    is_whole: Vec<bool>,
    /// Whether an update can lower each, and whether one can raise it.
    may_move: Vec<[bool; 2]>,
}

/// A fluent that cannot go past a limit: health that cannot fall below 0, or a load that cannot rise above 10.
#[derive(Clone, Debug)]
pub struct Resource {
    fluent: FluentId,
    /// 1 if the limit is below, and -1 if it is above.
    sign: f64,
    limit: f64,
    /// For each operator that may change it, in order, the most that it moves it away from the limit.
    gains: Vec<(OpId, f64)>,
}

impl Resource {
    /// How far it is from its limit. That is infinite where it has no value.
    pub fn spare(&self, state: StateRef<'_>) -> f64 {
        let value = state.value(self.fluent);
        value.map_or(f64::INFINITY, |value| self.sign * (value - self.limit))
    }

    /// The most that an operator adds to that. It is below 0 if the operator always spends some.
    pub fn most_gain(&self, op: OpId) -> f64 {
        let found = self.gains.binary_search_by_key(&op, |&(op, _)| op);
        found.map_or(0.0, |position| self.gains[position].1)
    }
}

/// An update, with all that is known to hold when it happens.
struct Guarded<'o> {
    update: &'o Update,
    conditions: [&'o Condition; 2],
    /// Each is at least 0.
    guards: Vec<Sum>,
    growth: Option<Sum>,
    /// Whether its operator has another update of the same fluent.
    is_shared: bool,
}

fn updates(operator: &Operator) -> impl Iterator<Item = &Update> {
    operator.effects.iter().flat_map(|effect| &effect.updates)
}

impl Bounds {
    /// `start` has the initial value of each fluent, or NaN.
    pub(crate) fn new(start: &[f64], operators: &[&Operator]) -> Self {
        let mut bounds = Self {
            ranges: start.iter().copied().map(Interval::point).collect(),
            is_whole: start
                .iter()
                .map(|value| value.is_nan() || value.fract() == 0.0)
                .collect(),
            may_move: vec![[false; 2]; start.len()],
        };
        for Update {
            fluent,
            change,
            operand,
        } in operators.iter().copied().flat_map(updates)
        {
            bounds.is_whole[fluent.index()] &= *change != Change::By(Arithmetic::Divide)
                && operand.constant().is_some_and(|value| value.fract() == 0.0);
        }
        let guarded: Vec<_> = operators
            .iter()
            .flat_map(|op| bounds.guarded_updates(op))
            .collect();
        let mut moves = vec![[0; 2]; start.len()];
        for _ in 0..MAX_PASSES {
            let mut has_grown = false;
            for one in &guarded {
                has_grown |= bounds.admit(one, &mut moves[one.update.fluent.index()]);
            }
            if !has_grown {
                return bounds;
            }
        }
        bounds.ranges.fill(Interval::ALL);
        bounds.may_move.fill([true; 2]);
        bounds
    }

    fn guarded_updates<'o>(&self, operator: &'o Operator) -> Vec<Guarded<'o>> {
        let mut changed: Vec<_> = updates(operator).map(|update| update.fluent).collect();
        changed.sort_unstable();
        let mut guarded = Vec::new();
        for effect in operator
            .effects
            .iter()
            .filter(|effect| !effect.updates.is_empty())
        {
            let conditions = [&operator.precondition, &effect.condition];
            let guards = self.guards(conditions);
            guarded.extend(effect.updates.iter().map(|update| {
                let first = changed.partition_point(|&fluent| fluent < update.fluent);
                let is_shared = changed.get(first + 1) == Some(&update.fluent);
                Guarded {
                    update,
                    conditions,
                    guards: guards.clone(),
                    growth: update.growth(),
                    is_shared,
                }
            }));
        }
        guarded
    }

    /// Sums that are at least 0 wherever the conditions hold.
    fn guards(&self, conditions: [&Condition; 2]) -> Vec<Sum> {
        let mut guards = Vec::new();
        for test in conditions.iter().flat_map(|condition| &condition.tests) {
            let Test::Compare(comparison) = test else {
                continue;
            };
            let Some(difference) = comparison.difference() else {
                continue;
            };
            match comparison.comparator {
                Comparator::AtLeast => guards.push(difference),
                Comparator::AtMost => guards.push(difference.times(-1.0)),
                Comparator::Equal => guards.extend([difference.times(-1.0), difference]),
                Comparator::Greater => guards.push(self.made_strict(difference)),
                Comparator::Less => guards.push(self.made_strict(difference.times(-1.0))),
                Comparator::Unequal => {}
            }
        }
        guards
    }

    /// A whole number above 0 is at least 1.
    fn made_strict(&self, sum: Sum) -> Sum {
        let is_whole = |&(fluent, weight): &(FluentId, f64)| {
            self.is_whole[fluent.index()] && weight.fract() == 0.0
        };
        let step = f64::from(sum.constant().fract() == 0.0 && sum.terms().iter().all(is_whole));
        sum.plus(-1.0, &Sum::number(step))
    }

    /// Widens a range to hold the results of an update, and says whether it had to.
    fn admit(&mut self, one: &Guarded<'_>, moves: &mut [u8; 2]) -> bool {
        let index = one.update.fluent.index();
        let operand = self.range(&one.update.operand);
        let is_assigned = one.update.change == Change::Assign;
        if operand.is_empty()
            || self.ranges[index].is_empty() && !is_assigned
            || !one
                .conditions
                .iter()
                .all(|condition| self.allows_condition(condition))
        {
            return false;
        }
        let before = self.ranges[index];
        let mut after = before;
        for (side, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let Some(reached) = self.furthest(one, sign) else {
                continue;
            };
            self.may_move[index][side] = true;
            let end = if sign > 0.0 {
                &mut after.high
            } else {
                &mut after.low
            };
            if reached > sign * *end {
                moves[side] += 1;
                *end = sign
                    * if moves[side] > MAX_MOVES {
                        f64::INFINITY
                    } else {
                        reached
                    };
            }
        }
        self.ranges[index] = after;
        after != before
    }

    /// The most that `sign` times the fluent can be after any number of such updates. `None` if the
    /// update never moves it that way.
    fn furthest(&mut self, one: &Guarded<'_>, sign: f64) -> Option<f64> {
        let Update {
            fluent,
            change,
            operand,
        } = one.update;
        let end = |range: Interval| if sign > 0.0 { range.high } else { -range.low };
        let most_growth = match (&one.growth, change.sign()) {
            _ if *change == Change::Assign => f64::INFINITY,
            (Some(growth), _) => self.most(&growth.times(sign), &one.guards),
            (None, Some(way)) => end(self
                .range(operand)
                .combined(Arithmetic::Multiply, Interval::point(way))),
            (None, None) => f64::INFINITY,
        };
        if most_growth <= 0.0 && (!one.is_shared || change.sign().is_some()) {
            return None;
        } else if one.is_shared && *change != Change::Assign {
            return Some(f64::INFINITY);
        }
        // It may repeat, so only its guards limit the value that it starts from.
        let known = self.ranges[fluent.index()];
        self.ranges[fluent.index()] = match known {
            _ if known.is_empty() => Interval::ALL,
            _ if sign > 0.0 => Interval {
                high: f64::INFINITY,
                ..known
            },
            _ => Interval {
                low: f64::NEG_INFINITY,
                ..known
            },
        };
        let reached = match (&one.growth, change) {
            (Some(growth), _) => self.most(
                &Sum::fluent(*fluent).plus(1.0, growth).times(sign),
                &one.guards,
            ),
            (None, Change::Assign) => end(self.range(operand)),
            (None, _) => f64::INFINITY,
        };
        self.ranges[fluent.index()] = known;
        Some(reached)
    }

    /// The most that a sum can be where each guard is at least 0. Adding a multiple of a guard
    /// cannot lower it, and may cancel a fluent that has no bound.
    fn most(&self, sum: &Sum, guards: &[Sum]) -> f64 {
        let mut most = self.sum_range(sum).high;
        for guard in guards {
            for &(fluent, weight) in sum.terms() {
                let factor = -weight / guard.weight(fluent);
                if factor > 0.0 && factor.is_finite() {
                    most = most.min(self.sum_range(&sum.clone().plus(factor, guard)).high);
                }
            }
        }
        most
    }

    fn sum_range(&self, sum: &Sum) -> Interval {
        sum.terms().iter().fold(
            Interval::point(sum.constant()),
            |total, &(fluent, weight)| {
                let term = self.ranges[fluent.index()]
                    .combined(Arithmetic::Multiply, Interval::point(weight));
                total.combined(Arithmetic::Add, term)
            },
        )
    }

    /// The values that an expression can have.
    pub fn range(&self, expression: &Expression) -> Interval {
        expression.range(&|fluent| self.ranges[fluent.index()])
    }

    /// Its range in the states that can follow this one.
    pub(crate) fn range_after(&self, expression: &Expression, state: StateRef<'_>) -> Interval {
        expression.range(&|fluent| {
            let range = self.ranges[fluent.index()];
            let [may_fall, may_rise] = self.may_move[fluent.index()];
            state.value(fluent).map_or(range, |value| Interval {
                low: if may_fall { range.low } else { value },
                high: if may_rise { range.high } else { value },
            })
        })
    }

    /// False only if it holds in no reachable state.
    pub(crate) fn allows(&self, comparison: &Comparison) -> bool {
        let [left, right] = comparison.sides.each_ref().map(|side| self.range(side));
        left.combined(Arithmetic::Subtract, right)
            .allows(comparison.comparator)
    }

    fn allows_condition(&self, condition: &Condition) -> bool {
        condition.tests.iter().all(|test| match test {
            Test::Any(options) => options.iter().any(|option| self.allows_condition(option)),
            Test::Compare(comparison) => self.allows(comparison),
        })
    }

    /// Whether some part of an operator's cost may be below 0.
    pub(crate) fn may_gain(&self, operator: &Operator) -> bool {
        let may_be_negative = |effect: &super::Effect| {
            let guards = self.guards([&operator.precondition, &effect.condition]);
            effect.costs.iter().any(|cost| match cost.as_sum() {
                Some(sum) => self.most(&sum.times(-1.0), &guards) > 0.0,
                None => self.range(cost).low < 0.0,
            })
        };
        operator.cost < 0.0
            || operator
                .effects
                .iter()
                .filter(|effect| !effect.costs.is_empty())
                .any(may_be_negative)
    }
}

impl Expression {
    fn range(&self, of_fluent: &impl Fn(FluentId) -> Interval) -> Interval {
        match self {
            Self::Number(value) => Interval::point(*value),
            Self::Fluent(fluent) => of_fluent(*fluent),
            Self::Binary(arithmetic, sides) => sides[0]
                .range(of_fluent)
                .combined(*arithmetic, sides[1].range(of_fluent)),
        }
    }
}

impl Task {
    fn fluent_bounds(&self) -> Bounds {
        let start = self.initial_state();
        let values: Vec<_> = (0..self.fluent_count())
            .map(|it| start.view().raw_value(FluentId::new(it)))
            .collect();
        Bounds::new(&values, &Vec::from_iter(&self.operators))
    }

    /// For each of some instances of its queries, the values that it can have.
    pub fn value_ranges(&self, instances: &[&QueryInstance]) -> Vec<Interval> {
        let bounds = self.fluent_bounds();
        instances
            .iter()
            .map(|instance| bounds.range(&instance.value))
            .collect()
    }

    /// Each limit of each fluent that some operator always moves towards it.
    pub fn resources(&self) -> Vec<Resource> {
        let bounds = self.fluent_bounds();
        let sides = |(fluent, range): (usize, &Interval)| {
            [(1.0, range.low), (-1.0, range.high)].map(|(sign, limit)| Resource {
                fluent: FluentId::new(fluent),
                sign,
                limit,
                gains: Vec::new(),
            })
        };
        let mut resources: Vec<_> = bounds.ranges.iter().enumerate().map(sides).collect();
        for (op, operator) in self.operators.iter().enumerate() {
            for one in bounds.guarded_updates(operator) {
                for Resource { sign, gains, .. } in &mut resources[one.update.fluent.index()] {
                    let growth = one.growth.as_ref();
                    let most = growth.map_or(f64::INFINITY, |it| {
                        bounds.most(&it.times(*sign), &one.guards)
                    });
                    let adds = one.update.change.sign().is_some();
                    let is_certain = one.conditions[1].is_trivial() && (adds || !one.is_shared);
                    // Products of one fluent do not add up.
                    let gain = if one.is_shared && !adds && one.update.change != Change::Assign {
                        f64::INFINITY
                    } else if is_certain {
                        most
                    } else {
                        most.max(0.0)
                    };
                    match gains.last_mut().filter(|last| last.0.index() == op) {
                        Some((_, total)) => *total += gain,
                        None => gains.push((OpId::new(op), gain)),
                    }
                }
            }
        }
        let is_spent =
            |it: &Resource| it.limit.is_finite() && it.gains.iter().any(|&(_, gain)| gain < 0.0);
        resources.into_iter().flatten().filter(is_spent).collect()
    }
}
