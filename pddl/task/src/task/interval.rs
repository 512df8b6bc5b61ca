//! Arithmetic on ranges of numbers. A result holds every value that the operation can give.

use questlab_pddl::lifted::{Arithmetic, Comparator, sum};

/// More than any rounding error in a range.
const SLACK: f64 = 1e-6;

/// The numbers from `low` to `high`, either of which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The least.
    pub low: f64,
    /// The greatest.
    pub high: f64,
}

impl Interval {
    pub(crate) const ALL: Self = Self {
        low: f64::NEG_INFINITY,
        high: f64::INFINITY,
    };
    /// The range of what is never defined.
    pub const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
    };

    /// Just this value, or none if it is NaN.
    pub fn point(value: f64) -> Self {
        if value.is_nan() {
            Self::EMPTY
        } else {
            Self {
                low: value,
                high: value,
            }
        }
    }

    /// Whether it holds no number.
    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    /// Whether some number in it may compare so with 0.
    pub fn allows(self, comparator: Comparator) -> bool {
        match comparator {
            _ if self.is_empty() => false,
            Comparator::Less => self.low < 0.0,
            Comparator::AtMost => self.low <= SLACK,
            Comparator::Equal => self.low <= SLACK && self.high >= -SLACK,
            Comparator::Unequal => self.low < 0.0 || self.high > 0.0,
            Comparator::AtLeast => self.high >= -SLACK,
            Comparator::Greater => self.high > 0.0,
        }
    }

    /// The least that also holds this value, unless that is NaN.
    pub fn including(self, value: f64) -> Self {
        Self {
            low: self.low.min(value),
            high: self.high.max(value),
        }
    }

    /// The range of an operation on a number from each.
    pub fn combined(self, arithmetic: Arithmetic, right: Self) -> Self {
        match arithmetic {
            _ if self.is_empty() || right.is_empty() => Self::EMPTY,
            Arithmetic::Add => Self {
                low: sum(self.low, right.low),
                high: sum(self.high, right.high),
            },
            Arithmetic::Subtract => Self {
                low: sum(self.low, -right.high),
                high: sum(self.high, -right.low),
            },
            Arithmetic::Multiply => {
                self.corners(right, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
            }
            Arithmetic::Divide if right.low > 0.0 || right.high < 0.0 => self.combined(
                Arithmetic::Multiply,
                Self {
                    low: 1.0 / right.high,
                    high: 1.0 / right.low,
                },
            ),
            Arithmetic::Power if self.low > 0.0 || self.low == 0.0 && right.low > 0.0 => {
                self.corners(right, libm::pow)
            }
            Arithmetic::Divide | Arithmetic::Power => Self::ALL,
        }
    }

    /// The range of an operation that is monotone in each operand.
    fn corners(self, right: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        let values =
            [self.low, self.high].map(|a| [right.low, right.high].map(|b| operation(a, b)));
        values
            .as_flattened()
            .iter()
            .copied()
            .fold(Self::EMPTY, Self::including)
    }
}
