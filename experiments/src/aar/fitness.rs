//! The fitness of a world, from 0 to 100.
//!
//! The paper's: each persona's utility is scaled to the range seen so far, and the personas share
//! the 100 points. The ranges grow, so scores stay raw and fitness is recomputed. A manifest may
//! mix that with disagreement, and with how near a level comes to a win rate or a curve of frustration.

use super::lab::{Cast, RunId, Winnability, ground};
use super::{Lab, Study, Subject};
use crate::experiment::Job;
use questlab_pddl::{Error, tidy};
use questlab_personas::{Agreement, Ending};
use questlab_search::evolution::Objective;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Score {
    /// Empty for a world that the study does not admit.
    pub(super) utilities: Vec<f64>,
    pub(super) endings: Vec<Ending>,
    /// This and the next two are measured only where they count.
    pub(super) winnability: Option<Winnability>,
    agreement: Option<f64>,
    /// That of [`Subject::closeness`].
    pub(super) closeness: Option<(f64, Vec<f64>)>,
}

pub(super) struct Fitness<'s, S: Subject> {
    lab: &'s Lab<'s, S>,
    run: RunId,
    job: &'s Job<'s>,
    /// Each persona's lowest and highest utility.
    ranges: Vec<(f64, f64)>,
}

impl<'s, S: Subject> Fitness<'s, S> {
    pub(super) fn new(lab: &'s Lab<'s, S>, run: RunId, job: &'s Job<'s>) -> Self {
        let ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); lab.study.fitness_personas.len()];
        Self {
            lab,
            run,
            job,
            ranges,
        }
    }

    fn score(&self, genome: &S::Genome) -> Result<Score, Error> {
        let Study {
            settings,
            fitness_personas,
            agreement_personas,
            ..
        } = self.lab.study;
        let built = self.lab.space.build(genome)?;
        let winnability = settings
            .winnable_only
            .then(|| Winnability::of(&built))
            .transpose()?;
        if winnability.is_some_and(|found| found != Winnability::Winnable) {
            return Ok(Score {
                winnability,
                ..Score::default()
            });
        }
        let world = ground(&built)?;
        let engine = settings.evolution.engine();
        let cast = Cast {
            personas: fitness_personas,
            engine: &engine,
            seed: self.run.scoring(),
        };
        let plays = self.lab.play(cast, genome, &world)?;
        let (utilities, endings) = plays.iter().map(|play| (play.utility, play.ending)).unzip();
        let mix = settings.evolution.mix();
        let mut agreement = None;
        if mix.disagreement > 0.0 {
            let mut config = settings.agreement.config(engine.engine);
            config.engine = engine;
            let seed = self.lab.seed_for(genome, self.run.scoring());
            agreement = Agreement::measure(&world, agreement_personas, &config, seed)?
                .between_personas()
                .value();
        }
        let closeness = (mix.win_rate + mix.frustration > 0.0)
            .then(|| self.lab.space.closeness(genome, self.lab.study));
        Ok(Score {
            utilities,
            endings,
            winnability,
            agreement,
            closeness: closeness.transpose()?,
        })
    }
}

/// A negative weight rewards a low utility. A persona that scores the same everywhere is content.
fn weighted_share(
    utilities: &[f64],
    ranges: &[(f64, f64)],
    weights: impl Iterator<Item = f64>,
) -> f64 {
    let mut earned = 0.0;
    let mut possible = 0.0;
    for ((utility, &(lowest, highest)), weight) in utilities.iter().zip(ranges).zip(weights) {
        let from_worst = if weight < 0.0 {
            highest - utility
        } else {
            utility - lowest
        };
        earned += weight.abs()
            * if highest > lowest {
                from_worst / (highest - lowest)
            } else {
                1.0
            };
        possible += weight.abs();
    }
    earned / possible
}

impl<S: Subject> Objective<S::Genome> for Fitness<'_, S> {
    type Score = Score;
    type Error = Error;

    fn evaluate(&self, genome: &S::Genome) -> Result<Score, Error> {
        let key = format!("{}, score of {}", self.run, self.lab.space.name(genome));
        self.job.remember(&key, || self.score(genome))
    }

    fn observe(&mut self, score: &Score) {
        for ((lowest, highest), &utility) in self.ranges.iter_mut().zip(&score.utilities) {
            (*lowest, *highest) = (lowest.min(utility), highest.max(utility));
        }
    }

    fn fitness(&self, score: &Score) -> f64 {
        if score.utilities.is_empty() {
            return 0.0;
        }
        let settings = &self.lab.study.settings.evolution;
        // A space has a win rate or frustration, and never both.
        let closeness = score
            .closeness
            .as_ref()
            .map_or(0.0, |(closeness, _)| *closeness);
        let shares = [
            weighted_share(
                &score.utilities,
                &self.ranges,
                settings.weights.values().copied(),
            ),
            1.0 - score.agreement.unwrap_or(1.0),
            closeness,
            closeness,
        ];
        let weights = settings.mix().weights();
        let earned: f64 = shares
            .iter()
            .zip(weights)
            .map(|(share, weight)| share * weight)
            .sum();
        tidy(100.0 * earned / weights.iter().sum::<f64>())
    }

    fn niche(&self, score: &Score) -> Vec<i64> {
        let width = self.lab.study.settings.evolution.niche_width;
        score
            .utilities
            .iter()
            .map(|utility| tidy(utility / width).floor() as i64)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_persona_earns_its_share_of_its_range() {
        let utilities = [7.0, 3.0, 1.0, 2.0];
        let ranges = [(3.0, 7.0), (3.0, 8.0), (0.0, 4.0), (2.0, 2.0)];
        let share = |weights: [f64; 4]| weighted_share(&utilities, &ranges, weights.into_iter());
        assert_eq!(share([1.0; 4]), (25.0 + 0.0 + 6.25 + 25.0) / 100.0);
        assert_eq!(share([3.0, 0.0, -1.0, 0.0]), (3.0 + 0.75) / 4.0);
    }
}
