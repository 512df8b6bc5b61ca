//! The weights that explain recorded plays best, as Holmgård et al. (2014) fit personas to people.
//!
//! The model is a player who takes a best action, or now and then slips and takes any. The weights
//! maximise its likelihood, less a price for each that is not 0. They are judged on plays that were
//! left out.

mod best_plays;
mod evidence;
mod ranges;
mod search;

pub use evidence::Demonstration;
pub use ranges::WeightRange;

use crate::chance::Gambler;
use crate::engine::{Engine, EngineConfig};
use crate::file::Personas;
use crate::player::{Planning, Player};
use crate::ratio::Tally;
use best_plays::Effort;
use evidence::Evidence;
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, tidy};
use questlab_search::simulator::Game;
use questlab_search::{Seed, parallel};

/// The plays are dealt into at most so many folds, and each is left out in turn.
const FOLDS: usize = 4;
/// The most weights that the planner is asked about in one fit.
const MAX_ROUNDS: usize = 15;
/// The log-likelihood that a weight must gain, or else it is 0. It is more than explaining one slip
/// among a few actions gains.
const PRICE_OF_WEIGHT: f64 = 2.0;

/// How well some weights predict some plays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prediction {
    /// The steps that are among their best.
    pub tally: Tally,
    /// The steps that they are expected to take, if they break ties at random.
    pub expected_matches: f64,
}

/// A persona that was fitted to recorded plays.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// By measure. Only their ratios matter.
    pub weights: IndexMap<String, f64>,
    /// By measure.
    pub ranges: IndexMap<String, WeightRange>,
    /// The measures whose weights could as well be 0 as be of any size, or for which others can stand in.
    pub undetermined: Vec<String>,
    /// On the plays that it was fitted to.
    pub in_sample: Prediction,
    /// Each play by weights that were fitted without it. `None` if there is only one.
    pub left_out: Option<Prediction>,
    /// The personas of the file, by name.
    pub personas: IndexMap<String, Prediction>,
    /// The steps that a player is expected to match who takes any action.
    pub random_matches: f64,
}

struct Fitter<'w> {
    evidence: Evidence<'w>,
    plays: &'w [Demonstration<'w>],
    engine: &'w EngineConfig,
    effort: Effort,
    /// The weights of the file's personas.
    stock: Vec<Vec<f64>>,
    observe: &'w (dyn Fn() + Sync),
}

impl Fitter<'_> {
    fn score(&self, weights: &[f64], plays: &[usize]) -> f64 {
        let used = weights.iter().filter(|&&weight| weight != 0.0).count();
        self.evidence.log_likelihood(weights, plays) - PRICE_OF_WEIGHT * used as f64
    }

    /// Asks the planner about the best weights so far, until what it finds no longer speaks against them.
    fn fit(&mut self, plays: &[usize], seed: Seed) -> Result<Vec<f64>, Error> {
        let mut asked = self.stock.clone();
        for round in 0..MAX_ROUNDS {
            let score = |weights: &[f64]| self.score(weights, plays);
            let weights = search::maximise(&score, &asked, seed.at(round))?;
            let hoped = score(&weights);
            self.evidence.ask(&weights, self.effort)?;
            let is_confirmed = self.score(&weights, plays) >= hoped - 1e-9;
            asked.push(weights);
            if is_confirmed {
                break;
            }
        }
        (self.observe)();
        let best = asked
            .into_iter()
            .max_by(|a, b| self.score(a, plays).total_cmp(&self.score(b, plays)));
        Ok(best.expect("there was a round"))
    }

    /// The planner must have been asked about the weights.
    fn predict(&self, weights: &[f64], plays: &[usize]) -> Result<Prediction, Error> {
        let review = |&play: &usize| {
            let Demonstration { world, steps } = self.plays[play];
            let rewards = world.rewards_for(weights);
            let game = Game::new(world.task(), &rewards, world.personas().max_steps);
            let seed = Seed::new(0);
            if world.has_chance() {
                return Gambler::new(game, world.stakes(seed), self.engine, Fit::NAME, seed)
                    .review(steps, self.effort.each);
            }
            Planning::new(game, self.engine, Fit::NAME, seed).review(steps, self.effort.each)
        };
        let tallies = parallel::try_map(plays.iter(), review)?;
        // The review may have found better plays than the evidence has.
        let expected = |(&play, tally): (&usize, &Tally)| {
            self.evidence
                .expected_matches(weights, &[play])
                .min(tally.ratio.agreed as f64)
        };
        Ok(Prediction {
            expected_matches: plays.iter().zip(&tallies).map(expected).sum(),
            tally: tallies.into_iter().sum(),
        })
    }

    fn cross_validate(&mut self, seed: Seed) -> Result<Option<Prediction>, Error> {
        let folds = folds(self.plays.len());
        let mut total = Prediction::default();
        for fold in 0..folds {
            let (left_out, kept): (Vec<_>, Vec<_>) =
                (0..self.plays.len()).partition(|play| play % folds == fold);
            let weights = self.fit(&kept, seed.at(fold))?;
            let found = self.predict(&weights, &left_out)?;
            total.tally = [total.tally, found.tally].into_iter().sum();
            total.expected_matches += found.expected_matches;
        }
        Ok((folds > 0).then_some(total))
    }

    /// Far from the weights that the planner was asked about, the evidence misses plays. So it is
    /// asked about the ends of the range, too.
    fn range(
        &mut self,
        weights: &[f64],
        measure: usize,
        plays: &[usize],
    ) -> Result<WeightRange, Error> {
        let range = |evidence: &Evidence<'_>| {
            WeightRange::new(
                |weights| evidence.log_likelihood(weights, plays),
                weights,
                measure,
            )
        };
        for probe in range(&self.evidence).probes(weights) {
            self.evidence.ask(
                &search::replaced(weights, measure, probe),
                self.effort.tenth(),
            )?;
        }
        (self.observe)();
        Ok(range(&self.evidence))
    }
}

