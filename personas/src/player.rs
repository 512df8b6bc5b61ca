//! One persona in one world, behind one interface for all engines.

use crate::engine::{Engine, EngineConfig};
use crate::ratio::Tally;
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::guided::Guided;
use questlab_search::mcts::{Mcts, Uct};
use questlab_search::simulator::{Game, Rewards, Simulator, Utility};
use questlab_task::{OpId, QueryInstance, Task};

/// A persona's own play, with what its engine proved.
pub(crate) struct Attempt {
    pub(crate) plan: Vec<OpId>,
    pub(crate) is_optimal: bool,
    pub(crate) bound: Option<f64>,
}

/// It remembers what it has found.
pub(crate) trait Player {
    fn play(&mut self) -> Result<Attempt, Error>;

    /// Thinks for `iterations` about each step.
    fn review(&mut self, trace: &[OpId], iterations: u32) -> Result<Tally, Error>;
}

/// A Monte Carlo search, which chooses one action and proves nothing.
trait Sampler {
    fn play(&mut self, iterations: u32) -> Vec<OpId>;
    fn choose(&mut self, history: &[OpId], iterations: u32) -> Option<OpId>;
}

impl<S: Simulator<Action = OpId>, U: Utility<S>> Sampler for Uct<'_, S, U> {
    fn play(&mut self, iterations: u32) -> Vec<OpId> {
        Uct::play(self, iterations).actions
    }

    fn choose(&mut self, history: &[OpId], iterations: u32) -> Option<OpId> {
        Uct::choose(self, history, iterations)
    }
}

impl<S: Simulator<Action = OpId>, U: Utility<S>> Sampler for Mcts<'_, S, U> {
    fn play(&mut self, iterations: u32) -> Vec<OpId> {
        Mcts::play(self, iterations).actions
    }

    fn choose(&mut self, history: &[OpId], iterations: u32) -> Option<OpId> {
        Mcts::choose(self, history, iterations)
    }
}

struct Sampling<'g, Search> {
    search: Search,
    config: &'g EngineConfig,
}

impl<Search: Sampler> Player for Sampling<'_, Search> {
    fn play(&mut self) -> Result<Attempt, Error> {
        let plan = self.search.play(self.config.iterations);
        self.config.unless_cancelled(Attempt {
            plan,
            is_optimal: false,
            bound: None,
        })
    }

    fn review(&mut self, trace: &[OpId], iterations: u32) -> Result<Tally, Error> {
        let answer = |(step, &taken): (usize, &OpId)| {
            let choice = self.search.choose(&trace[..step], iterations);
            Ok(Tally::step(
                self.config.unless_cancelled(choice)? == Some(taken),
                false,
            ))
        };
        trace.iter().enumerate().map(answer).sum()
    }
}

/// A player under `uct` or `mcts`.
pub(crate) fn sampler<'g, S, U>(
    game: Game<'g, S, U>,
    config: &'g EngineConfig,
    seed: Seed,
) -> Box<dyn Player + Send + 'g>
where
    S: Simulator<Action = OpId, State: Send> + Sync,
    U: Utility<S> + Sync,
{
    let game = game.until(&config.cancellation);
    if config.engine == Engine::Uct {
        Box::new(Sampling {
            search: Uct::new(game, config.exploration, seed),
            config,
        })
    } else {
        Box::new(Sampling {
            search: Mcts::new(game, config.mcts, seed),
            config,
        })
    }
}

/// A player under `guided` or `exact`, which differ in how much they spend on a proof.
pub(crate) struct Planning<'g> {
    search: Guided<'g>,
    config: &'g EngineConfig,
    persona: &'g str,
}

impl<'g> Planning<'g> {
    pub(crate) fn new(
        game: Game<'g, Task, Rewards<&'g QueryInstance>>,
        config: &'g EngineConfig,
        persona: &'g str,
        seed: Seed,
    ) -> Self {
        // An exact answer does not depend on the seed, even among plays that tie.
        let seed = if config.engine == Engine::Exact {
            Seed::new(0)
        } else {
            seed
        };
        let search = Guided::new(
            game.until(&config.cancellation),
            config.budget(config.iterations),
            seed,
        );
        Self {
            search,
            config,
            persona,
        }
    }

    pub(crate) fn optimal_actions(&mut self, history: &[OpId]) -> Result<Vec<Vec<OpId>>, Error> {
        let sets = self
            .config
            .unless_cancelled(self.search.optimal_actions(history))?;
        sets.map_err(|_| self.config.out_of_states(self.persona).into())
    }

    fn accept(&self, is_proved: bool) -> Result<(), Error> {
        if is_proved || self.config.engine != Engine::Exact || self.config.accepts_unproved {
            Ok(())
        } else {
            Err(self.config.out_of_states(self.persona).into())
        }
    }
}

impl Player for Planning<'_> {
    fn play(&mut self) -> Result<Attempt, Error> {
        let found = self.config.unless_cancelled(self.search.play())?;
        self.accept(found.is_optimal)?;
        Ok(Attempt {
            plan: found.trace.actions,
            is_optimal: found.is_optimal,
            bound: found.bound,
        })
    }

    fn review(&mut self, trace: &[OpId], iterations: u32) -> Result<Tally, Error> {
        let review = self.search.review(trace, self.config.budget(iterations));
        let review = self.config.unless_cancelled(review)?;
        self.accept(review.is_exact)?;
        let answers = review.agrees.iter().zip(&review.is_proved);
        Ok(answers
            .map(|(&agrees, &is_proved)| Tally::step(agrees, is_proved))
            .sum())
    }
}
