//! The Action Agreement Ratio (Holmgård et al. 2014), as Robertson et al. (2023) collect it.
//!
//! Each persona plays the world. Each is then asked what it would do at every step of every
//! trace. It keeps what its search has found and extends it; the paper's one second of thought
//! is a number of iterations here.

use crate::endings::Ending;
use crate::engine::{Engine, EngineConfig};
use crate::file::PersonaId;
use crate::ratio::{Ratio, Tally};
use crate::world::{Playthrough, World};
use questlab_pddl::{Error, tidy};
use questlab_search::{Seed, parallel};
use questlab_task::OpId;

/// How to measure agreement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AgreementConfig {
    /// The search for each persona's own trace.
    pub engine: EngineConfig,
    /// The further iterations for each question.
    pub query_iterations: u32,
}

impl AgreementConfig {
    /// The default budgets.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine: EngineConfig::new(engine),
            query_iterations: 1_000,
        }
    }
}

/// How often some personas choose alike in one world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agreement {
    /// Each persona's own play.
    pub traces: Vec<Playthrough>,
    /// Row: the persona whose trace it is. Column: the persona that is asked.
    pub matrix: Vec<Vec<Ratio>>,
    /// For each persona, whether its own play and all its answers are proved.
    pub is_exact: Vec<bool>,
    /// The matrix, with the range of each cell. A play that is not proved best may not be the
    /// persona's real one, so each cell of its row can have any value.
    pub tallies: Vec<Vec<Tally>>,
    /// Row: a recorded play. Column: the persona that is asked.
    pub recorded: Vec<Vec<Tally>>,
}

impl Agreement {
    /// The share of steps on which the personas are proved to differ. It is 0 unless all finish.
    pub fn proved_disagreement(&self) -> f64 {
        let is_finished = self.traces.iter().all(|play| play.ending == Ending::End);
        let shared = self
            .tally_between_personas()
            .upper
            .value()
            .filter(|_| is_finished);
        tidy(1.0 - shared.unwrap_or(1.0))
    }

    /// Plays and compares `personas`, in parallel.
    pub fn measure(
        world: &World<'_>,
        personas: &[PersonaId],
        config: &AgreementConfig,
        seed: Seed,
    ) -> Result<Self, Error> {
        Self::measure_with(world, personas, config, seed, &[])
    }

    /// The same, and then asks each persona about the `recorded` plays, which come from
    /// [`World::follow`].
    pub fn measure_with(
        world: &World<'_>,
        personas: &[PersonaId],
        config: &AgreementConfig,
        seed: Seed,
        recorded: &[&[OpId]],
    ) -> Result<Self, Error> {
        let rewards: Vec<_> = personas
            .iter()
            .map(|&persona| world.rewards(persona))
            .collect();
        let start = |(&persona, rewards)| {
            let mut player = world.player(persona, rewards, &config.engine, seed)?;
            let own = player.play()?;
            // Asked first, so that self-agreement does not depend on who else is in the study.
            let with_itself = player.review(&own.plan, config.query_iterations)?;
            Ok(((player, with_itself), world.review(persona, own)))
        };
        let started = parallel::try_map(personas.iter().zip(&rewards), start)?;
        let (players, traces): (Vec<_>, Vec<_>) = started.into_iter().unzip();
        let plays: Vec<_> = traces.iter().map(|trace| &*trace.plan).collect();
        let plays = [&plays, recorded].concat();
        let columns = parallel::try_map(
            players.into_iter().enumerate(),
            |(own, (mut player, with_itself))| {
                let cell = |(row, play): (usize, &&[OpId])| {
                    if row == own {
                        Ok(with_itself)
                    } else {
                        player.review(play, config.query_iterations)
                    }
                };
                plays
                    .iter()
                    .enumerate()
                    .map(cell)
                    .collect::<Result<Vec<_>, _>>()
            },
        );
        Ok(Self::of_columns(
            &columns?,
            traces,
            world.personas().max_steps,
        ))
    }

    /// Each column has one persona's answers about the traces, and then about the recorded plays.
    fn of_columns(columns: &[Vec<Tally>], traces: Vec<Playthrough>, max_steps: u32) -> Self {
        let rows = columns.first().map_or(0, Vec::len);
        let is_proved = |(column, trace): (&Vec<Tally>, &Playthrough)| {
            trace.is_optimal && column.iter().all(|tally| tally.unproved == 0)
        };
        let is_exact = columns.iter().zip(&traces).map(is_proved).collect();
        let mut tallies: Vec<Vec<_>> = (0..rows)
            .map(|row| columns.iter().map(|column| column[row]).collect())
            .collect();
        let recorded = tallies.split_off(traces.len());
        for (row, _) in tallies
            .iter_mut()
            .zip(&traces)
            .filter(|(_, trace)| !trace.is_optimal)
        {
            for tally in row {
                *tally = tally.of_unproved_trace(max_steps);
            }
        }
        let ratios = |row: &Vec<Tally>| row.iter().map(|tally| tally.ratio).collect();
        Self {
            traces,
            matrix: tallies.iter().map(ratios).collect(),
            is_exact,
            tallies,
            recorded,
        }
    }

    /// Each persona's agreement with its own trace after a second, independent search.
    /// This shows the noise that a kept tree hides. The arguments are those of [`Self::measure`].
    pub fn with_fresh_search(
        &self,
        world: &World<'_>,
        personas: &[PersonaId],
        config: &AgreementConfig,
        seed: Seed,
    ) -> Result<Vec<Ratio>, Error> {
        parallel::try_map(personas.iter().zip(&self.traces), |(&persona, trace)| {
            let rewards = world.rewards(persona);
            let mut player =
                world.player(persona, &rewards, &config.engine, seed.named("fresh"))?;
            player.play()?;
            Ok(player.review(&trace.plan, config.query_iterations)?.ratio)
        })
    }

    /// The agreement between different personas, pooled.
    pub fn between_personas(&self) -> Ratio {
        self.tally_between_personas().ratio
    }

    /// The same with its range.
    pub fn tally_between_personas(&self) -> Tally {
        let cells = self.tallies.iter().enumerate().flat_map(|(row, cells)| {
            cells
                .iter()
                .enumerate()
                .filter(move |&(column, _)| column != row)
        });
        cells.map(|(_, &tally)| tally).sum()
    }
}
