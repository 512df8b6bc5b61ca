//! Agreement in the evolved worlds, and in a random sample matched to them.
//!
//! As in the paper, a random world is rejected if it would take the sample's self-agreement
//! further than the tolerance from the evolved worlds'. The draws are bounded: when they run out,
//! the nearest of the rejected worlds fill the sample.

use super::Study;
use super::evolve::Evolved;
use crate::experiment::{Job, Progress};
use crate::stats::{AarAnalysis, AarCounts, Group, WorldCounts, mean_self_agreement};
use indexmap::IndexSet;
use questlab_domains::Genome;
use questlab_pddl::Error;
use questlab_personas::{Agreement, AgreementConfig, Ending, Endings, Engine, Ratio};
use questlab_search::evolution::Variation;
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

pub(super) struct Comparison {
    pub(super) engine: Engine,
    pub(super) counts: AarCounts,
    /// One for each world of `counts`.
    pub(super) checks: Vec<Checks>,
    pub(super) analysis: AarAnalysis,
    /// The same without the worlds that cannot be won.
    pub(super) winnable: AarAnalysis,
    /// How the plays that scored the winnable evolved worlds ended.
    pub(super) scoring_plays: Endings,
    /// The different random worlds that were measured.
    pub(super) draws: usize,
    /// Whether the two groups' self-agreement lies within the tolerance.
    pub(super) is_matched: bool,
}

/// What tells whether a world's counts mean anything.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Checks {
    pub(super) is_winnable: bool,
    /// Of each persona's play.
    pub(super) endings: Vec<Ending>,
    /// The personas whose play and answers are all proved.
    pub(super) proved: usize,
    /// The control: each persona's agreement with its twin on another random stream.
    pub(super) twins: Vec<Ratio>,
}

impl Comparison {
    pub(super) fn worlds(&self, group: Group) -> impl Iterator<Item = (&WorldCounts, &Checks)> {
        self.counts.worlds.iter().zip(&self.checks).filter(move |(world, _)| world.group == group)
    }

    pub(super) fn unwinnable(&self, group: Group) -> usize {
        self.worlds(group).filter(|(_, checks)| !checks.is_winnable).count()
    }

    /// How the plays ended in a group's worlds that can be won, or in those that cannot.
    pub(super) fn endings(&self, group: Group, is_winnable: bool) -> Endings {
        let worlds = self.worlds(group).filter(|(_, checks)| checks.is_winnable == is_winnable);
        worlds.flat_map(|(_, checks)| checks.endings.iter().copied()).collect()
    }

    /// The share of the plays in winnable worlds that reach the end.
    pub(super) fn finish_rate(&self) -> Option<f64> {
        let winnable = self.checks.iter().filter(|checks| checks.is_winnable);
        winnable
            .flat_map(|checks| checks.endings.iter().copied())
            .collect::<Endings>()
            .finish_rate()
    }

    /// The control, averaged as the paper averages self-agreement.
    pub(super) fn fresh_self_agreement(&self, group: Group) -> Option<f64> {
        let twins = self.worlds(group).map(|(_, checks)| checks.twins.clone());
        mean_self_agreement(&twins.collect::<Vec<_>>())
    }
}

struct Measured {
    genome: Genome,
    agreement: Agreement,
}

#[derive(serde::Serialize, serde::Deserialize)]
struct SampledWorld {
    name: String,
    matrix: Vec<Vec<Ratio>>,
    checks: Checks,
}

/// What is measured for a [`Comparison`].
#[derive(serde::Serialize, serde::Deserialize)]
struct Sampled {
    /// The evolved and the random worlds.
    groups: [Vec<SampledWorld>; 2],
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

