//! The fitness of a world, from 0 to 100.
//!
//! The paper's: each persona's utility is scaled to the range seen so far, and the personas share
//! the 100 points. The ranges grow, so scores stay raw and fitness is recomputed.

use super::Study;
use super::settings::Aim;
use questlab_domains::Genome;
use questlab_pddl::{Error, tidy};
use questlab_personas::{Agreement, Ending};
use questlab_search::evolution::Objective;
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Score {
    /// Empty for a world that the study does not admit.
    pub(super) utilities: Vec<f64>,
    pub(super) endings: Vec<Ending>,
    /// Measured only when it is the objective.
    agreement: Option<f64>,
}

pub(super) struct Fitness<'s> {
    study: &'s Study,
    seed: Seed,
    /// Each persona's lowest and highest utility.
    ranges: Vec<(f64, f64)>,
}

impl<'s> Fitness<'s> {
    /// The stream of the plays that score worlds under a seed.
    pub(super) fn seed(seed: u64) -> Seed {
        Seed::new(seed).named("fitness")
    }

    pub(super) fn new(study: &'s Study, seed: u64) -> Self {
        Self {
            study,
            seed: Self::seed(seed),
            ranges: vec![(f64::INFINITY, f64::NEG_INFINITY); study.fitness_personas.len()],
        }
    }
}

/// A negative weight rewards a low utility. A persona that scores the same everywhere is content.
fn weighted_share(
    utilities: &[f64],
    ranges: &[(f64, f64)],
    weights: impl Iterator<Item = f64>,
) -> f64 {
    let (mut earned, mut possible) = (0.0, 0.0);
    for ((utility, &(lowest, highest)), weight) in utilities.iter().zip(ranges).zip(weights) {
        let from_worst = if weight < 0.0 { highest - utility } else { utility - lowest };
        earned +=
            weight.abs() * if highest > lowest { from_worst / (highest - lowest) } else { 1.0 };
        possible += weight.abs();
    }
    earned / possible
}

impl Objective<Genome> for Fitness<'_> {
    type Score = Score;
    type Error = Error;

    fn evaluate(&self, genome: &Genome) -> Result<Score, Error> {
        let Study { settings, fitness_personas, agreement_personas, .. } = self.study;
        if !self.study.admits(genome)? {
            return Ok(Score::default());
        }
        let (world, seed) = (self.study.world(genome)?, self.study.seed_for(genome, self.seed));
        let engine = settings.evolution.engine();
        let play =
            |&persona| world.play(persona, &engine, seed).map(|play| (play.utility, play.ending));
        let (utilities, endings) =
            in_order(fitness_personas.par_iter().map(play))?.into_iter().unzip();
        let mut agreement = None;
        if settings.evolution.objective == Aim::Disagreement {
            let mut config = settings.agreement.config(engine.engine);
            config.engine = engine;
            agreement = Agreement::measure(&world, agreement_personas, &config, seed)?
                .between_personas()
                .value();
        }
        Ok(Score { utilities, endings, agreement })
    }

    fn observe(&mut self, score: &Score) {
        for ((lowest, highest), &utility) in self.ranges.iter_mut().zip(&score.utilities) {
            (*lowest, *highest) = (lowest.min(utility), highest.max(utility));
        }
    }

    fn fitness(&self, score: &Score) -> f64 {
        let settings = &self.study.settings.evolution;
        let share = match settings.objective {
            _ if score.utilities.is_empty() => 0.0,
            Aim::Utility => {
                weighted_share(&score.utilities, &self.ranges, settings.weights.values().copied())
            }
            Aim::Disagreement => 1.0 - score.agreement.unwrap_or(1.0),
        };
        tidy(100.0 * share)
    }

    fn niche(&self, score: &Score) -> Vec<i64> {
        let width = self.study.settings.evolution.niche_width;
        score.utilities.iter().map(|utility| tidy(utility / width).floor() as i64).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_persona_earns_its_share_of_its_range() {
        let (utilities, ranges) =
            ([7.0, 3.0, 1.0, 2.0], [(3.0, 7.0), (3.0, 8.0), (0.0, 4.0), (2.0, 2.0)]);
        let share = |weights: [f64; 4]| weighted_share(&utilities, &ranges, weights.into_iter());
        assert_eq!(share([1.0; 4]), (25.0 + 0.0 + 6.25 + 25.0) / 100.0);
        assert_eq!(share([3.0, 0.0, -1.0, 0.0]), (3.0 + 0.75) / 4.0);
    }
}
