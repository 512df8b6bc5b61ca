//! The ways in which a persona can find its play, behind one interface.

use questlab_pddl::task::Projection;
use questlab_pddl::{Diagnostic, Error, OpId, Task};
use questlab_search::Seed;
use questlab_search::exact::{Exact, TooManyStates};
use questlab_search::mcts::{Mcts, MctsConfig, Uct};
use questlab_search::simulator::{Game, Simulator, Utility};
use std::fmt;

/// A search for a persona's best play.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Plain UCT, as in Robertson et al. (2023).
    Uct,
    /// UCT made strong for deterministic single-player worlds.
    Mcts,
    /// The optimum, with proof.
    Exact,
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uct => "uct",
            Self::Mcts => "mcts",
            Self::Exact => "exact",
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
    /// The parts of `mcts`.
    pub mcts: MctsConfig,
    /// The states that `exact` may store.
    pub max_states: usize,
}

impl EngineConfig {
    /// A tree takes memory for each iteration, so there is a limit.
    pub const MAX_ITERATIONS: u32 = 10_000_000;

    /// The engine with the paper's budget for agreement: 5,000 iterations.
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            iterations: 5_000,
            exploration: std::f64::consts::SQRT_2,
            mcts: MctsConfig::default(),
            max_states: 1_000_000,
        }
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

impl<S: Simulator<Action = OpId>, U: Utility<S>> Player for Budgeted<Mcts<'_, S, U>> {
    fn play(&mut self) -> Result<Vec<OpId>, Error> {
        Ok(self.search.play(self.iterations).actions)
    }

    fn choices(&mut self, history: &[OpId], iterations: u32) -> Result<Vec<OpId>, Error> {
        Ok(self.search.choose(history, iterations).into_iter().collect())
    }
}

pub(crate) struct Solver<'g, U> {
    game: Game<'g, Task, U>,
    exact: Exact<'g, U>,
    persona: &'g str,
    max_states: usize,
}

fn too_large(persona: &str, max_states: usize) -> impl Fn(TooManyStates) -> Error {
    move |_| {
        let message =
            format!("the exact engine needs more than {max_states} states for `{persona}`");
        let help = "raise `--max-states` (in a manifest, `max_states`), or use the `mcts` engine";
        Diagnostic::gave_up(message).with_help(help).into()
    }
}

impl<'g, U: Utility<Task>> Solver<'g, U> {
    pub(crate) fn new(
        game: Game<'g, Task, U>,
        projection: Projection,
        persona: &'g str,
        max_states: usize,
    ) -> Result<Self, Error> {
        let exact =
            Exact::new(game, projection, max_states).map_err(too_large(persona, max_states))?;
        Ok(Self { game, exact, persona, max_states })
    }
}

impl<U: Utility<Task>> Player for Solver<'_, U> {
    fn play(&mut self) -> Result<Vec<OpId>, Error> {
        Ok(self.exact.play().map_err(too_large(self.persona, self.max_states))?.actions)
    }

    fn choices(&mut self, history: &[OpId], _: u32) -> Result<Vec<OpId>, Error> {
        let optimal = self.exact.optimal_actions(&self.game.replay(history));
        optimal.map_err(too_large(self.persona, self.max_states))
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
    let iterations = config.iterations;
    if config.engine == Engine::Uct {
        Box::new(Budgeted { search: Uct::new(game, config.exploration, seed), iterations })
    } else {
        Box::new(Budgeted { search: Mcts::new(game, config.mcts, seed), iterations })
    }
}
