//! Counts of the steps on which personas agree.

use questlab_search::guided::Review;

/// Steps agreed on, out of steps compared.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
pub struct Ratio {
    /// The steps at which the two personas agree.
    pub agreed: u64,
    /// The steps of the reference trace.
    pub total: u64,
}

impl Ratio {
    /// The share agreed on, if any step was compared.
    pub fn value(self) -> Option<f64> {
        (self.total > 0).then(|| self.agreed as f64 / self.total as f64)
    }
}

impl std::iter::Sum for Ratio {
    fn sum<I: Iterator<Item = Self>>(ratios: I) -> Self {
        ratios.fold(Self::default(), |sum, ratio| Self {
            agreed: sum.agreed + ratio.agreed,
            total: sum.total + ratio.total,
        })
    }
}

/// Steps agreed on, with the range that proofs leave for their share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// By the best plays that are known.
    pub ratio: Ratio,
    /// If every doubt went against agreement.
    pub lower: Ratio,
    /// If every doubt went for it.
    pub upper: Ratio,
    /// The steps in doubt.
    pub unproved: u64,
}

impl Tally {
    /// Of one step.
    pub(crate) fn step(agrees: bool, is_proved: bool) -> Self {
        let one = |agrees: bool| Ratio {
            agreed: agrees.into(),
            total: 1,
        };
        Self {
            ratio: one(agrees),
            lower: one(agrees && is_proved),
            upper: one(agrees || !is_proved),
            unproved: (!is_proved).into(),
        }
    }

    pub(crate) fn of_review(review: &Review) -> Self {
        review
            .agrees
            .iter()
            .zip(&review.is_proved)
            .map(|(&agrees, &is_proved)| Self::step(agrees, is_proved))
            .sum()
    }

    /// For a trace that may not be the persona's real play, which can be any of up to `max_steps`.
    pub(crate) fn of_unproved_trace(self, max_steps: u32) -> Self {
        let total = max_steps.into();
        Self {
            ratio: self.ratio,
            lower: Ratio { agreed: 0, total },
            upper: Ratio {
                agreed: total,
                total,
            },
            unproved: self.ratio.total,
        }
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, tally| Self {
            ratio: [sum.ratio, tally.ratio].into_iter().sum(),
            lower: [sum.lower, tally.lower].into_iter().sum(),
            upper: [sum.upper, tally.upper].into_iter().sum(),
            unproved: sum.unproved + tally.unproved,
        })
    }
}
