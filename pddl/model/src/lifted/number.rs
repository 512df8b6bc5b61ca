//! What PDDL's arithmetic means.
//!
//! Authors write decimals and expect 0.1 + 0.2 to equal 0.3. So each result is taken back to the
//! decimal or the simple fraction that it stands for, and errors do not add up. All of that is
//! relative to the size of the numbers: nothing is 0 for being small. NaN stands for an undefined
//! value and satisfies no comparison.

/// The most that one operation on rounded operands is off by, as a share of their size.
const ROUNDING: f64 = 8.0 * f64::EPSILON;
/// Numbers that differ by no more than this share are equal.
const TOLERANCE: f64 = 5e-15;

/// All that a float holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];

/// Removes binary rounding noise from a long sum of decimals, such as a utility, and the sign from
/// zero, so that equal values have equal bits.
pub fn tidy(value: f64) -> f64 {
    let decimal = (value * 1e9).round() / 1e9;
    let is_noise = (decimal - value).abs() <= 1e-12 + 1e-15 * value.abs();
    (if is_noise && value.fract() != 0.0 {
        decimal
    } else {
        value
    }) + 0.0
}

/// Whether there is no fraction to round.
#[inline]
fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value || value.abs() >= 1e18 || value.is_nan()
}

/// `value` as a whole number of `1 / unit`, to the nearest.
#[inline]
fn units(value: f64, unit: f64) -> f64 {
    (value * unit + 0.5_f64.copysign(value)) as i64 as f64
}

/// The power of ten that gives numbers up to `size` at most 14 digits before the point.
#[inline]
fn decimal_unit(size: f64) -> f64 {
    let binary_digits = (size.to_bits() >> 52) as i32 - 1022;
    // 1233 / 4096 is just under the logarithm of 2.
    let decimal_digits = ((binary_digits * 1233) >> 12) + 1;
    POWERS_OF_TEN[(14 - decimal_digits).clamp(0, 22) as usize]
}

/// The first convergent of the continued fraction that lies within `error`, if its denominator is
/// too small for that to be chance.
fn simple_fraction(value: f64, error: f64) -> Option<f64> {
    let mut last = (1.0, 0.0);
    let mut before = (0.0, 1.0);
    let mut rest = value.abs();
    loop {
        let whole = rest.floor();
        let numerator = whole * last.0 + before.0;
        let denominator = whole * last.1 + before.1;
        if denominator * denominator * error > 1e-3 || denominator > 1e7 {
            return None;
        } else if (numerator / denominator - value.abs()).abs() <= error {
            return Some((numerator / denominator).copysign(value));
        }
        (last, before) = ((numerator, denominator), last);
        rest = 1.0 / (rest - whole);
    }
}

/// The sum, as near as a float can be if the operands stand for decimals or simple fractions.
#[inline]
pub fn sum(left: f64, right: f64) -> f64 {
    let raw = left + right;
    (if is_whole(raw) {
        raw
    } else {
        fractional_sum(left, right)
    }) + 0.0
}

fn fractional_sum(left: f64, right: f64) -> f64 {
    let size = left.abs().max(right.abs());
    let unit = decimal_unit(size);
    let [left_units, right_units] = [left, right].map(|operand| units(operand, unit));
    if left_units / unit == left && right_units / unit == right {
        return (left_units + right_units) / unit;
    }
    simple_fraction(left + right, ROUNDING * size).unwrap_or(left + right)
}

/// The short decimal or the simple fraction that a product or a quotient stands for.
fn rounded(raw: f64) -> f64 {
    if is_whole(raw) {
        return raw + 0.0;
    }
    let error = ROUNDING * raw.abs();
    // With two digits fewer, few other numbers come near one by chance.
    let unit = decimal_unit(100.0 * raw.abs());
    let decimal = units(raw, unit) / unit;
    if (decimal - raw).abs() <= error {
        decimal
    } else {
        simple_fraction(raw, error).unwrap_or(raw)
    }
}

