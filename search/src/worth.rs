//! What a part of an episode is worth: its utility, and among equal utilities fewer steps.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Worth {
    /// In whole billionths, so that sums of decimals are exact and ties are ties.
    pub(crate) utility: f64,
    pub(crate) steps: i32,
}

impl Worth {
    pub(crate) fn new(reward: f64, steps: i32) -> Self {
        Self { utility: (reward * 1e9).round() + 0.0, steps }
    }
}

impl std::ops::Add for Worth {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { utility: self.utility + other.utility, steps: self.steps + other.steps }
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
