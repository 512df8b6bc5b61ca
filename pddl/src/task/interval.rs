//! Arithmetic on ranges of numbers. A result holds every value that the operation can give.

use crate::number::Arithmetic;

/// The numbers from `low` to `high`, either of which may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl Interval {
    pub(crate) const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };
    /// The range of what is never defined.
    pub(crate) const EMPTY: Self = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };

    pub(crate) fn point(value: f64) -> Self {
        if value.is_nan() { Self::EMPTY } else { Self { low: value, high: value } }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn combined(self, arithmetic: Arithmetic, right: Self) -> Self {
        match arithmetic {
            _ if self.is_empty() || right.is_empty() => Self::EMPTY,
            Arithmetic::Add => Self { low: self.low + right.low, high: self.high + right.high },
            Arithmetic::Subtract => {
                Self { low: self.low - right.high, high: self.high - right.low }
            }
            Arithmetic::Multiply => {
                self.corners(right, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
            }
            Arithmetic::Divide if right.low > 0.0 || right.high < 0.0 => self.combined(
                Arithmetic::Multiply,
                Self { low: 1.0 / right.high, high: 1.0 / right.low },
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
        let widen = |range: Self, &value: &f64| Self {
            low: range.low.min(value),
            high: range.high.max(value),
        };
        values.as_flattened().iter().fold(Self::EMPTY, widen)
    }
}
