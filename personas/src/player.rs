//! One persona in one world, behind one interface for all engines.

use crate::engine::{Engine, EngineConfig};
use crate::ratio::Tally;
use questlab_pddl::{Error, tidy};
use questlab_search::Seed;
use questlab_search::expected::{self, Forecast, Solver};
use questlab_search::guided::Guided;
use questlab_search::mcts::{Mcts, Uct};
use questlab_search::simulator::{Game, RewardGame, Simulator, Trace, Utility};
use questlab_task::OpId;

/// In a world without chance, the AND/OR search is a last resort, and gets this share of its nodes.
const LAST_RESORT: usize = 10;
/// Few questions are left to it, so each gets this share of a question's nodes, for as long as it has any.
const OPEN_QUESTION: usize = 2;

/// A persona's own play, with what its engine proved.
#[derive(Default)]
pub(crate) struct Attempt {
    pub(crate) plan: Vec<OpId>,
    pub(crate) is_optimal: bool,
    pub(crate) bound: Option<f64>,
    /// This and the next are those of a [`Playthrough`](crate::Playthrough).
    pub(crate) forecast: Option<Forecast>,
    pub(crate) samples: Vec<Vec<OpId>>,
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
            ..Attempt::default()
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
    game: RewardGame<'g>,
    search: Guided<'g>,
    /// It is made when the first proof fails.
    solver: Option<Solver<'g>>,
    config: &'g EngineConfig,
    persona: &'g str,
}

impl<'g> Planning<'g> {
    pub(crate) fn new(
        game: RewardGame<'g>,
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
        let game = game.until(&config.cancellation);
        Self {
            game,
            search: Guided::new(game, config.budget(config.iterations), seed),
            solver: None,
            config,
            persona,
        }
    }

    /// The bounds seldom see that a resource, such as health, caps the rewards. This search shares its work among
    /// the resource's values, and so can afford to go through them. `None` in a world without numbers.
    fn solver(&mut self) -> Option<&mut Solver<'g>> {
        let make = || {
            Solver::new(
                self.game,
                self.config.nodes(self.config.iterations) / LAST_RESORT,
            )
        };
        (self.game.world().fluent_count() > 0).then(|| self.solver.get_or_insert_with(make))
    }

    pub(crate) fn optimal_actions(&mut self, history: &[OpId]) -> Result<Vec<Vec<OpId>>, Error> {
        let sets = self.search.optimal_actions(history).ok();
        let sets = sets.or_else(|| self.solver()?.optimal_actions(history).ok());
        self.config
            .unless_cancelled(sets)?
            .ok_or_else(|| self.config.out_of_states(self.persona).into())
    }
}

impl Player for Planning<'_> {
    fn play(&mut self) -> Result<Attempt, Error> {
        let mut found = self.search.play();
        let game = self.game;
        if !found.is_optimal
            && let Some(solver) = self.solver()
        {
            let bracket = solver.solve();
            if bracket.lower > found.trace.utility {
                let actions = expected::play(game, solver, Seed::new(0));
                let utility = game.score(&game.replay(&actions));
                if tidy(utility) > tidy(found.trace.utility) {
                    found.trace = Trace { actions, utility };
                }
            }
            found.is_optimal = bracket.is_reached_by(found.trace.utility);
            found.bound = Some(
                found
                    .bound
                    .map_or(bracket.upper, |it| it.min(bracket.upper)),
            )
            .filter(|it| it.is_finite());
        }
        let found = self.config.unless_cancelled(found)?;
        self.config.accept(found.is_optimal, self.persona)?;
        Ok(Attempt {
            plan: found.trace.actions,
            is_optimal: found.is_optimal,
            bound: found.bound,
            ..Attempt::default()
        })
    }

    fn review(&mut self, trace: &[OpId], iterations: u32) -> Result<Tally, Error> {
        let mut review = self.search.review(trace, self.config.budget(iterations));
        let work = self.config.nodes(iterations) / OPEN_QUESTION;
        if !review.is_exact
            && let Some(solver) = self.solver()
        {
            solver.settle(trace, work, &mut review, false);
        }
        let tally = Tally::of_review(&self.config.unless_cancelled(review)?);
        self.config.accept(tally.unproved == 0, self.persona)?;
        Ok(tally)
    }
}
