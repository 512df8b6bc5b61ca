//! What the quests know of the player. Each score is a PDDL function without arguments.

use indexmap::IndexMap;
use questlab_pddl::Diagnostic;
use std::ops::RangeInclusive;

pub(super) const COUNT: usize = 10;
pub(super) const TRAITS: usize = 5;

/// Five personality traits in 0..1, and five mean behaviours in -1..1. Each starts in the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores(pub(super) [f64; COUNT]);

impl Default for Scores {
    fn default() -> Self {
        Self(std::array::from_fn(|score| if score < TRAITS { 0.5 } else { 0.0 }))
    }
}

pub(super) fn range(score: usize) -> RangeInclusive<f64> {
    if score < TRAITS { 0.0..=1.0 } else { -1.0..=1.0 }
}

/// Whether a fluent, such as `(openness)`, is a score.
pub(super) fn is_score(fluent: &str) -> bool {
    Scores::NAMES.contains(&fluent.trim_matches(['(', ')']))
}

impl Scores {
    /// The traits, and then the behaviours in the same order.
    pub const NAMES: [&str; COUNT] = [
        "openness",
        "conscientiousness",
        "extraversion",
        "agreeableness",
        "neuroticism",
        "mean-openness",
        "mean-conscientiousness",
        "mean-extraversion",
        "mean-agreeableness",
        "mean-neuroticism",
    ];

    /// Sets one score by name.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Diagnostic> {
        let Some(score) = Self::NAMES.iter().position(|&known| known == name) else {
            let unknown = Diagnostic::error(format!("there is no score `{name}`"))
                .suggesting(name, Self::NAMES);
            return Err(unknown.with_help(format!("the scores are {}", Self::NAMES.join(", "))));
        };
        if !range(score).contains(&value) {
            return Err(Diagnostic::error(format!(
                "`{name}` lies between {} and 1, and not at {value}",
                range(score).start()
            )));
        }
        self.0[score] = value;
        Ok(())
    }

    /// These scores, with some set by name.
    pub fn with(mut self, values: &IndexMap<String, f64>) -> Result<Self, Diagnostic> {
        values.iter().try_for_each(|(name, &value)| self.set(name, value))?;
        Ok(self)
    }

    /// Every score by name.
    pub fn named(&self) -> IndexMap<String, f64> {
        Self::NAMES.map(String::from).into_iter().zip(self.0).collect()
    }

    pub(super) fn differences(&self, from: &Self) -> IndexMap<String, f64> {
        let changed = (0..COUNT).filter(|&score| self.0[score] != from.0[score]);
        changed.map(|score| (Self::NAMES[score].to_owned(), self.0[score])).collect()
    }
}
