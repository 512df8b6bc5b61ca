//! The ways in which a persona can find its play, behind one interface.

use questlab_pddl::{Diagnostic, Error, OpId};
use questlab_search::Seed;
use questlab_search::mcts::Uct;
use questlab_search::simulator::{Game, Simulator, Utility};
use std::fmt;

/// A search for a persona's best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Plain UCT, as in Robertson et al. (2023).
    Uct,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uct => "uct",
        })
    }
}

/// An engine with its budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineConfig {
    /// The search.
    pub engine: Engine,
    /// The episodes that a Monte Carlo engine plays.
    pub iterations: u32,
    /// The exploration constant of `uct`.
    pub exploration: f64,
}

impl EngineConfig {
    /// A tree takes memory for each iteration, so there is a limit.
    pub const MAX_ITERATIONS: u32 = 10_000_000;

    /// The engine with the paper's budget for agreement: 5,000 iterations.
    pub fn new(engine: Engine) -> Self {
        Self { engine, iterations: 5_000, exploration: std::f64::consts::SQRT_2 }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let message = if !(1..=Self::MAX_ITERATIONS).contains(&self.iterations) {
            format!("`iterations` lies between 1 and {}", Self::MAX_ITERATIONS)
        } else if !(0.0..=1e12).contains(&self.exploration) {
            "`exploration` lies between 0 and 1e12".to_owned()
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(message).into())
    }
}

/// One persona in one world, which remembers what it has found.
pub(crate) trait Player {
    /// Its own play.
    fn play(&mut self) -> Result<Vec<OpId>, Error>;

    /// What it would do after `history`: one action, or all that are equally good.
    fn choices(&mut self, history: &[OpId], iterations: u32) -> Result<Vec<OpId>, Error>;
}

struct Budgeted<Search> {
    search: Search,
    iterations: u32,
}

impl<S: Simulator<Action = OpId>, U: Utility<S>> Player for Budgeted<Uct<'_, S, U>> {
    fn play(&mut self) -> Result<Vec<OpId>, Error> {
        Ok(self.search.play(self.iterations).actions)
    }

    fn choices(&mut self, history: &[OpId], iterations: u32) -> Result<Vec<OpId>, Error> {
        Ok(self.search.choose(history, iterations).into_iter().collect())
    }
}

/// A player that samples episodes of `game`.
pub(crate) fn sampler<'g, S, U>(
    game: Game<'g, S, U>,
    config: &EngineConfig,
    seed: Seed,
) -> Box<dyn Player + Send + 'g>
where
    S: Simulator<Action = OpId, State: Send> + Sync,
    U: Utility<S> + Sync,
{
    Box::new(Budgeted {
        search: Uct::new(game, config.exploration, seed),
        iterations: config.iterations,
    })
}