/// How two numbers are compared. Fractions that agree to 14 digits are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(crate) const WRITTEN: [Self; 5] = [
        Self::Less,
        Self::AtMost,
        Self::Equal,
        Self::AtLeast,
        Self::Greater,
    ];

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

    /// The one that holds just when this does not.
    pub fn opposite(self) -> Self {
        match self {
            Self::Less => Self::AtLeast,
            Self::AtMost => Self::Greater,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Less,
            Self::Greater => Self::AtMost,
        }
    }

    /// Whether it holds of two values, apart from rounding.
    pub fn holds(self, left: f64, right: f64) -> bool {
        let difference = left - right;
        let is_rounding =
            difference.abs() <= TOLERANCE * left.abs() && !(is_whole(left) && is_whole(right));
        let difference = if is_rounding { 0.0 } else { difference };
        match self {
            Self::Less => difference < 0.0,
            Self::AtMost => difference <= 0.0,
            Self::Equal => difference == 0.0,
            Self::Unequal => difference.abs() > 0.0,
            Self::AtLeast => difference >= 0.0,
            Self::Greater => difference > 0.0,
        }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub(crate) const ALL: [Self; 5] = [
        Self::Add,
        Self::Subtract,
        Self::Multiply,
        Self::Divide,
        Self::Power,
    ];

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
    pub fn apply(self, left: f64, right: f64) -> f64 {
        let result = match self {
            Self::Add => sum(left, right),
            Self::Subtract => sum(left, -right),
            Self::Multiply => rounded(left * right),
            Self::Divide => rounded(left / right),
            // Any number to the power 0 is 1, but an undefined value is no number.
            Self::Power if left.is_nan() || right.is_nan() => f64::NAN,
            Self::Power => rounded(libm::pow(left, right)),
        };
        if result.is_finite() { result } else { f64::NAN }
    }
}

/// How an effect changes a fluent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// The result, or NaN if that is undefined.
    pub fn apply(self, old: f64, operand: f64) -> f64 {
        match self {
            Self::Assign => operand + 0.0,
            Self::By(arithmetic) => arithmetic.apply(old, operand),
        }
    }

    /// 1 for an increase and -1 for a decrease.
    pub fn sign(self) -> Option<f64> {
        match self {
            Self::By(Arithmetic::Add) => Some(1.0),
            Self::By(Arithmetic::Subtract) => Some(-1.0),
            _ => None,
        }
    }

    /// Whether two changes to one fluent in one step give the same value in either order.
    pub fn commute(first: (Self, f64), second: (Self, f64)) -> bool {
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

    /// Whole numerators are the slow twin.
    #[test]
    fn sums_of_fractions_do_not_drift_at_any_size() {
        for (start, denominator) in [
            (0.0, 3.0),
            (1.0, 997.0),
            (1e7, 10.0),
            (1e7, 1e5),
            (1e11, 100.0),
            (5e4, 7.0),
            (0.0, 1e13),
        ] {
            let mut value = start;
            let mut count = 0.0;
            for step in [1.0; 3_000].into_iter().chain([-1.0; 3_000]) {
                value = sum(value, step / denominator);
                count += step;
                assert_eq!(
                    value,
                    (start * denominator + count) / denominator,
                    "{start} {denominator}"
                );
            }
        }
    }

    #[test]
    fn no_number_is_0_for_being_small_and_whole_numbers_differ_by_1() {
        let tiny = (0..200).fold(1.0, |value, _| Arithmetic::Divide.apply(value, 2.0));
        assert!(Comparator::Greater.holds(tiny, 0.0) && Comparator::Less.holds(tiny, 2.0 * tiny));
        let one = (0..200).fold(tiny, |value, _| Arithmetic::Multiply.apply(value, 2.0));
        assert!(Comparator::Equal.holds(one, 1.0));
        assert!(Comparator::Less.holds(4e15, 4e15 + 1.0));
        assert_eq!(Arithmetic::Subtract.apply(10_000_000.3, 10_000_000.2), 0.1);
        assert_eq!(Arithmetic::Multiply.apply(1.1, 1.1), 1.21);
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
