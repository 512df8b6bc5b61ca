//! What a part of an episode is worth: its utility, and among equal utilities fewer steps.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Worth {
    /// In whole billionths, so that sums of decimals are exact and ties are ties.
    pub(crate) utility: f64,
    pub(crate) steps: i32,
}

impl Worth {
    pub(crate) const ZERO: Self = Self { utility: 0.0, steps: 0 };
    /// The worth of what cannot happen.
    pub(crate) const NEVER: Self = Self { utility: f64::NEG_INFINITY, steps: 0 };
    /// The bound where none is known.
    pub(crate) const UNBOUNDED: Self = Self { utility: f64::INFINITY, steps: 0 };

    #[inline]
    pub(crate) fn is_possible(self) -> bool {
        self.utility > f64::NEG_INFINITY
    }

    /// The least that is better.
    pub(crate) fn just_above(self) -> Self {
        Self { steps: self.steps - 1, ..self }
    }

    /// The least that loses no utility, however many steps it takes. It forgives a billionth,
    /// since rewards that are rounded in other groupings may differ by that.
    pub(crate) fn level(self) -> Self {
        Self { utility: self.utility - 1.0, steps: i32::MAX / 2 }
    }

    /// The utility in the user's units.
    pub(crate) fn reward(self) -> f64 {
        self.utility / 1e9
    }

    #[inline]
    pub(crate) fn new(reward: f64, steps: i32) -> Self {
        // Most steps earn nothing, and rounding is a call.
        Self { utility: if reward == 0.0 { 0.0 } else { (reward * 1e9).round() + 0.0 }, steps }
    }
}

impl std::ops::Add for Worth {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { utility: self.utility + other.utility, steps: self.steps + other.steps }
    }
}

impl std::ops::Sub for Worth {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { utility: self.utility - other.utility, steps: self.steps - other.steps }
    }
}

impl Eq for Worth {}

impl Ord for Worth {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.utility.total_cmp(&other.utility).then(other.steps.cmp(&self.steps))
    }
}

impl PartialOrd for Worth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
