//! The sensations and the skills in a real player's log.

use super::feeling::{History, Skills};
use super::{Outlook, Sensation};
use indexmap::IndexMap;

/// How a player fared at one challenge.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// The name of the challenge.
    pub challenge: String,
    /// The type of the challenge.
    pub kind: String,
    /// The failed attempts.
    pub failures: u32,
    /// Whether the player stopped after them.
    pub gave_up: bool,
    /// Whether the last of them sent the player back to an earlier challenge, to meet this one again later.
    pub sent_back: bool,
    /// Each attempt's graded score, from 0 to 100. Without one, a failure is 0 and a pass 100.
    pub scores: Vec<f64>,
}

impl Record {
    /// Whether the failures were followed by a pass.
    pub fn has_passed(&self) -> bool {
        !self.gave_up && !self.sent_back
    }
}

/// For each record, the sensation of each attempt.
pub fn replay(log: &[Record], outlook: Outlook) -> Vec<Vec<Sensation>> {
    let mut histories = IndexMap::<&str, History>::new();
    let mut sensations = Vec::new();
    for record in log {
        let history = histories.entry(&record.kind).or_default();
        let attempt = |attempt: u32| {
            let has_passed = attempt == record.failures;
            let sensation = outlook.feel(*history, has_passed);
            history.push(
                record
                    .scores
                    .get(attempt as usize)
                    .copied()
                    .unwrap_or(if has_passed { 100.0 } else { 0.0 }),
            );
            sensation
        };
        sensations.push(
            (0..record.failures.saturating_add(record.has_passed().into()))
                .map(attempt)
                .collect(),
        );
    }
    sensations
}

/// The paper's equations 8 and 9. A type of which no challenge was passed gets no skill.
pub fn learn_skills(log: &[Record]) -> Skills {
    let mut passed = IndexMap::<_, Vec<f64>>::new();
    let mut earlier_failures = IndexMap::<&str, u32>::new();
    for record in log {
        let earlier = earlier_failures
            .swap_remove(&*record.challenge)
            .unwrap_or(0);
        let failures = record.failures.saturating_add(earlier);
        if record.has_passed() {
            passed
                .entry(record.kind.clone())
                .or_default()
                .push(100.0 / f64::from(failures.max(1)));
        } else if record.sent_back {
            earlier_failures.insert(&record.challenge, failures);
        }
    }
    passed
        .into_iter()
        .map(|(kind, skills)| (kind, skills.iter().sum::<f64>() / skills.len() as f64))
        .collect()
}
