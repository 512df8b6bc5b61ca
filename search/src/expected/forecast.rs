//! What a policy is worth: exactly, by following all its outcomes, or else as a mean over plays.

use crate::nondeterministic::Estimate;
use crate::simulator::{Episode, RewardGame, Rewards, Utility};
use crate::{Generator, Seed};
use indexmap::IndexMap;
use questlab_pddl::tidy;
use questlab_task::{Condition, OpId, QueryInstance, State, Task};
use rand::RngExt;
use std::collections::{BTreeMap, HashMap};

/// A chance that no sum can feel.
const NEGLIGIBLE: f64 = 1e-20;

/// A policy.
pub trait Decider {
    /// Whether it may decide differently in the same position.
    fn is_random(&self) -> bool;

    /// The next steps, each by its first outcome, of which only the last may have several. There are none at a dead end.
    fn decide(&mut self, state: &State, steps_left: u32, generator: &mut Generator) -> Vec<OpId>;
}

/// The luck of one play. Players with the same seed get the same roll for their first fight, for their second,
/// and so on for each action, whatever they do in between.
#[derive(Clone, Debug)]
pub struct Dice {
    seed: Seed,
    rolls: HashMap<usize, usize>,
}

impl Dice {
    /// Before the first roll.
    pub fn new(seed: Seed) -> Self {
        Self {
            seed,
            rolls: HashMap::new(),
        }
    }

    /// The outcome that a step has.
    pub fn roll(&mut self, task: &Task, op: OpId) -> OpId {
        if task.is_certain(op) {
            return op;
        }
        let action = task.operator(op).action().index();
        let rolls = self.rolls.entry(action).or_default();
        *rolls += 1;
        task.outcome_at(op, self.seed.at(action).at(*rolls).generator().random())
    }
}

/// What to work out.
#[derive(Clone, Copy)]
pub struct Question<'q> {
    /// Further utilities, whose means are wanted.
    pub measures: &'q [Rewards<&'q QueryInstance>],
    /// What counts as a win at the end, if that can ever hold.
    pub win: Option<&'q Condition>,
    /// The outcomes so far.
    pub history: &'q [OpId],
    /// A step that the player must take next.
    pub next: Option<OpId>,
    /// The most positions to follow exactly.
    pub max_positions: usize,
    /// The plays for an estimate, past that.
    pub plays: usize,
    /// Of those plays. Play `n` has the dice of `seed.at(n)`.
    pub seed: Seed,
}

/// How the plays of a policy turn out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Forecast {
    /// The expected utility.
    pub utility: Estimate,
    /// Its standard deviation from play to play.
    pub deviation: f64,
    /// The lowest utility of a play, and the highest.
    pub range: [f64; 2],
    /// The chance of a win.
    pub win_rate: f64,
    /// The expected number of steps.
    pub steps: f64,
    /// The mean of each of the question's measures.
    pub measures: Vec<f64>,
    /// The number of plays that these rest on. `None` if they are exact.
    pub plays: Option<usize>,
}

/// Plays that have come to one position, summed up.
#[derive(Clone)]
struct Bundle {
    chance: f64,
    /// Of the utility so far: its mean, its variance and its range.
    mean: f64,
    variance: f64,
    range: [f64; 2],
    /// The means of the measures, and then of the steps and the wins.
    totals: Vec<f64>,
}

impl Bundle {
    fn merge(&mut self, other: &Self) {
        let share = other.chance / (self.chance + other.chance);
        let gap = other.mean - self.mean;
        self.variance += share * (other.variance - self.variance + (1.0 - share) * gap * gap);
        self.mean += share * gap;
        self.range = [
            self.range[0].min(other.range[0]),
            self.range[1].max(other.range[1]),
        ];
        for (own, other) in self.totals.iter_mut().zip(&other.totals) {
            *own += share * (other - *own);
        }
        self.chance += other.chance;
    }
}

struct Scorer<'s> {
    game: RewardGame<'s>,
    question: &'s Question<'s>,
}

