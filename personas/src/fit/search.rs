//! The search for weights. A score is a step function of them, so there is no gradient to follow.

use questlab_pddl::Error;
use questlab_search::evolution::{Evolution, EvolutionConfig, Maximise, Variation};
use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

const GENERATIONS: usize = 120;
const POPULATION: usize = 24;
const CHILDREN: usize = 48;
/// The rungs of a ladder of weights, for each power of ten.
pub(super) const RUNGS_PER_DECADE: i32 = 12;
/// A weight's plateau is followed over so many powers of ten each way.
const DECADES: i32 = 3;
/// On a plateau without an end, a weight keeps so many rungs from the edge.
const MARGIN: i32 = 6;

/// To so many significant digits, and within what a persona can weigh without loss.
pub(super) fn rounded(weight: f64, digits: usize) -> f64 {
    let weight = if weight.abs() < 1e-6 {
        0.0
    } else {
        weight.clamp(-1e6, 1e6)
    };
    format!("{weight:.*e}", digits - 1)
        .parse()
        .expect("a number")
}

/// A weight so many rungs further from 0.
pub(super) fn climbed(weight: f64, rungs: i32) -> f64 {
    rounded(
        weight * libm::exp10(f64::from(rungs) / f64::from(RUNGS_PER_DECADE)),
        2,
    )
}

pub(super) fn replaced(weights: &[f64], measure: usize, weight: f64) -> Vec<f64> {
    let mut changed = weights.to_vec();
    changed[measure] = weight;
    changed
}

fn of_bits(genome: &[u64]) -> Vec<f64> {
    genome.iter().copied().map(f64::from_bits).collect()
}

/// Weights as genomes, by their bits.
struct Weights<'s> {
    /// One or more good guesses.
    starts: &'s [Vec<f64>],
}

fn random_weight(generator: &mut Generator) -> f64 {
    let sign = if generator.random() { 1.0 } else { -1.0 };
    rounded(sign * libm::exp10(generator.random_range(-2.5..1.0)), 1)
}

fn mutated(weight: f64, generator: &mut Generator) -> f64 {
    match generator.random_range(0..10) {
        _ if weight == 0.0 => random_weight(generator),
        0 => 0.0,
        1 => random_weight(generator),
        2..5 => rounded(weight * libm::exp10(generator.random_range(-1.0..1.0)), 1),
        _ => rounded(weight * libm::exp10(generator.random_range(-0.25..0.25)), 2),
    }
}

impl Variation for Weights<'_> {
    type Genome = Vec<u64>;

    fn random(&self, generator: &mut Generator) -> Vec<u64> {
        let start = self.starts.choose(generator).expect("there is a start");
        let share_kept = *[0.0, 0.5, 1.0, 1.0]
            .choose(generator)
            .expect("there is a share");
        let weight = |&kept: &f64| match generator.random::<f64>() {
            draw if draw < share_kept => kept,
            _ if generator.random() => random_weight(generator),
            _ => 0.0,
        };
        start.iter().map(weight).map(f64::to_bits).collect()
    }

    fn breed(&self, [one, other]: [&Vec<u64>; 2], generator: &mut Generator) -> Vec<u64> {
        let share_of_other = if generator.random() { 0.5 } else { 0.0 };
        let inherit = |(&own, &other): (&u64, &u64)| {
            f64::from_bits(if generator.random::<f64>() < share_of_other {
                other
            } else {
                own
            })
        };
        let mut child: Vec<_> = one.iter().zip(other).map(inherit).collect();
        for _ in 0..generator.random_range(1..=3) {
            let measure = generator.random_range(..child.len());
            child[measure] = mutated(child[measure], generator);
        }
        child.into_iter().map(f64::to_bits).collect()
    }
}

/// The weights with the highest score that are found, from `starts` and from nothing.
pub(super) fn maximise(
    score: &(impl Fn(&[f64]) -> f64 + Sync),
    starts: &[Vec<f64>],
    seed: Seed,
) -> Result<Vec<f64>, Error> {
    let mut config = EvolutionConfig::default();
    config.mu = POPULATION;
    config.lambda = CHILDREN;
    config.first = Some(10 * CHILDREN);
    let objective = Maximise(|genome: &Vec<u64>| score(&of_bits(genome)));
    let mut evolution = Evolution::new(Weights { starts }, objective, config, seed);
    for _ in 0..GENERATIONS {
        evolution.step()?;
    }
    let mut weights = of_bits(evolution.member(evolution.population()[0]).0);
    for measure in (0..weights.len()).cycle().take(2 * weights.len()) {
        weights[measure] = centred(score, &weights, measure);
    }
    Ok(weights)
}

/// A round weight in the middle of those that score as well. One at the edge would fail on the
/// first new play.
fn centred(score: &impl Fn(&[f64]) -> f64, weights: &[f64], measure: usize) -> f64 {
    let own = weights[measure];
    let least = score(weights) - 1e-9;
    let holds = |weight: f64| score(&replaced(weights, measure, weight)) >= least;
    if holds(0.0) {
        return 0.0;
    }
    let furthest = DECADES * RUNGS_PER_DECADE;
    let edge = |way: i32| {
        (1..furthest)
            .find(|&rungs| !holds(climbed(own, way * rungs)))
            .map(|rungs| way * rungs)
    };
    let rungs = match [-1, 1].map(edge) {
        [Some(low), Some(high)] => (low + high) / 2,
        [Some(low), None] => low + MARGIN,
        [None, Some(high)] => high - MARGIN,
        [None, None] => 0,
    };
    let middle = climbed(own, rungs);
    [rounded(middle, 1), middle]
        .into_iter()
        .find(|&weight| holds(weight))
        .unwrap_or(own)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weight_ends_in_the_middle_of_its_plateau_or_at_0_if_it_does_not_matter() {
        let score = |weights: &[f64]| f64::from((0.1..10.0).contains(&weights[0]));
        let weights = maximise(&score, &[vec![0.11, 7.0]], Seed::new(1)).unwrap();
        assert!(
            (0.8..1.25).contains(&weights[0]) && weights[1] == 0.0,
            "{weights:?}"
        );
    }
}
