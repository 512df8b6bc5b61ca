//! Where other personas would leave one persona's play.

use questlab_pddl::{Error, ErrorKind};
use questlab_personas::{EngineConfig, PersonaId, World};
use questlab_task::OpId;
use serde::Serialize;

/// A step that would lose a persona utility.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Divergence {
    /// Its position in the play.
    pub step: usize,
    /// What the persona would do there.
    pub rather: String,
}

/// How one persona judges a play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Comparison {
    /// The persona's name.
    pub persona: String,
    /// `None` if the engine could not prove them.
    pub steps: Option<Vec<Divergence>>,
}

/// Asks the exact engine, within `config.max_states`, about each step of a play.
pub fn compare(
    world: &World<'_>,
    persona: PersonaId,
    config: &EngineConfig,
    play: &[OpId],
) -> Result<Comparison, Error> {
    let divergence = |(step, (taken, best)): (usize, (&OpId, &Vec<OpId>))| {
        let rather = best
            .first()
            .filter(|_| !best.contains(&world.task().first_outcome(*taken)))?;
        Some(Divergence {
            step,
            rather: world.task().choice(*rather).to_string(),
        })
    };
    let steps = match world.optimal_actions(persona, config, play) {
        Ok(best) => Some(
            play.iter()
                .zip(&best)
                .enumerate()
                .filter_map(divergence)
                .collect(),
        ),
        Err(error) if error.kind() == ErrorKind::GaveUp => None,
        Err(error) => return Err(error),
    };
    Ok(Comparison {
        persona: world.personas().name(persona).into(),
        steps,
    })
}
