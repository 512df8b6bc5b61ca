//! Tables of attempts, of challenges and of skills.

use crate::table::{read_rows, spelt_alike};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::affect::{Record, Skills};

/// Each attempt gets a line of output, so a log's failures have a limit.
const MAX_FAILURES: u64 = 1_000_000;

/// One challenge of a level.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Challenge {
    /// What it is called.
    pub name: String,
    /// Its type.
    pub kind: String,
    /// Whether players named it as one of the worst parts.
    pub is_disliked: bool,
}

impl Challenge {
    /// A challenge that nobody has complained of.
    pub fn new(name: impl Into<String>, kind: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            kind: kind.into(),
            is_disliked: false,
        }
    }
}

/// Reads the columns `challenge`, `type` and perhaps `disliked`.
pub fn read_challenges(source: &Source) -> Result<Vec<Challenge>, Error> {
    let mut challenges = Vec::new();
    let rows = read_rows(source, ["challenge", "type", "disliked?"])?;
    spelt_alike(rows.iter().map(|row| &row[1]))?;
    for [name, kind, disliked] in rows {
        challenges.push(Challenge {
            is_disliked: disliked.flag()?,
            ..Challenge::new(name.text()?, kind.text()?)
        });
    }
    if challenges.is_empty() {
        return Err(Diagnostic::error("the table has no challenges")
            .in_file(source.name())
            .into());
    }
    Ok(challenges)
}

/// Reads the columns `type`, `failures` and perhaps `challenge`, `gave_up` and `sent_back`. With `is_graded`, the column `scores`
/// has each attempt's score from 0 to 100, separated by spaces.
pub fn read_log(source: &Source, is_graded: bool) -> Result<Vec<Record>, Error> {
    let mut log = Vec::new();
    let mut total = 0;
    let rows = read_rows(
        source,
        [
            "type",
            "failures",
            "gave_up?",
            "scores?",
            "sent_back?",
            "challenge?",
        ],
    )?;
    spelt_alike(rows.iter().map(|row| &row[0]))?;
    for [kind, failures, gave_up, scores, sent_back, challenge] in rows {
        total += failures.count()?;
        if total > MAX_FAILURES {
            return Err(failures
                .error(&format!("a log has at most {MAX_FAILURES} failures"))
                .into());
        }
        let mut record = Record {
            challenge: challenge.text().unwrap_or_default().into(),
            kind: kind.text()?.into(),
            failures: failures.count()? as u32,
            gave_up: gave_up.flag()?,
            sent_back: sent_back.flag()?,
            scores: Vec::new(),
        };
        if is_graded {
            let attempts = record.failures as usize + usize::from(record.has_passed());
            let score = |word: &str| {
                word.replace(',', ".")
                    .parse()
                    .ok()
                    .filter(|score| (0.0..=100.0).contains(score))
            };
            let read = scores
                .text()
                .unwrap_or_default()
                .split_whitespace()
                .map(score)
                .collect::<Option<Vec<_>>>();
            record.scores = read.filter(|read| read.len() == attempts).ok_or_else(|| {
                scores.error(&format!("expected {attempts} scores from 0 to 100"))
            })?;
        }
        log.push(record);
    }
    Ok(log)
}

/// Reads the columns `type` and `skill`, which is in percent.
pub fn read_skills(source: &Source) -> Result<Skills, Error> {
    let mut skills = Skills::new();
    for [kind, skill] in read_rows(source, ["type", "skill"])? {
        if skills
            .insert(kind.text()?.into(), skill.decimal(0.0..=100.0)?)
            .is_some()
        {
            return Err(kind.error("this type is listed twice").into());
        }
    }
    Ok(skills)
}
