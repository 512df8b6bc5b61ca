//! What a part of an episode is worth: its utility, and among equal utilities fewer steps.

use std::cmp::Ordering;

/// A reward that is no decimal, such as a third, is rounded down to so many parts of a billionth.
/// It is a power of two, so sums stay exact.
const PARTS: f64 = 1024.0;
/// Floating point may be off by this share of a value.
const NOISE: f64 = 4e-15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Worth {
    /// In billionths, so that sums of decimals are exact and ties are ties.
    pub(crate) utility: f64,
    pub(crate) steps: i32,
}

impl Worth {
    pub(crate) const ZERO: Self = Self {
        utility: 0.0,
        steps: 0,
    };
    /// The worth of what cannot happen.
    pub(crate) const NEVER: Self = Self {
        utility: f64::NEG_INFINITY,
        steps: 0,
    };
    /// The bound where none is known.
    pub(crate) const UNBOUNDED: Self = Self {
        utility: f64::INFINITY,
        steps: 0,
    };

    #[inline]
    pub(crate) fn is_possible(self) -> bool {
        self.utility > f64::NEG_INFINITY
    }

    /// The least that is better.
    pub(crate) fn just_above(self) -> Self {
        Self {
            steps: self.steps - 1,
            ..self
        }
    }

    /// The least that loses no utility, in a play of any length up to `max_steps`. It forgives a
    /// billionth, and all that rounding can take from such a play.
    pub(crate) fn level(self, max_steps: u32) -> Self {
        let noise = if self.utility.is_finite() {
            NOISE * self.utility.abs()
        } else {
            0.0
        };
        let forgiven = 1.0 + f64::from(max_steps) / PARTS + noise;
        Self {
            utility: self.utility - forgiven,
            steps: i32::MAX / 2,
        }
    }

    /// The utility in the user's units.
    pub(crate) fn reward(self) -> f64 {
        self.utility / 1e9
    }

    #[inline]
    pub(crate) fn new(reward: f64, steps: i32) -> Self {
        // Most steps earn nothing, and rounding is a call.
        Self {
            utility: if reward == 0.0 {
                0.0
            } else {
                billionths(reward)
            },
            steps,
        }
    }
}

fn billionths(reward: f64) -> f64 {
    let scaled = reward * 1e9;
    let whole = scaled.round();
    if (scaled - whole).abs() <= 1.0 / PARTS + NOISE * scaled.abs() {
        whole + 0.0
    } else {
        (scaled * PARTS).floor() / PARTS
    }
}

impl std::ops::Add for Worth {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self {
            utility: self.utility + other.utility,
            steps: self.steps + other.steps,
        }
    }
}

impl std::ops::Sub for Worth {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self {
            utility: self.utility - other.utility,
            steps: self.steps - other.steps,
        }
    }
}

impl Eq for Worth {}

impl Ord for Worth {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.utility
            .total_cmp(&other.utility)
            .then(other.steps.cmp(&self.steps))
    }
}

impl PartialOrd for Worth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_that_add_up_to_a_whole_tie_with_it() {
        for scale in [1.0, -1.0, 1e6, 1e12] {
            for parts in [3, 7, 21, 97, 3_000] {
                let part = Worth::new(scale / f64::from(parts), 1);
                let sum = Worth {
                    utility: part.utility * f64::from(parts),
                    steps: parts as i32,
                };
                let whole = Worth::new(scale, 1);
                assert!(
                    sum >= whole.level(parts) && whole >= sum.level(parts),
                    "{scale}/{parts}"
                );
            }
        }
    }

    #[test]
    fn a_hundred_millionth_is_no_tie() {
        assert!(Worth::new(1.0 - 1e-8, 1) < Worth::new(1.0, 1).level(1_000));
    }
}
