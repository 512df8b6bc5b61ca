//! Agreement in the evolved worlds, and in a random sample matched to them.
//!
//! As in the paper, a random world is rejected if it would take the sample's self-agreement
//! further than the tolerance from the evolved worlds'. The draws are bounded: when they run out,
//! the nearest of the rejected worlds fill the sample.

use super::Study;
use crate::manifest::Progress;
use crate::runner::Job;
use crate::stats::{AarAnalysis, AarCounts, Group, WorldCounts, mean_self_agreement};
use indexmap::IndexSet;
use questlab_domains::Genome;
use questlab_pddl::Error;
use questlab_personas::{Agreement, AgreementConfig, Engine, Ratio};
use questlab_search::evolution::Variation;
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

pub(super) struct Comparison {
    pub(super) engine: Engine,
    pub(super) counts: AarCounts,
    pub(super) analysis: AarAnalysis,
    /// Self-agreement after a second, independent search, in evolved and in random worlds.
    pub(super) fresh_self_agreement: [Option<f64>; 2],
    /// The different random worlds that were measured.
    pub(super) draws: usize,
    /// Whether the two groups' self-agreement lies within the tolerance.
    pub(super) is_matched: bool,
}

struct Measured {
    genome: Genome,
    agreement: Agreement,
}

/// What is measured for a [`Comparison`].
#[derive(serde::Serialize, serde::Deserialize)]
struct Sampled {
    /// The evolved and the random worlds, each with its matrix.
    groups: [Vec<(String, Vec<Vec<Ratio>>)>; 2],
    fresh_self_agreement: [Option<f64>; 2],
    draws: usize,
    is_matched: bool,
}

struct Sampler<'s> {
    study: &'s Study,
    config: AgreementConfig,
    seed: Seed,
    job: &'s dyn Progress,
}

fn self_agreement<'m>(worlds: impl IntoIterator<Item = &'m Measured>) -> Option<f64> {
    let diagonal = |world: &Measured| {
        world.agreement.matrix.iter().zip(0..).map(|(row, at)| row[at]).collect()
    };
    mean_self_agreement(&worlds.into_iter().map(diagonal).collect::<Vec<_>>())
}

/// Worlds without any step match only their like.
fn distance(left: Option<f64>, right: Option<f64>) -> f64 {
    left.zip(right).map_or(f64::from(left != right), |(left, right)| (left - right).abs())
}

impl Sampler<'_> {
    fn measure(&self, genomes: &[Genome]) -> Result<Vec<Measured>, Error> {
        let measure = |genome: &Genome| {
            let (world, seed) = (self.study.world(genome)?, self.study.seed_for(genome, self.seed));
            let agreement =
                Agreement::measure(&world, &self.study.agreement_personas, &self.config, seed)?;
            Ok(Measured { genome: genome.clone(), agreement })
        };
        in_order(genomes.par_iter().map(measure))
    }

    fn fresh_self_agreement(&self, worlds: &[Measured]) -> Result<Option<f64>, Error> {
        let again = |Measured { genome, agreement }: &Measured| -> Result<Vec<Ratio>, Error> {
            let (world, seed) = (self.study.world(genome)?, self.study.seed_for(genome, self.seed));
            let ratios = agreement.with_fresh_search(
                &world,
                &self.study.agreement_personas,
                &self.config,
                seed,
            );
            self.job.advance();
            ratios
        };
        Ok(mean_self_agreement(&in_order(worlds.par_iter().map(again))?))
    }

    fn sample(&self, evolved: &[Genome]) -> Result<Sampled, Error> {
        let (settings, evolved) = (&self.study.settings.agreement, self.measure(evolved)?);
        let target = self_agreement(&evolved);
        let (sampled, evolved_fresh) = rayon::join(
            || self.matched_sample(target, settings.worlds),
            || self.fresh_self_agreement(&evolved),
        );
        let (random, draws) = sampled?;
        let named = |Measured { genome, agreement }| {
            (self.study.space.genome_text(&genome), agreement.matrix)
        };
        Ok(Sampled {
            fresh_self_agreement: [evolved_fresh?, self.fresh_self_agreement(&random)?],
            is_matched: distance(self_agreement(&random), target) <= settings.tolerance,
            groups: [evolved, random].map(|worlds| worlds.into_iter().map(named).collect()),
            draws,
        })
    }

    /// The sample, and the number of worlds measured for it.
    fn matched_sample(
        &self,
        target: Option<f64>,
        size: usize,
    ) -> Result<(Vec<Measured>, usize), Error> {
        let (settings, breeding) = (&self.study.settings.agreement, self.study.breeding());
        let generator = &mut self.seed.named("sample").generator();
        let mut drawn = IndexSet::new();
        let mut unseen = (0..settings.max_draws)
            .map(|_| breeding.random(generator))
            .filter(|g| drawn.insert(g.clone()));
        let (mut sample, mut rejected) = (Vec::new(), Vec::new());
        let miss = |sample: &[Measured], with: &Measured| {
            distance(self_agreement(sample.iter().chain([with])), target)
        };
        // A batch is only as large as the gap, so it accepts what drawing one by one would.
        while let batch @ [_, ..] =
            &unseen.by_ref().take(size - sample.len()).collect::<Vec<_>>()[..]
        {
            for world in self.measure(batch)? {
                if miss(&sample, &world) <= settings.tolerance {
                    sample.push(world);
                    self.job.advance();
                } else {
                    rejected.push(world);
                }
            }
        }
        let draws = sample.len() + rejected.len();
        while sample.len() < size {
            let misses = rejected.iter().map(|world| miss(&sample, world)).enumerate();
            let Some((nearest, _)) = misses.min_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            sample.push(rejected.remove(nearest));
        }
        Ok((sample, draws))
    }
}

pub(super) fn compare(
    study: &Study,
    engine: Engine,
    evolved: &[Genome],
    seed: u64,
    job: &Job<'_>,
) -> Result<Comparison, Error> {
    let settings = &study.settings.agreement;
    job.start(
        &format!("seed {seed}: agreement under {engine}"),
        evolved.len() + 2 * settings.worlds,
    );
    let sampler = Sampler {
        study,
        config: settings.config(engine),
        seed: Seed::new(seed).named("agreement"),
        job,
    };
    let Sampled { groups, fresh_self_agreement, draws, is_matched } =
        job.remember(&journal_key(seed, engine), || sampler.sample(evolved))?;
    let worlds = Group::BOTH.into_iter().zip(groups).flat_map(|(group, worlds)| {
        worlds.into_iter().map(move |(name, matrix)| WorldCounts { group, name, matrix })
    });
    let counts = AarCounts { personas: settings.personas.clone(), worlds: worlds.collect() };
    Ok(Comparison {
        engine,
        analysis: counts.analyse(),
        counts,
        fresh_self_agreement,
        draws,
        is_matched,
    })
}

pub(super) fn journal_key(seed: u64, engine: Engine) -> String {
    format!("seed {seed}, agreement under {engine}")
}
