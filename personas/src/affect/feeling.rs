//! From recent attempts and an outlook to an expectation, and from there to a sensation.

use indexmap::IndexMap;
use questlab_pddl::Diagnostic;
use serde::Serialize;

/// What one attempt feels like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Sensation {
    /// It passed, and expected to fail.
    StrongerReward,
    /// It passed, in doubt.
    UnexpectedReward,
    /// It passed, as it expected.
    ExpectedReward,
    /// It failed, as it expected. This is what frustrates.
    ExpectedPunishment,
    /// It failed, in doubt.
    UnexpectedPunishment,
    /// It failed, and expected to pass.
    StrongerPunishment,
}

/// A score on the Life Orientation Test, from 0 for a pessimist to 24 for an optimist, and how much
/// each of the last five attempts counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outlook {
    score: u8,
    weights: [u8; 5],
}

/// The scores of the last five attempts at one type of challenge, oldest first.
#[derive(Clone, Copy, Debug)]
pub(super) struct History(pub(super) [f64; 5]);

impl Sensation {
    /// All six. Arrays of six are in this order.
    pub const ALL: [Self; 6] = [
        Self::StrongerReward,
        Self::UnexpectedReward,
        Self::ExpectedReward,
        Self::ExpectedPunishment,
        Self::UnexpectedPunishment,
        Self::StrongerPunishment,
    ];
}

impl Default for History {
    fn default() -> Self {
        Self([50.0; 5])
    }
}

impl History {
    pub(super) fn push(&mut self, score: f64) {
        self.0.rotate_left(1);
        self.0[4] = score;
    }
}

impl Outlook {
    /// The paper's weights of the last five attempts, oldest first.
    pub const WEIGHTS: [u8; 5] = [5, 10, 15, 30, 40];

    /// From a LOT-R score.
    pub fn new(score: u8) -> Result<Self, Diagnostic> {
        (score <= 24)
            .then_some(Self {
                score,
                weights: Self::WEIGHTS,
            })
            .ok_or_else(|| {
                Diagnostic::error(format!(
                    "a LOT-R score lies between 0 and 24, and not at {score}"
                ))
            })
    }

    /// From the ten answers of the LOT-R, each from 0 to 4.
    pub fn from_answers(answers: &[u8]) -> Result<Self, Diagnostic> {
        match *answers {
            [q1, _, q3, q4, _, _, q7, _, q9, q10] if answers.iter().all(|&answer| answer <= 4) => {
                Self::new(q1 + q4 + q10 + 12 - q3 - q7 - q9)
            }
            _ => Err(Diagnostic::error(
                "the LOT-R has ten answers, each from 0 to 4",
            )),
        }
    }

    /// The same with other weights, oldest attempt first. Only their proportions matter.
    pub fn with_weights(self, weights: &[u8]) -> Result<Self, Diagnostic> {
        match weights.try_into() {
            Ok(weights) if weights != [0; 5] => Ok(Self { weights, ..self }),
            _ => Err(Diagnostic::error(
                "the attempts have five weights, and not all are 0",
            )),
        }
    }

    /// The LOT-R score.
    pub fn score(self) -> u8 {
        self.score
    }

    /// The lower and the upper bound of doubt, on a scale of 0 to 100. Both belong to it.
    pub fn bounds(self) -> [f64; 2] {
        [931.0, 1080.0].map(|base| (base - 17.0 * f64::from(self.score)) / 15.0)
    }

    pub(super) fn feel(self, history: History, has_passed: bool) -> Sensation {
        // One division of whole numbers on each side, so an expectation on a bound compares equal.
        let weights = self.weights.map(f64::from);
        let weighted = history
            .0
            .iter()
            .zip(weights)
            .map(|(score, weight)| score * weight);
        let expectation = weighted.sum::<f64>() / weights.iter().sum::<f64>();
        let [lower, upper] = self.bounds();
        let hope = usize::from(expectation >= lower) + usize::from(expectation > upper);
        Sensation::ALL[hope + if has_passed { 0 } else { 3 }]
    }
}

/// For each type of challenge, the chance in percent of passing one attempt.
pub type Skills = IndexMap<String, f64>;
