//! The Action Agreement Ratio (Holmgård et al. 2014), as Robertson et al. (2023) collect it.
//!
//! Each persona plays the world. Each is then asked what it would do at every step of every
//! trace. It keeps what its search has found and extends it; the paper's one second of thought
//! is a number of iterations here.

use crate::engine::{Engine, EngineConfig};
use crate::file::PersonaId;
use crate::player::Player;
use crate::world::{Playthrough, World};
use questlab_pddl::{Error, OpId};
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

/// Steps agreed on, out of steps compared.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
pub struct Ratio {
    /// The steps at which the two personas agree.
    pub agreed: u64,
    /// The steps of the reference trace.
    pub total: u64,
}

impl Ratio {
    /// The share agreed on, if any step was compared.
    pub fn value(self) -> Option<f64> {
        (self.total > 0).then(|| self.agreed as f64 / self.total as f64)
    }
}

impl std::iter::Sum for Ratio {
    fn sum<I: Iterator<Item = Self>>(ratios: I) -> Self {
        ratios.fold(Self::default(), |sum, ratio| Self {
            agreed: sum.agreed + ratio.agreed,
            total: sum.total + ratio.total,
        })
    }
}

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
        Self { engine: EngineConfig::new(engine), query_iterations: 1_000 }
    }
}

/// One persona's answers about several traces.
struct Column<'w> {
    player: Box<dyn Player + Send + 'w>,
    query_iterations: u32,
    is_exact: bool,
}

impl Column<'_> {
    /// The steps of `trace` that the persona would take too.
    fn compare(&mut self, trace: &[OpId]) -> Result<Ratio, Error> {
        let tally = self.player.review(trace, self.query_iterations)?;
        self.is_exact &= tally.is_exact;
        Ok(Ratio { agreed: tally.agreed, total: trace.len() as u64 })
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
}

impl Agreement {
    /// Plays and compares `personas`, in parallel.
    pub fn measure(
        world: &World<'_>,
        personas: &[PersonaId],
        config: &AgreementConfig,
        seed: Seed,
    ) -> Result<Self, Error> {
        let rewards: Vec<_> = personas.iter().map(|&persona| world.rewards(persona)).collect();
        let start = |(&persona, rewards)| {
            let mut player = world.player(persona, rewards, &config.engine, seed)?;
            let own = player.play()?;
            let query_iterations = config.query_iterations;
            let mut column = Column { player, query_iterations, is_exact: own.is_optimal };
            // Asked first, so that self-agreement does not depend on who else is in the study.
            let with_itself = column.compare(&own.plan)?;
            Ok(((column, with_itself), world.review(persona, own)))
        };
        let started = in_order(personas.par_iter().zip(&rewards).map(start))?;
        let (columns, traces): (Vec<_>, Vec<_>) = started.into_iter().unzip();
        let answers =
            columns.into_par_iter().enumerate().map(|(own, (mut column, with_itself))| {
                let cell = |(row, trace): (usize, &Playthrough)| {
                    if row == own { Ok(with_itself) } else { column.compare(&trace.plan) }
                };
                let cells = traces.iter().enumerate().map(cell).collect::<Result<Vec<_>, _>>()?;
                Ok((cells, column.is_exact))
            });
        let (columns, is_exact): (Vec<_>, Vec<_>) = in_order(answers)?.into_iter().unzip();
        let row = |row: usize| columns.iter().map(|column| column[row]).collect();
        Ok(Self { traces, matrix: (0..personas.len()).map(row).collect(), is_exact })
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
        in_order(personas.par_iter().zip(&self.traces).map(|(&persona, trace)| {
            let rewards = world.rewards(persona);
            let mut player =
                world.player(persona, &rewards, &config.engine, seed.named("fresh"))?;
            player.play()?;
            let agreed = player.review(&trace.plan, config.query_iterations)?.agreed;
            Ok(Ratio { agreed, total: trace.plan.len() as u64 })
        }))
    }

    /// The agreement between different personas, pooled.
    pub fn between_personas(&self) -> Ratio {
        let cells = self.matrix.iter().enumerate().flat_map(|(row, cells)| {
            cells.iter().enumerate().filter(move |&(column, _)| column != row)
        });
        cells.map(|(_, &ratio)| ratio).sum()
    }
}
