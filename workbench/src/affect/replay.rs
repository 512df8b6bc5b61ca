//! What a real player felt, from a log.

use super::{WorstParts, read_challenges, read_log};
use crate::table::{Table, name_of};
use questlab_pddl::{Error, Source};
use questlab_personas::affect::{Outlook, Sensation, Skills, Spike, learn_skills, replay};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// One challenge of a log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Felt {
    /// Its name.
    pub challenge: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// One for each attempt.
    pub sensations: Vec<Sensation>,
}

/// The sensations and the skills in a log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReplayReport {
    /// The challenges, as played.
    pub challenges: Vec<Felt>,
    /// The skill at each type of challenge, in percent.
    pub skill: Skills,
    /// Where it went worst.
    #[serde(flatten)]
    pub worst: WorstParts,
}

/// Replays a log. If `is_graded`, the player remembers how near each attempt came.
pub fn replay_log(
    log: &Source,
    outlook: Outlook,
    is_graded: bool,
    spike: Spike,
) -> Result<ReplayReport, Error> {
    let level = read_challenges(log)?;
    let records = read_log(log, is_graded)?;
    let felt = replay(&records, outlook);
    let punishment = |all: &Vec<Sensation>| {
        all.iter()
            .filter(|&&one| one == Sensation::ExpectedPunishment)
            .count() as f64
    };
    let worst = WorstParts::find(
        &level,
        &felt.iter().map(punishment).collect::<Vec<_>>(),
        spike,
    );
    let challenges = level.into_iter().zip(felt).map(|(one, sensations)| Felt {
        challenge: one.name,
        kind: one.kind,
        sensations,
    });
    Ok(ReplayReport {
        challenges: challenges.collect(),
        skill: learn_skills(&records),
        worst,
    })
}

impl fmt::Display for ReplayReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut felt = Table::new(["challenge", "type", "sensations"]);
        for Felt {
            challenge,
            kind,
            sensations,
        } in &self.challenges
        {
            let runs = sensations
                .chunk_by(Sensation::eq)
                .map(|run| format!("{} {}", run.len(), name_of(&run[0])));
            felt.push([
                challenge.clone(),
                kind.clone(),
                runs.collect::<Vec<_>>().join(", "),
            ]);
        }
        let mut skills = Table::new(["type", "skill"]);
        for (kind, skill) in &self.skill {
            skills.push([kind.clone(), format!("{skill:.1}")]);
        }
        write!(f, "{felt}\n{skills}\n{}", self.worst)
    }
}
