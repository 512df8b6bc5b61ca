//! The parts of a level that frustrate most, judged against those that players disliked.

use super::Challenge;
use questlab_personas::affect::Spike;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// The challenges with a spike of Expected Punishment.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorstParts {
    /// Their names, worst first.
    pub worst: Vec<String>,
    /// The share of them that were disliked. Null if none is marked or none is disliked.
    pub precision: Option<f64>,
    /// The share of the disliked challenges that are among them. Null if none is disliked.
    pub recall: Option<f64>,
    #[serde(skip)]
    agreed: usize,
    #[serde(skip)]
    disliked: usize,
}

impl WorstParts {
    pub(super) fn find(level: &[Challenge], punishments: &[f64], spike: Spike) -> Self {
        let marked: Vec<_> = spike
            .find(punishments)
            .into_iter()
            .map(|at| &level[at])
            .collect();
        let agreed = marked.iter().filter(|one| one.is_disliked).count();
        let disliked = level.iter().filter(|one| one.is_disliked).count();
        let share = |of: usize| (disliked > 0 && of > 0).then(|| agreed as f64 / of as f64);
        Self {
            worst: marked
                .iter()
                .map(|challenge| challenge.name.clone())
                .collect(),
            precision: share(marked.len()),
            recall: share(disliked),
            agreed,
            disliked,
        }
    }
}

impl fmt::Display for WorstParts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            worst,
            agreed,
            disliked,
            ..
        } = self;
        writeln!(
            f,
            "Worst parts: {}.",
            if worst.is_empty() {
                "none".into()
            } else {
                worst.join(", ")
            }
        )?;
        if *disliked > 0 {
            write!(
                f,
                "Precision: {agreed} of {} marked parts were disliked. ",
                worst.len()
            )?;
            writeln!(
                f,
                "Recall: {agreed} of {disliked} disliked parts were marked."
            )?;
        }
        Ok(())
    }
}
