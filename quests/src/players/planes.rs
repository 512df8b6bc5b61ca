//! Linear conditions over the scores, as planes that cut the box of all players.

use crate::Scores;
use crate::library::world::Grounding;
use crate::scores::{COUNT, ScoreSet, all_names, members, range};
use questlab_pddl::lifted::Comparator;
use questlab_pddl::tidy;
use questlab_task::Comparison;

/// As in PDDL's comparisons.
const TOLERANCE: f64 = 1e-9;

/// The condition that a weighted sum of the scores, plus a constant, compares so with 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Plane {
    pub(crate) weights: [f64; COUNT],
    pub(crate) constant: f64,
    pub(crate) comparator: Comparator,
}

impl Plane {
    /// `None` unless the comparison is linear, and reads nothing but scores.
    pub(crate) fn of(comparison: &Comparison, grounding: &Grounding) -> Option<Self> {
        let sum = comparison.difference()?;
        let mut weights = [0.0; COUNT];
        for &(fluent, weight) in sum.terms() {
            weights[grounding
                .scores
                .iter()
                .position(|&score| score == Some(fluent))?] = weight;
        }
        Some(Self {
            weights,
            constant: sum.constant(),
            comparator: comparison.comparator(),
        })
    }

    /// The condition that a score has this value.
    pub(crate) fn at(score: usize, value: f64) -> Self {
        let weights = std::array::from_fn(|other| f64::from(other == score));
        Self {
            weights,
            constant: -value,
            comparator: Comparator::Equal,
        }
    }

    pub(crate) fn scores(&self) -> ScoreSet {
        (0..COUNT)
            .filter(|&score| self.weights[score] != 0.0)
            .map(|score| 1 << score)
            .sum()
    }

    pub(crate) fn holds(&self, scores: &Scores) -> bool {
        let terms = self
            .weights
            .iter()
            .zip(scores.0)
            .map(|(weight, value)| weight * value);
        let value = terms.sum::<f64>() + self.constant;
        match self.comparator {
            Comparator::Less => value < -TOLERANCE,
            Comparator::AtMost => value <= TOLERANCE,
            Comparator::AtLeast => value >= -TOLERANCE,
            Comparator::Greater => value > TOLERANCE,
            Comparator::Unequal => value.abs() > TOLERANCE,
            _ => value.abs() <= TOLERANCE,
        }
    }

    /// The convex parts into which it divides the players. In each it is always true or always false.
    pub(crate) fn sides(&self) -> impl Iterator<Item = Self> {
        use Comparator::{AtLeast, AtMost, Equal, Greater, Less};
        let sides: &[_] = match self.comparator {
            Less | AtLeast => &[Less, AtLeast],
            AtMost | Greater => &[AtMost, Greater],
            _ => &[Less, Equal, Greater],
        };
        sides.iter().map(|&comparator| Self {
            comparator,
            ..*self
        })
    }

    /// Whether it passes through the box of all players.
    pub(crate) fn meets_players(&self) -> bool {
        let mut least = self.constant;
        let mut most = self.constant;
        for score in members(self.scores()) {
            let (low, high) = range(score).into_inner();
            let ends = [low, high].map(|end| self.weights[score] * end);
            least += ends[0].min(ends[1]);
            most += ends[0].max(ends[1]);
        }
        self.scores() != 0 && least <= TOLERANCE && most >= -TOLERANCE
    }

    pub(crate) fn heaviest_weight(&self) -> f64 {
        self.weights
            .iter()
            .fold(0.0, |most, weight| weight.abs().max(most))
    }

    /// With the scores of `fixed` as numbers.
    pub(crate) fn given(mut self, fixed: ScoreSet, scores: &Scores) -> Self {
        for score in members(fixed) {
            self.constant += std::mem::take(&mut self.weights[score]) * scores.0[score];
        }
        self
    }

    /// Where the two planes cross, in terms of the scores other than `score`, which both read.
    pub(crate) fn crossing(&self, other: &Self, score: usize) -> Self {
        let blend =
            |own: f64, others: f64| tidy(own / self.weights[score] - others / other.weights[score]);
        Self {
            weights: std::array::from_fn(|at| blend(self.weights[at], other.weights[at])),
            constant: blend(self.constant, other.constant),
            comparator: Comparator::Equal,
        }
    }

    /// In words, such as `openness < 0.3`, for the side that a player is on.
    pub(crate) fn side_text(&self, scores: &Scores) -> String {
        let first = members(self.scores())
            .next()
            .map_or(1.0, |score| self.weights[score]);
        let mut text = String::new();
        for score in members(self.scores()) {
            let weight = tidy(self.weights[score] / first);
            if !text.is_empty() {
                text += if weight < 0.0 { " − " } else { " + " };
            }
            if weight.abs() != 1.0 {
                text += &format!("{} × ", rounded(weight.abs()));
            }
            text += all_names()[score];
        }
        let side = self
            .sides()
            .find(|side| side.holds(scores))
            .unwrap_or(*self);
        let symbol = match (side.comparator, first > 0.0) {
            (Comparator::Less, true) | (Comparator::Greater, false) => "<",
            (Comparator::AtMost, true) | (Comparator::AtLeast, false) => "≤",
            (Comparator::AtLeast, true) | (Comparator::AtMost, false) => "≥",
            (Comparator::Greater, true) | (Comparator::Less, false) => ">",
            _ => "=",
        };
        format!("{text} {symbol} {}", rounded(-self.constant / first))
    }
}

fn rounded(value: f64) -> f64 {
    tidy((value * 1e4).round() / 1e4)
}
