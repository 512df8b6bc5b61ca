//! What the quests know of the player. Each score is a PDDL function without arguments.

use indexmap::IndexMap;
use questlab_pddl::Diagnostic;
use std::ops::RangeInclusive;

pub(crate) const COUNT: usize = 15;
pub(crate) const TRAITS: usize = 5;

/// A set of scores, one bit each.
pub(crate) type ScoreSet = u16;

pub(crate) const TRAIT_SET: ScoreSet = (1 << TRAITS) - 1;

/// Five personality traits in 0..1, and five behaviours in -1..1, both as their means and in the
/// current window. Each starts in the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores(pub(crate) [f64; COUNT]);

impl Default for Scores {
    fn default() -> Self {
        Self(std::array::from_fn(
            |score| if score < TRAITS { 0.5 } else { 0.0 },
        ))
    }
}

pub(crate) fn range(score: usize) -> RangeInclusive<f64> {
    if score < TRAITS {
        0.0..=1.0
    } else {
        -1.0..=1.0
    }
}

pub(crate) fn members(set: ScoreSet) -> impl Iterator<Item = usize> + Clone {
    (0..COUNT).filter(move |score| set >> score & 1 == 1)
}

pub(crate) fn all_names() -> [&'static str; COUNT] {
    let first = Scores::NAMES.len();
    std::array::from_fn(|score| match score.checked_sub(first) {
        None => Scores::NAMES[score],
        Some(axis) => Scores::CURRENT_NAMES[axis],
    })
}

/// Whether a fluent, such as `(openness)`, is a score.
pub(crate) fn is_score(fluent: &str) -> bool {
    all_names().contains(&fluent.trim_matches(['(', ')']))
}

impl Scores {
    /// The traits, and then the mean behaviours in the same order.
    pub const NAMES: [&str; 10] = [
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

    /// The behaviours in the current window.
    pub const CURRENT_NAMES: [&str; 5] = [
        "current-openness",
        "current-conscientiousness",
        "current-extraversion",
        "current-agreeableness",
        "current-neuroticism",
    ];

    /// Sets one score by name.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), Diagnostic> {
        let Some(score) = all_names().iter().position(|&known| known == name) else {
            let unknown = Diagnostic::error(format!("there is no score `{name}`"))
                .suggesting(name, all_names());
            return Err(unknown.with_help(format!("the scores are {}", all_names().join(", "))));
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
        values
            .iter()
            .try_for_each(|(name, &value)| self.set(name, value))?;
        Ok(self)
    }

    /// Every score by name.
    pub fn named(&self) -> IndexMap<String, f64> {
        all_names()
            .map(String::from)
            .into_iter()
            .zip(self.0)
            .collect()
    }

    pub(crate) fn differences(&self, from: &Self) -> IndexMap<String, f64> {
        let changed = (0..COUNT).filter(|&score| self.0[score] != from.0[score]);
        changed
            .map(|score| (all_names()[score].to_owned(), self.0[score]))
            .collect()
    }
}
