//! The sensations and the skills in a real player's log.

use super::feeling::History;
use super::{Outlook, Sensation, Skills};
use indexmap::IndexMap;

/// How a player fared at one challenge.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The type of the challenge.
    pub kind: String,
    /// The failed attempts.
    pub failures: u32,
    /// Whether they were not followed by a pass.
    pub gave_up: bool,
    /// Each attempt's graded score, from 0 to 100. Without one, a failure is 0 and a pass 100.
    pub scores: Vec<f64>,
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
            history.push(record.scores.get(attempt as usize).copied().unwrap_or(if has_passed {
                100.0
            } else {
                0.0
            }));
            sensation
        };
        sensations.push(
            (0..record.failures.saturating_add((!record.gave_up).into())).map(attempt).collect(),
        );
    }
    sensations
}

/// The paper's equations 8 and 9. A type of which no challenge was passed gets no skill.
pub fn learn_skills(log: &[Record]) -> Skills {
    let mut passed = IndexMap::<_, Vec<f64>>::new();
    for record in log.iter().filter(|record| !record.gave_up) {
        passed
            .entry(record.kind.clone())
            .or_default()
            .push(100.0 / f64::from(record.failures.max(1)));
    }
    passed
        .into_iter()
        .map(|(kind, skills)| (kind, skills.iter().sum::<f64>() / skills.len() as f64))
        .collect()
}
