//! The Big Five from ten answers (Rammstedt and John 2007), asked outright or through scenes.

mod orders;
mod scenes;

pub use orders::{GoalOrder, Proposal, propose_orders};
pub use scenes::{Scene, Scenes};

use questlab_pddl::Diagnostic;

/// The five traits. Every array of five in this crate is in this order.
pub const TRAITS: [&str; 5] = [
    "openness",
    "conscientiousness",
    "extraversion",
    "agreeableness",
    "neuroticism",
];

/// For each trait, the question that is scored as given and the one that is reversed.
const QUESTIONS: [(usize, usize); 5] = [(10, 5), (8, 3), (6, 1), (2, 7), (9, 4)];

/// Answers to the ten questions of the BFI-10, each from 1 to 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answers([u8; 10]);

/// How far two sets of answers by the same people lie apart, as root mean square errors.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Discrepancy {
    /// On the scale of the answers, 1 to 5.
    pub questions: [f64; 10],
    /// On the scale of the traits, 0 to 1.
    pub traits: [f64; 5],
    /// The share of people whose answers all match.
    pub identical: f64,
}

impl Answers {
    /// The answers, from question 1 on.
    pub fn new(answers: &[u8]) -> Result<Self, Diagnostic> {
        let ten = answers.try_into().map_err(|_| {
            Diagnostic::error(format!("expected 10 answers, found {}", answers.len()))
        })?;
        match answers.iter().position(|answer| !(1..=5).contains(answer)) {
            Some(at) => Err(Diagnostic::error(format!(
                "answer {} is {}, and must be 1 to 5",
                at + 1,
                answers[at]
            ))),
            None => Ok(Self(ten)),
        }
    }

    /// Each trait in 0..1.
    pub fn traits(&self) -> [f64; 5] {
        QUESTIONS.map(|(direct, reversed)| {
            (f64::from(self.0[direct - 1] + 6 - self.0[reversed - 1]) / 2.0 - 1.0) / 4.0
        })
    }
}

impl Discrepancy {
    /// Compares each person's two sets of answers. `None` if there is nobody.
    pub fn between(pairs: &[[Answers; 2]]) -> Option<Self> {
        let mean = |of: &dyn Fn(&[Answers; 2]) -> f64| {
            pairs.iter().map(of).sum::<f64>() / pairs.len() as f64
        };
        let rmse = |value: &dyn Fn(&Answers) -> f64| {
            mean(&|[a, b]| (value(a) - value(b)) * (value(a) - value(b))).sqrt()
        };
        (!pairs.is_empty()).then(|| Self {
            questions: std::array::from_fn(|question| rmse(&|answers| answers.0[question].into())),
            traits: std::array::from_fn(|at| rmse(&|answers| answers.traits()[at])),
            identical: mean(&|[a, b]| f64::from(a == b)),
        })
    }
}