impl Scorer<'_> {
    fn earn(&self, bundle: &mut Bundle, reward: impl Fn(&Rewards<&QueryInstance>) -> f64) {
        let own = reward(self.game.utility());
        bundle.mean += own;
        bundle.range = bundle.range.map(|it| it + own);
        for (total, measure) in bundle.totals.iter_mut().zip(self.question.measures) {
            *total += reward(measure);
        }
    }

    fn start(&self, history: &[OpId]) -> (Episode<State>, Bundle) {
        let mut episode = self.game.start();
        let totals = vec![0.0; self.question.measures.len() + 2];
        let mut bundle = Bundle {
            chance: 1.0,
            mean: 0.0,
            variance: 0.0,
            range: [0.0; 2],
            totals,
        };
        self.earn(&mut bundle, |rewards| rewards.for_state(&episode.state));
        for &outcome in history {
            self.step(&mut episode, &mut bundle, outcome);
        }
        (episode, bundle)
    }

    fn step(&self, episode: &mut Episode<State>, bundle: &mut Bundle, outcome: OpId) {
        self.earn(bundle, |rewards| rewards.for_step(&episode.state, outcome));
        self.game.step(episode, outcome);
        self.earn(bundle, |rewards| rewards.for_state(&episode.state));
    }

    fn finish(&self, episode: &Episode<State>, mut bundle: Bundle, all: &mut Option<Bundle>) {
        self.earn(&mut bundle, |rewards| rewards.for_end(&episode.state));
        let is_won = self
            .question
            .win
            .is_some_and(|win| win.holds(episode.state.view()));
        bundle.totals[self.question.measures.len()..]
            .copy_from_slice(&[episode.steps.into(), is_won.into()]);
        match all {
            Some(all) => all.merge(&bundle),
            None => *all = Some(bundle),
        }
    }

    /// `None` if there are too many positions.
    fn exact(&self, decider: &mut dyn Decider) -> Option<Bundle> {
        let task = self.game.world();
        let (start, whole) = self.start(self.question.history);
        let mut open =
            BTreeMap::from([(start.steps, IndexMap::from([(start.state.clone(), whole)]))]);
        let mut forced = self.question.next;
        let mut generator = self.question.seed.generator();
        let mut positions = 0;
        let mut all = None;
        while let Some((steps, layer)) = open.pop_first() {
            positions += layer.len();
            (positions <= self.question.max_positions && !self.game.is_cancelled()).then_some(())?;
            for (state, mut bundle) in layer.into_iter().filter(|(_, it)| it.chance > NEGLIGIBLE) {
                let mut episode = Episode {
                    state,
                    steps,
                    earned: 0.0,
                };
                let mut route = decision(self.game, decider, &episode, &mut forced, &mut generator);
                let Some(last) = route.pop() else {
                    self.finish(&episode, bundle, &mut all);
                    continue;
                };
                for op in route {
                    self.step(&mut episode, &mut bundle, op);
                }
                for outcome in task.outcomes(last) {
                    let mut next = episode.clone();
                    let mut share = bundle.clone();
                    share.chance *= task
                        .probability(outcome)
                        .expect("the task has probabilities");
                    self.step(&mut next, &mut share, outcome);
                    let layer = open.entry(next.steps).or_default();
                    layer
                        .entry(next.state)
                        .and_modify(|known| known.merge(&share))
                        .or_insert(share);
                }
            }
        }
        all
    }

    fn sampled(&self, decider: &mut dyn Decider) -> (Bundle, Vec<f64>) {
        let Question {
            history,
            next,
            plays,
            seed,
            ..
        } = *self.question;
        let mut utilities = Vec::new();
        let mut all = None;
        for number in 0..plays.max(2) {
            let (episode, bundle) =
                self.start(&play_on(self.game, decider, history, next, seed.at(number)));
            utilities.push(self.game.score(&episode));
            self.finish(&episode, bundle, &mut all);
        }
        (all.expect("there was a play"), utilities)
    }
}

/// There are no steps once the episode is over.
fn decision(
    game: RewardGame<'_>,
    decider: &mut dyn Decider,
    episode: &Episode<State>,
    forced: &mut Option<OpId>,
    generator: &mut Generator,
) -> Vec<OpId> {
    if game.is_stopped(episode) || game.is_cancelled() {
        return Vec::new();
    }
    let steps_left = game.steps_left(episode);
    let mut route = forced.take().map_or_else(
        || decider.decide(&episode.state, steps_left, generator),
        |op| vec![op],
    );
    route.truncate(steps_left as usize);
    route
}

fn play_on(
    game: RewardGame<'_>,
    decider: &mut dyn Decider,
    history: &[OpId],
    mut forced: Option<OpId>,
    seed: Seed,
) -> Vec<OpId> {
    let mut dice = Dice::new(seed);
    let mut generator = seed.named("choices").generator();
    let mut episode = game.replay(history);
    let mut outcomes = history.to_vec();
    loop {
        let route = decision(game, decider, &episode, &mut forced, &mut generator);
        if route.is_empty() {
            return outcomes;
        }
        for op in route {
            let outcome = dice.roll(game.world(), op);
            game.step(&mut episode, outcome);
            outcomes.push(outcome);
        }
    }
}

/// The outcomes of one play, under the dice of a seed.
pub fn play(game: RewardGame<'_>, decider: &mut dyn Decider, seed: Seed) -> Vec<OpId> {
    play_on(game, decider, &[], None, seed)
}

/// How a policy's plays turn out, the history included.
pub fn forecast<'q>(
    game: RewardGame<'q>,
    decider: &mut dyn Decider,
    question: &'q Question<'q>,
) -> Forecast {
    let scorer = Scorer { game, question };
    let (mut all, utility, plays) = match (!decider.is_random())
        .then(|| scorer.exact(decider))
        .flatten()
    {
        Some(all) => (all.clone(), Estimate::exact(all.mean), None),
        None => {
            let (all, utilities) = scorer.sampled(decider);
            (all, Estimate::of_samples(&utilities), Some(utilities.len()))
        }
    };
    let last = all.totals.split_off(question.measures.len());
    Forecast {
        utility,
        deviation: tidy(all.variance.max(0.0).sqrt()),
        range: all.range.map(tidy),
        steps: tidy(last[0]),
        win_rate: tidy(last[1]),
        measures: all.totals.into_iter().map(tidy).collect(),
        plays,
    }
}
