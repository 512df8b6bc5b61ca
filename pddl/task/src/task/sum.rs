//! Linear expressions in one form, so that they can be added and compared.

use super::{Comparison, Expression, FluentId, StateRef, Update};
use questlab_pddl::lifted::{Arithmetic, Change, sum};

/// A constant plus a weighted sum of fluents.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    /// By ascending fluent, with no weight of 0.
    terms: Vec<(FluentId, f64)>,
    constant: f64,
}

impl Sum {
    pub(super) fn number(constant: f64) -> Self {
        Self {
            terms: Vec::new(),
            constant,
        }
    }

    pub(super) fn fluent(fluent: FluentId) -> Self {
        Self {
            terms: vec![(fluent, 1.0)],
            constant: 0.0,
        }
    }

    /// Each fluent with its weight, lowest id first.
    pub fn terms(&self) -> &[(FluentId, f64)] {
        &self.terms
    }

    /// The constant.
    pub fn constant(&self) -> f64 {
        self.constant
    }

    /// The weight of a fluent, which is 0 if it has no part.
    pub fn weight(&self, fluent: FluentId) -> f64 {
        self.terms
            .binary_search_by_key(&fluent, |term| term.0)
            .map_or(0.0, |at| self.terms[at].1)
    }

    /// Its value in a state, or NaN if a fluent has none.
    #[inline]
    pub fn value(&self, state: StateRef<'_>) -> f64 {
        let add = |sum, &(fluent, weight): &(FluentId, f64)| sum + weight * state.raw_value(fluent);
        self.terms.iter().fold(self.constant, add)
    }

    /// The most that rounding can have added to its value in a state.
    pub fn rounding(&self, state: StateRef<'_>) -> f64 {
        let sizes = self
            .terms
            .iter()
            .map(|&(fluent, weight)| (weight * state.raw_value(fluent)).abs());
        1e-14 * (self.constant.abs() + sizes.sum::<f64>())
    }

    /// This plus `factor` times `other`.
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        // What is left when decimals cancel is rounding noise.
        let add = |a: f64, b: f64| {
            if (a + b).abs() <= 1e-14 * a.abs() {
                0.0
            } else {
                sum(a, b)
            }
        };
        for &(fluent, weight) in &other.terms {
            match self.terms.binary_search_by_key(&fluent, |term| term.0) {
                Ok(at) => self.terms[at].1 = add(self.terms[at].1, factor * weight),
                Err(at) => self.terms.insert(at, (fluent, factor * weight)),
            }
        }
        self.terms.retain(|term| term.1 != 0.0);
        self.constant = add(self.constant, factor * other.constant);
        self
    }

    /// This times a number.
    pub fn times(&self, factor: f64) -> Self {
        Self::default().plus(factor, self)
    }

    fn combined(self, arithmetic: Arithmetic, right: &Self) -> Option<Self> {
        let sum = match arithmetic {
            Arithmetic::Add => self.plus(1.0, right),
            Arithmetic::Subtract => self.plus(-1.0, right),
            Arithmetic::Multiply if self.terms.is_empty() => right.times(self.constant),
            Arithmetic::Multiply if right.terms.is_empty() => self.times(right.constant),
            Arithmetic::Divide if right.terms.is_empty() => self.times(1.0 / right.constant),
            _ => return None,
        };
        (sum.constant.is_finite() && sum.terms.iter().all(|term| term.1.is_finite())).then_some(sum)
    }
}

impl Expression {
    /// The same value as a sum, if it is linear.
    pub fn as_sum(&self) -> Option<Sum> {
        match self {
            Self::Number(value) => value.is_finite().then(|| Sum::number(*value)),
            Self::Fluent(fluent) => Some(Sum::fluent(*fluent)),
            Self::Binary(arithmetic, sides) => sides[0]
                .as_sum()?
                .combined(*arithmetic, &sides[1].as_sum()?),
        }
    }
}

impl Comparison {
    /// The left side less the right, if that is linear.
    pub fn difference(&self) -> Option<Sum> {
        self.sides[0]
            .as_sum()?
            .combined(Arithmetic::Subtract, &self.sides[1].as_sum()?)
    }
}

impl Update {
    /// The new value less the old, if that is linear.
    pub fn growth(&self) -> Option<Sum> {
        let old = Sum::fluent(self.fluent);
        let operand = self.operand.as_sum()?;
        let new = match self.change {
            Change::Assign => operand,
            Change::By(arithmetic) => old.clone().combined(arithmetic, &operand)?,
        };
        Some(new.plus(-1.0, &old))
    }
}
