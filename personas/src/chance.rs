//! One persona in a world with chance. It has a policy, and a play is one draw from that.

use crate::engine::{Engine, EngineConfig};
use crate::player::{Attempt, Player};
use crate::ratio::Tally;
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::expected::{self, ChanceUct, Decider, Forecast, Question, Solver};
use questlab_search::nondeterministic::Estimate;
use questlab_search::simulator::{RewardGame, Rewards};
use questlab_task::{Condition, OpId, QueryInstance};

/// A policy's outcomes are followed exactly through one position for so many nodes of the search's budget.
const NODES_PER_POSITION: usize = 10;
/// The plays behind an estimate, for a policy of the solver and for one of a sampler.
const SOLVER_PLAYS: usize = 4_000;
const SAMPLER_PLAYS: usize = 400;
/// The plays that are kept, to draw.
const SAMPLES: usize = 100;

/// What all personas in one world share.
pub(crate) struct Stakes<'g> {
    /// One for each measure, with the weight 1.
    pub(crate) measures: Vec<Rewards<&'g QueryInstance>>,
    /// The problem's goal, if it can hold.
    pub(crate) win: Option<&'g Condition>,
    pub(crate) dice: Seed,
}

enum Search<'g> {
    Solver(Box<Solver<'g>>),
    Sampler(Box<ChanceUct<'g>>),
}

pub(crate) struct Gambler<'g> {
    game: RewardGame<'g>,
    search: Search<'g>,
    stakes: Stakes<'g>,
    config: &'g EngineConfig,
    persona: &'g str,
}

impl Stakes<'_> {
    /// About the plays from the start.
    pub(crate) fn question(&self, max_positions: usize, plays: usize) -> Question<'_> {
        Question {
            measures: &self.measures,
            win: self.win,
            history: &[],
            next: None,
            max_positions,
            plays,
            seed: self.dice,
        }
    }
}

impl<'g> Gambler<'g> {
    /// `seed` is for its own search.
    pub(crate) fn new(
        game: RewardGame<'g>,
        stakes: Stakes<'g>,
        config: &'g EngineConfig,
        persona: &'g str,
        seed: Seed,
    ) -> Self {
        let game = game.until(&config.cancellation);
        let sampler = |exploration, is_strong| {
            Search::Sampler(Box::new(ChanceUct::new(
                game,
                exploration,
                is_strong,
                config.iterations,
                seed,
            )))
        };
        let search = match config.engine {
            Engine::Uct => sampler(config.exploration, false),
            Engine::Mcts => sampler(config.mcts.exploration, true),
            Engine::Guided | Engine::Exact => {
                Search::Solver(Box::new(Solver::new(game, config.nodes(config.iterations))))
            }
        };
        Self {
            game,
            search,
            stakes,
            config,
            persona,
        }
    }

    fn attempt(&mut self) -> (Forecast, Vec<Vec<OpId>>) {
        let (decider, plays): (&mut dyn Decider, _) = match &mut self.search {
            Search::Solver(solver) => (&mut **solver, SOLVER_PLAYS),
            Search::Sampler(sampler) => (&mut **sampler, SAMPLER_PLAYS),
        };
        let question = self.stakes.question(
            self.config.nodes(self.config.iterations) / NODES_PER_POSITION,
            plays,
        );
        let forecast = expected::forecast(self.game, decider, &question);
        let sample = |number| expected::play(self.game, decider, self.stakes.dice.at(number));
        (forecast, (0..SAMPLES).map(sample).collect())
    }
}

impl Player for Gambler<'_> {
    fn play(&mut self) -> Result<Attempt, Error> {
        let bracket = match &mut self.search {
            Search::Solver(solver) => Some(solver.solve()),
            Search::Sampler(_) => None,
        };
        let attempt = self.attempt();
        let (mut forecast, samples) = self.config.unless_cancelled(attempt)?;
        // The search may know the value of a policy that has too many outcomes to follow.
        let proved = bracket.filter(|it| forecast.plays.is_some() && it.is_reached_by(it.lower));
        forecast.utility = proved.map_or(forecast.utility, |it| Estimate::exact(it.lower));
        let is_known = forecast.plays.is_none() || proved.is_some();
        let is_optimal =
            is_known && bracket.is_some_and(|it| it.is_reached_by(forecast.utility.value));
        self.config.accept(is_optimal, self.persona)?;
        let bound = bracket.map(|it| it.upper).filter(|it| it.is_finite());
        Ok(Attempt {
            plan: samples[0].clone(),
            is_optimal,
            bound,
            forecast: Some(forecast),
            samples,
        })
    }

    fn review(&mut self, trace: &[OpId], iterations: u32) -> Result<Tally, Error> {
        let task = self.game.world();
        let tally = match &mut self.search {
            Search::Solver(solver) => {
                Tally::of_review(&solver.review(trace, self.config.nodes(iterations)))
            }
            Search::Sampler(sampler) => {
                let agrees = |step: usize| {
                    sampler.choose(&trace[..step], iterations)
                        == Some(task.first_outcome(trace[step]))
                };
                (0..trace.len())
                    .map(agrees)
                    .map(|agrees| Tally::step(agrees, false))
                    .sum()
            }
        };
        self.config.accept(
            self.config.unless_cancelled(tally)?.unproved == 0,
            self.persona,
        )?;
        Ok(tally)
    }
}