    fn check(&self, worlds: Vec<Measured>) -> Result<Vec<SampledWorld>, Error> {
        let Self { study, config, .. } = self;
        let check = |Measured { genome, agreement }| {
            let seed = study.seed_for(&genome, self.seed);
            let world = study.world(&genome)?;
            let checks = Checks {
                is_winnable: study.is_winnable(&genome)?,
                endings: agreement.traces.iter().map(|play| play.ending).collect(),
                proved: agreement.is_exact.iter().filter(|&&is_exact| is_exact).count(),
                twins: agreement.with_fresh_search(
                    &world,
                    &study.agreement_personas,
                    config,
                    seed,
                )?,
            };
            self.job.advance();
            Ok(SampledWorld {
                name: study.space.genome_text(&genome),
                matrix: agreement.matrix,
                checks,
            })
        };
        in_order(worlds.into_par_iter().map(check))
    }

    fn sample(&self, evolved: &[Genome]) -> Result<Sampled, Error> {
        let evolved = self.measure(evolved)?;
        let target = self_agreement(&evolved);
        let (sampled, evolved) = rayon::join(|| self.random_sample(target), || self.check(evolved));
        let (random, draws) = sampled?;
        Ok(Sampled {
            is_matched: distance(self_agreement(&random), target)
                <= self.study.settings.agreement.tolerance,
            groups: [evolved?, self.check(random)?],
            draws,
        })
    }

    /// The next so many genomes that the study admits.
    fn admitted(
        &self,
        genomes: impl Iterator<Item = Genome>,
        count: usize,
    ) -> Result<Vec<Genome>, Error> {
        let judged = genomes.map(|genome| Ok(self.study.admits(&genome)?.then_some(genome)));
        judged.filter_map(Result::transpose).take(count).collect()
    }

    fn random_sample(&self, target: Option<f64>) -> Result<(Vec<Measured>, usize), Error> {
        if self.study.given_random.is_empty() {
            return self.matched_sample(target, self.study.settings.agreement.worlds);
        }
        let given = self.admitted(self.study.given_random.iter().cloned(), usize::MAX)?;
        Ok((self.measure(&given)?, given.len()))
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
        while let batch @ [_, ..] = &self.admitted(unseen.by_ref(), size - sample.len())?[..] {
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

/// The stream of the plays that are compared under a seed.
pub(super) fn seed(seed: u64) -> Seed {
    Seed::new(seed).named("agreement")
}

pub(super) fn compare(
    study: &Study,
    engine: Engine,
    evolved: &Evolved,
    number: u64,
    job: &Job<'_>,
) -> Result<Comparison, Error> {
    let settings = &study.settings.agreement;
    let best: Vec<_> = evolved.sample().map(|world| world.genome.clone()).collect();
    let random_work = match study.given_random.len() {
        0 => 2 * settings.worlds,
        given => given,
    };
    job.start(&format!("seed {number}: agreement under {engine}"), best.len() + random_work);
    let sampler = Sampler { study, config: settings.config(engine), seed: seed(number), job };
    let Sampled { groups, draws, is_matched } =
        job.remember(&journal_key(number, engine), || sampler.sample(&best))?;
    let mut counts = AarCounts { personas: settings.personas.clone(), worlds: Vec::new() };
    let mut winnable = counts.clone();
    let mut all_checks = Vec::new();
    for (group, worlds) in Group::BOTH.into_iter().zip(groups) {
        for SampledWorld { name, matrix, checks } in worlds {
            let world = WorldCounts { group, name, matrix };
            winnable.worlds.extend(checks.is_winnable.then(|| world.clone()));
            counts.worlds.push(world);
            all_checks.push(checks);
        }
    }
    let scored = evolved.sample().zip(&all_checks).filter(|(_, checks)| checks.is_winnable);
    Ok(Comparison {
        engine,
        analysis: counts.analyse(),
        winnable: winnable.analyse(),
        scoring_plays: scored.flat_map(|(world, _)| world.endings.iter().copied()).collect(),
        counts,
        checks: all_checks,
        draws,
        is_matched,
    })
}

pub(super) fn journal_key(seed: u64, engine: Engine) -> String {
    format!("seed {seed}, agreement under {engine}")
}
