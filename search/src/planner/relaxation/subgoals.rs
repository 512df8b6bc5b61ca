//! Linear conditions as subgoals, and how far each effect moves them (Scala, Haslum, Thiébaux and
//! Ramirez 2020).

use super::proposition::Proposition;
use indexmap::IndexMap;
use questlab_pddl::lifted::{Change, Comparator};
use questlab_task::{Comparison, Condition, Effect, FluentId, StateRef, Sum, Test};

/// A sum is worked out in another order than its comparison, so it gets the benefit of the doubt.
const SLACK: f64 = 1e-6;
/// A strict comparison asks for a little more than it takes to reach 0.
const STRICT_FACTOR: f64 = 1.0 + 1e-9;
const MAX_IMPLIED: usize = 1_000;
const MAX_REPEATS: f64 = 1e6;

/// The condition that a sum is at least 0, or above it.
#[derive(Clone, Debug)]
pub(crate) struct Subgoal {
    pub(crate) sum: Sum,
    pub(super) is_strict: bool,
}

/// What one step does for one of its effects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Gain {
    /// It may achieve it outright.
    Outright,
    /// It adds at most this much to the subgoal's sum.
    Constant(f64),
    /// It adds the sum of this other subgoal, which it needs.
    Varying(Proposition),
}

/// What an effect adds to a sum.
pub(super) enum Growth {
    Linear(Sum),
    /// The same, by a change that it would not help to repeat.
    Assigned(Sum),
    Unknown,
}

impl Subgoal {
    /// The subgoals of a linear comparison, and whether it takes all of them and not just one.
    pub(crate) fn of(comparison: &Comparison) -> Option<(Vec<Self>, bool)> {
        let difference = comparison.difference()?;
        let above = |is_strict| Self {
            sum: difference.clone(),
            is_strict,
        };
        let below = |is_strict| Self {
            sum: difference.times(-1.0),
            is_strict,
        };
        Some(match comparison.comparator() {
            Comparator::Less => (vec![below(true)], true),
            Comparator::AtMost => (vec![below(false)], true),
            Comparator::Equal => (vec![below(false), above(false)], true),
            Comparator::Unequal => (vec![below(true), above(true)], false),
            Comparator::AtLeast => (vec![above(false)], true),
            Comparator::Greater => (vec![above(true)], true),
        })
    }

    /// Those that follow when a fluent cancels between two parts of a condition, as `a < b` and
    /// `b < c` give `a < c`. Without them, meeting one at the cost of the next looks like progress.
    pub(crate) fn implied_by(condition: &Condition) -> Vec<Self> {
        let mut all = IndexMap::new();
        for test in condition.tests() {
            if let Test::Compare(comparison) = test
                && let Some((parts, true)) = Self::of(comparison)
            {
                all.extend(parts.into_iter().map(|part| (part.direction(), part)));
            }
        }
        let given = all.len();
        let mut next = 0;
        while next < all.len() && all.len() < MAX_IMPLIED {
            for other in 0..given {
                if let Some(implied) = all[next].chained(&all[other]) {
                    all.entry(implied.direction()).or_insert(implied);
                }
            }
            next += 1;
        }
        all.into_values().skip(given).collect()
    }

    /// Their sum, if a fluent cancels and that leaves two.
    fn chained(&self, other: &Self) -> Option<Self> {
        let &(fluent, weight) = self
            .sum
            .terms()
            .iter()
            .find(|&&(fluent, weight)| weight * other.sum.weight(fluent) < 0.0)?;
        let sum = self
            .sum
            .clone()
            .plus(-weight / other.sum.weight(fluent), &other.sum);
        (sum.terms().len() == 2).then_some(Self {
            sum,
            is_strict: false,
        })
    }

    /// Its fluents, each with the sign of its weight.
    fn direction(&self) -> Vec<(FluentId, bool)> {
        self.sum
            .terms()
            .iter()
            .map(|&(fluent, weight)| (fluent, weight > 0.0))
            .collect()
    }

    /// Equal for equal subgoals.
    pub(crate) fn key(&self) -> Vec<u64> {
        let terms = self
            .sum
            .terms()
            .iter()
            .flat_map(|(fluent, weight)| [fluent.index() as u64, weight.to_bits()]);
        terms
            .chain([(self.sum.constant() + 0.0).to_bits(), self.is_strict.into()])
            .collect()
    }

    /// By how much the sum must still grow. It holds unless this is above 0 or NaN.
    #[inline]
    pub(crate) fn shortfall(&self, state: StateRef<'_>) -> f64 {
        let lack = -self.sum.value(state);
        if self.is_strict {
            STRICT_FACTOR * lack + f64::MIN_POSITIVE
        } else if lack > SLACK && lack < 0.5 {
            lack - SLACK.max(self.sum.rounding(state))
        } else {
            lack - SLACK
        }
    }

    pub(super) fn growth(&self, effect: &Effect) -> Growth {
        let mut total = Sum::default();
        let mut is_assigned = false;
        for update in effect.updates() {
            let weight = self.sum.weight(update.fluent());
            if weight != 0.0 {
                let Some(growth) = update.growth() else {
                    return Growth::Unknown;
                };
                total = total.plus(weight, &growth);
                is_assigned |= update.change() == Change::Assign;
            }
        }
        if is_assigned {
            Growth::Assigned(total)
        } else {
            Growth::Linear(total)
        }
    }
}

impl Gain {
    /// The steps that make up a shortfall, as a fraction from 1 up. It is never too many, unless
    /// the gain varies. `shortfalls` has one for each proposition.
    #[inline]
    pub(crate) fn steps(self, subgoal: Proposition, shortfalls: &[f64]) -> f64 {
        let gain = match self {
            Self::Outright => return 1.0,
            Self::Constant(gain) => gain,
            // A gain that has yet to be brought about is guessed to be 1.
            Self::Varying(rate) => Some(-shortfalls[rate as usize])
                .filter(|&gain| gain > 0.0)
                .unwrap_or(1.0),
        };
        let steps = shortfalls[subgoal as usize] / gain;
        if steps > 1.0 {
            steps.min(MAX_REPEATS)
        } else {
            1.0
        }
    }
}