fn folds(plays: usize) -> usize {
    if plays < 2 { 0 } else { plays.min(FOLDS) }
}

impl Fit {
    /// The name of the fitted persona.
    pub const NAME: &str = "Fitted";

    /// How often [`Self::new`] calls `observe`.
    pub fn stages(plays: usize, personas: &Personas) -> usize {
        personas.weights.len() + folds(plays) + 1 + personas.measures.len()
    }

    /// Fits on the current rayon pool. Every world's personas must come from one file. The search for
    /// each question takes about as long as so many `iterations`.
    pub fn new(
        plays: &[Demonstration<'_>],
        iterations: u32,
        seed: Seed,
        observe: &(dyn Fn() + Sync),
    ) -> Result<Self, Error> {
        if plays.is_empty() || plays.iter().any(|play| play.steps.is_empty()) {
            return Err(
                Diagnostic::error("a fit needs one or more plays, and each needs a step").into(),
            );
        }
        let personas = plays[0].world.personas();
        if personas.measures.is_empty() {
            let no_measures = Diagnostic::error("the file defines no measure to weigh");
            return Err(no_measures.in_file(personas.source().name()).into());
        }
        let mut engine = EngineConfig::new(Engine::Guided);
        engine.iterations = engine.iterations.max(iterations);
        let engine = &engine;
        let effort = Effort {
            bounds: engine.iterations,
            each: iterations,
        };
        engine.check()?;
        let stock = personas.weights.values().cloned().collect();
        let mut fitter = Fitter {
            evidence: Evidence::new(plays, engine),
            plays,
            engine,
            effort,
            stock,
            observe,
        };
        let all: Vec<_> = (0..plays.len()).collect();
        let mut predictions = IndexMap::new();
        for (name, weights) in &personas.weights {
            fitter.evidence.ask(weights, effort)?;
            predictions.insert(name.clone(), fitter.predict(weights, &all)?);
            observe();
        }
        let left_out = fitter.cross_validate(seed.named("folds"))?;
        let weights = fitter.fit(&all, seed)?;
        let mut ranges = Vec::new();
        for measure in 0..weights.len() {
            ranges.push(fitter.range(&weights, measure, &all)?);
        }
        let contrasts = fitter.evidence.contrasts();
        let is_undetermined = |&(_, measure): &(String, usize)| {
            ranges[measure].is_open_from_zero() || ranges::is_collinear(&contrasts, measure)
        };
        let names = || personas.measures.iter().map(|measure| measure.name.clone());
        Ok(Self {
            undetermined: names()
                .zip(0..)
                .filter(is_undetermined)
                .map(|(name, _)| name)
                .collect(),
            ranges: names().zip(ranges).collect(),
            in_sample: fitter.predict(&weights, &all)?,
            left_out,
            personas: predictions,
            random_matches: tidy(
                fitter
                    .evidence
                    .expected_matches(&vec![0.0; weights.len()], &all),
            ),
            weights: names().zip(weights).collect(),
        })
    }

    /// The text of a persona file: that of `personas`, with the fitted persona in place of theirs.
    pub fn persona_file(&self, personas: &Personas) -> String {
        let mut file: toml::Table = personas
            .source()
            .text()
            .parse()
            .expect("it was read as TOML");
        file.remove("aliases");
        let weights = self
            .weights
            .iter()
            .map(|(name, &weight)| (name.clone(), toml::Value::from(weight)));
        let fitted = toml::Table::from_iter([(
            Self::NAME.to_owned(),
            toml::Table::from_iter(weights).into(),
        )]);
        file.insert("personas".into(), fitted.into());
        file.to_string()
    }
}
