//! What PDDL's arithmetic means.
//!
//! Authors write decimals and expect 0.1 + 0.2 to equal 0.3, so comparisons forgive rounding
//! error. NaN stands for an undefined value and satisfies no comparison.

const TOLERANCE: f64 = 1e-9;

/// Removes binary rounding noise from a sum of decimals, and the sign from zero, so that equal
/// values have equal bits.
pub fn tidy(value: f64) -> f64 {
    let decimal = (value * 1e9).round() / 1e9;
    let is_noise = (decimal - value).abs() <= 1e-12 + 1e-15 * value.abs();
    (if is_noise && value.fract() != 0.0 { decimal } else { value }) + 0.0
}

/// How two numbers are compared. Those within 1e-9 are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparator {
    /// `<`
    Less,
    /// `<=`
    AtMost,
    /// `=`
    Equal,
    /// The negation of `=`.
    Unequal,
    /// `>=`
    AtLeast,
    /// `>`
    Greater,
}

impl Comparator {
    pub(crate) const WRITTEN: [Self; 5] =
        [Self::Less, Self::AtMost, Self::Equal, Self::AtLeast, Self::Greater];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Less => "<",
            Self::AtMost => "<=",
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::AtLeast => ">=",
            Self::Greater => ">",
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    pub(crate) fn holds(self, left: f64, right: f64) -> bool {
        let difference = left - right;
        match self {
            Self::Less => difference < -TOLERANCE,
            Self::AtMost => difference <= TOLERANCE,
            Self::Equal => difference.abs() <= TOLERANCE,
            Self::Unequal => difference.abs() > TOLERANCE,
            Self::AtLeast => difference >= -TOLERANCE,
            Self::Greater => difference > TOLERANCE,
        }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arithmetic {
    /// `+`, or `increase`.
    Add,
    /// `-`, or `decrease`.
    Subtract,
    /// `*`, or `scale-up`.
    Multiply,
    /// `/`, or `scale-down`.
    Divide,
    /// `^`.
    Power,
}

impl Arithmetic {
    pub(crate) const ALL: [Self; 5] =
        [Self::Add, Self::Subtract, Self::Multiply, Self::Divide, Self::Power];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::Power => "^",
        }
    }

    /// Division by zero and overflow are undefined.
    pub(crate) fn apply(self, left: f64, right: f64) -> f64 {
        let result = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            // Any number to the power 0 is 1, but an undefined value is no number.
            Self::Power if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Power => libm::pow(left, right),
        };
        if result.is_finite() { tidy(result) } else { f64::NAN }
    }
}

/// How an effect changes a fluent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// The operand is the new value.
    Assign,
    /// The new value is the old one, combined with the operand.
    By(Arithmetic),
}

impl Change {
    pub(crate) const ALL: [Self; 5] = [
        Self::Assign,
        Self::By(Arithmetic::Add),
        Self::By(Arithmetic::Subtract),
        Self::By(Arithmetic::Multiply),
        Self::By(Arithmetic::Divide),
    ];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Assign => "assign",
            Self::By(Arithmetic::Add) => "increase",
            Self::By(Arithmetic::Subtract) => "decrease",
            Self::By(Arithmetic::Multiply) => "scale-up",
            Self::By(Arithmetic::Divide) => "scale-down",
            // No reader accepts it.
            Self::By(Arithmetic::Power) => "^",
        }
    }

    pub(crate) fn apply(self, old: f64, operand: f64) -> f64 {
        match self {
            Self::Assign => tidy(operand),
            Self::By(arithmetic) => arithmetic.apply(old, operand),
        }
    }

    /// 1 for an increase and -1 for a decrease.
    pub(crate) fn sign(self) -> Option<f64> {
        match self {
            Self::By(Arithmetic::Add) => Some(1.0),
            Self::By(Arithmetic::Subtract) => Some(-1.0),
            _ => None,
        }
    }

    /// Whether two changes to one fluent in one step give the same value in either order.
    pub(crate) fn commute(first: (Self, f64), second: (Self, f64)) -> bool {
        match (first.0, second.0) {
            (Self::Assign, Self::Assign) => first.1 == second.1,
            (Self::Assign, _) | (_, Self::Assign) => false,
            (first, second) => first.sign().is_some() == second.sign().is_some(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimal_sums_are_exact_and_zero_has_no_sign() {
        assert_eq!(Arithmetic::Add.apply(0.1, 0.2), 0.3);
        assert_eq!(Arithmetic::Multiply.apply(-1.0, 0.0).to_bits(), 0);
        assert_eq!(tidy(1.0 / 3.0), 1.0 / 3.0);
        assert_eq!(tidy(9_007_199_254_740_991.0), 9_007_199_254_740_991.0);
    }

    #[test]
    fn an_undefined_value_satisfies_neither_a_comparison_nor_its_opposite() {
        let undefined = Arithmetic::Divide.apply(1.0, 0.0);
        for comparator in Comparator::WRITTEN {
            assert!(!comparator.holds(undefined, 1.0));
            assert!(!comparator.opposite().holds(undefined, 1.0));
        }
    }
}
