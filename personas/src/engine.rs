//! The ways in which a persona can find its play, and their budgets.

use questlab_pddl::{Cancellation, Diagnostic, Error};
use questlab_search::guided::Budget;
use questlab_search::mcts::MctsConfig;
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
    /// The default. It plans under bounds, proves its play best where that is cheap, and else
    /// keeps the best that it finds.
    Guided,
}

impl Engine {
    /// Whether it can prove a play best. The others only sample.
    pub fn can_prove(self) -> bool {
        matches!(self, Self::Guided | Self::Exact)
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uct => "uct",
            Self::Mcts => "mcts",
            Self::Exact => "exact",
            Self::Guided => "guided",
        })
    }
}

/// An engine with its budget.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EngineConfig {
    /// The search.
    pub engine: Engine,
    /// The episodes that a Monte Carlo engine plays. `guided` does work in proportion.
    pub iterations: u32,
    /// The exploration constant of `uct`.
    pub exploration: f64,
    /// The parts of `mcts`.
    pub mcts: MctsConfig,
    /// The states that `exact` may store.
    pub max_states: usize,
    /// Whether `exact` answers with the best that it found when its states run out. By default
    /// that is an error.
    pub accepts_unproved: bool,
    /// Once another thread sets it, a search under way ends with an error.
    pub cancellation: Cancellation,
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
            accepts_unproved: false,
            cancellation: Cancellation::default(),
        }
    }

    pub(crate) fn budget(&self, iterations: u32) -> Budget {
        let budget = Budget::iterations(iterations);
        if self.engine == Engine::Exact {
            budget.with_proof(self.max_states)
        } else {
            budget
        }
    }

    /// The nodes of an AND/OR graph for so many iterations. Each is far cheaper than an episode or a state of a proof.
    pub(crate) fn nodes(&self, iterations: u32) -> usize {
        const PER_ITERATION: usize = 1_000;
        const PER_STATE: usize = 10;
        match self.engine {
            Engine::Exact => self.max_states.saturating_mul(PER_STATE),
            _ => PER_ITERATION * iterations as usize,
        }
    }

    /// What `exact` has to say when its states run out for a persona.
    pub fn out_of_states(&self, persona: &str) -> Diagnostic {
        let most = self.max_states;
        Diagnostic::gave_up(format!(
            "the exact engine needs more than {most} states for `{persona}`"
        ))
        .with_code("out-of-states")
    }

    /// An error if `exact` must prove its answers, and has not.
    pub(crate) fn accept(&self, is_proved: bool, persona: &str) -> Result<(), Error> {
        if is_proved || self.engine != Engine::Exact || self.accepts_unproved {
            Ok(())
        } else {
            Err(self.out_of_states(persona).into())
        }
    }

    /// What a search finds after it is cancelled depends on when that was, so it is no result.
    pub(crate) fn unless_cancelled<T>(&self, found: T) -> Result<T, Error> {
        if self.cancellation.is_cancelled() {
            return Err(Diagnostic::gave_up("the play was cancelled").into());
        }
        Ok(found)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let message = if !(1..=Self::MAX_ITERATIONS).contains(&self.iterations) {
            format!("`iterations` lies between 1 and {}", Self::MAX_ITERATIONS)
        } else if !(0.0..=1e12).contains(&self.exploration) {
            "`exploration` lies between 0 and 1e12".to_owned()
        } else {
            return self.unless_cancelled(());
        };
        Err(Diagnostic::error(message).into())
    }
}
