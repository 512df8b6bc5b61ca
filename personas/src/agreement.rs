//! The Action Agreement Ratio (Holmgård et al. 2014), as Robertson et al. (2023) collect it.
//!
//! Each persona plays the world. Each is then asked what it would do at every step of every
//! trace. It keeps what its search has found and extends it; the paper's one second of thought
//! is a number of iterations here.

use crate::engine::{Engine, EngineConfig, Player};
use crate::file::PersonaId;
use crate::world::{Playthrough, World};
use questlab_pddl::{Error, OpId};
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

/// Steps agreed on, out of steps compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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

    /// The steps of `trace` that `player` would take too.
    fn compare(&self, player: &mut dyn Player, trace: &[OpId]) -> Result<Ratio, Error> {
        let mut agreed = 0;
        for (step, action) in trace.iter().enumerate() {
            agreed +=
                u64::from(player.choices(&trace[..step], self.query_iterations)?.contains(action));
        }
        Ok(Ratio { agreed, total: trace.len() as u64 })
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
            let trace = player.play()?;
            // Asked first, so that self-agreement does not depend on who else is in the study.
            let with_itself = config.compare(&mut *player, &trace)?;
            Ok(((player, with_itself), trace))
        };
        let started = in_order(personas.par_iter().zip(&rewards).map(start))?;
        let (players, traces): (Vec<_>, Vec<_>) = started.into_iter().unzip();
        let columns =
            players.into_par_iter().enumerate().map(|(own, (mut player, with_itself))| {
                let cell = |(row, trace): (usize, &Vec<OpId>)| {
                    if row == own { Ok(with_itself) } else { config.compare(&mut *player, trace) }
                };
                traces.iter().enumerate().map(cell).collect::<Result<Vec<_>, _>>()
            });
        let columns = in_order(columns)?;
        let row = |row: usize| columns.iter().map(|column| column[row]).collect();
        let traces =
            personas.iter().zip(traces).map(|(&persona, plan)| world.review(persona, plan));
        Ok(Self { traces: traces.collect(), matrix: (0..personas.len()).map(row).collect() })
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
            config.compare(&mut *player, &trace.plan)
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
