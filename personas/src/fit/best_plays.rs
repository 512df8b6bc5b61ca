//! The planner's answers for one set of weights.

use crate::engine::EngineConfig;
use crate::world::World;
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::expected::{Question, Solver, forecast};
use questlab_search::guided::Guided;
use questlab_search::simulator::{Game, RewardGame};
use questlab_task::OpId;

/// Under weights whose best play cannot be proved, most further proofs fail too. Each failure then
/// quarters the iterations, down to these.
const FEWEST_ITERATIONS: u32 = 10;
/// Under chance, an answer follows its outcomes through so many positions for each iteration, or else draws so many plays.
const POSITIONS_PER_ITERATION: usize = 20;
const PLAYS: usize = 200;

/// The iterations of a search: for its bounds, and then for each question.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub(super) bounds: u32,
    pub(super) each: u32,
}

impl Effort {
    pub(super) fn tenth(self) -> Self {
        Self {
            bounds: self.bounds.div_ceil(10),
            each: self.each.div_ceil(10),
        }
    }
}

/// The length and the outcome of the best play after each of these histories. Under chance, the last step of each
/// may have any of its outcomes.
pub(super) fn best_plays(
    world: &World<'_>,
    weights: &[f64],
    engine: &EngineConfig,
    effort: Effort,
    histories: impl Iterator<Item = Vec<OpId>>,
) -> Result<Vec<(usize, Vec<f64>)>, Error> {
    let rewards = world.rewards_for(weights);
    let game = Game::new(world.task(), &rewards, world.personas().max_steps);
    let game = game.until(&engine.cancellation);
    if world.has_chance() {
        return engine.unless_cancelled(under_chance(world, game, engine, effort, histories));
    }
    let mut search = Guided::new(game, engine.budget(effort.bounds), Seed::new(0));
    let is_provable = search.play().is_optimal;
    let mut iterations = if is_provable {
        effort.each
    } else {
        effort.tenth().each
    };
    let totals = world.totaller();
    let mut plays = Vec::new();
    for history in histories {
        let found = search.play_after(&history, engine.budget(iterations));
        let found = engine.unless_cancelled(found)?;
        if !found.is_optimal && !is_provable {
            iterations = (iterations / 4).max(FEWEST_ITERATIONS).min(iterations);
        }
        plays.push((found.trace.actions.len(), totals(&found.trace.actions)));
    }
    Ok(plays)
}

fn under_chance(
    world: &World<'_>,
    game: RewardGame<'_>,
    engine: &EngineConfig,
    effort: Effort,
    histories: impl Iterator<Item = Vec<OpId>>,
) -> Vec<(usize, Vec<f64>)> {
    let stakes = world.stakes(Seed::new(0));
    let mut solver = Solver::new(game, engine.nodes(effort.each));
    let answer = |mut history: Vec<OpId>| {
        let next = history.pop();
        let question = Question {
            history: &history,
            next,
            ..stakes.question(POSITIONS_PER_ITERATION * effort.each as usize, PLAYS)
        };
        let found = forecast(game, &mut solver, &question);
        (found.steps as usize, found.measures)
    };
    histories.map(answer).collect()
}
