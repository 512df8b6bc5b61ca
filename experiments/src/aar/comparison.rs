//! Agreement in the evolved worlds, and in a random sample matched to them.
//!
//! As in the paper, a random world is rejected if it would take the sample's self-agreement
//! further than the tolerance from the evolved worlds'. The draws are bounded: when they run out,
//! the nearest of the rejected worlds fill the sample.

use super::evolve::Evolved;
use super::lab::{comparing_seed, ground, is_winnable};
use super::{Lab, Subject};
use crate::experiment::{Job, Progress};
use crate::stats::{AarAnalysis, AarCounts, Group, WorldCounts, mean_self_agreement};
use indexmap::IndexSet;
use questlab_domains::Built;
use questlab_pddl::Error;
use questlab_personas::{Agreement, AgreementConfig, Ending, Endings, Engine, Ratio};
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

/// A world's name, and its model.
type Named<'s> = (String, Built<'s>);

struct Measured<'s> {
    world: Named<'s>,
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

struct Sampler<'s, S: Subject> {
    lab: &'s Lab<'s, S>,
    config: AgreementConfig,
    seed: Seed,
    job: &'s dyn Progress,
}

fn self_agreement<'m>(worlds: impl IntoIterator<Item = &'m Measured<'m>>) -> Option<f64> {
    let diagonal = |world: &Measured<'_>| {
        world.agreement.matrix.iter().zip(0..).map(|(row, at)| row[at]).collect()
    };
    mean_self_agreement(&worlds.into_iter().map(diagonal).collect::<Vec<_>>())
}

/// Worlds without any step match only their like.
fn distance(left: Option<f64>, right: Option<f64>) -> f64 {
    left.zip(right).map_or(f64::from(left != right), |(left, right)| (left - right).abs())
}

impl<'s, S: Subject> Sampler<'s, S> {
    fn measure(&self, worlds: Vec<Named<'s>>) -> Result<Vec<Measured<'s>>, Error> {
        let measure = |world: Named<'s>| {
            let personas = &self.lab.study.agreement_personas;
            let seed = self.seed.named(&world.0);
            let agreement = Agreement::measure(&ground(&world.1)?, personas, &self.config, seed)?;
            Ok(Measured { world, agreement })
        };
        in_order(worlds.into_par_iter().map(measure))
    }

    fn check(&self, worlds: Vec<Measured<'s>>) -> Result<Vec<SampledWorld>, Error> {
        let check = |Measured { world: (name, built), agreement }| {
            let personas = &self.lab.study.agreement_personas;
            let seed = self.seed.named(&name);
            let checks = Checks {
                is_winnable: is_winnable(&built)?,
                endings: agreement.traces.iter().map(|play| play.ending).collect(),
                proved: agreement.is_exact.iter().filter(|&&is_exact| is_exact).count(),
                twins: agreement.with_fresh_search(
                    &ground(&built)?,
                    personas,
                    &self.config,
                    seed,
                )?,
            };
            self.job.advance();
            Ok(SampledWorld { name, matrix: agreement.matrix, checks })
        };
        in_order(worlds.into_par_iter().map(check))
    }

    fn sample(&self, evolved: &[S::Genome]) -> Result<Sampled, Error> {
        let evolved = self.measure(self.admitted(evolved.iter().cloned(), usize::MAX)?)?;
        let target = self_agreement(&evolved);
        let (sampled, evolved) = rayon::join(|| self.random_sample(target), || self.check(evolved));
        let (random, draws) = sampled?;
        Ok(Sampled {
            is_matched: distance(self_agreement(&random), target)
                <= self.lab.study.settings.agreement.tolerance,
            groups: [evolved?, self.check(random)?],
            draws,
        })
    }

    /// The next so many worlds that the study admits.
    fn admitted(
        &self,
        genomes: impl Iterator<Item = S::Genome>,
        count: usize,
    ) -> Result<Vec<Named<'s>>, Error> {
        let named = |genome| {
            Ok(self.lab.admitted(&genome)?.map(|built| (self.lab.space.name(&genome), built)))
        };
        genomes.map(named).filter_map(Result::transpose).take(count).collect()
    }

    fn random_sample(&self, target: Option<f64>) -> Result<(Vec<Measured<'s>>, usize), Error> {
        if self.lab.given_random.is_empty() {
            return self.matched_sample(target, self.lab.study.settings.agreement.worlds);
        }
        let given =
            self.measure(self.admitted(self.lab.given_random.iter().cloned(), usize::MAX)?)?;
        let draws = given.len();
        Ok((given, draws))
    }

    /// The sample, and the number of worlds measured for it.
    fn matched_sample(
        &self,
        target: Option<f64>,
        size: usize,
    ) -> Result<(Vec<Measured<'s>>, usize), Error> {
        let settings = &self.lab.study.settings.agreement;
        let generator = &mut self.seed.named("sample").generator();
        let mut drawn = IndexSet::new();
        let mut unseen = (0..settings.max_draws)
            .map(|_| self.lab.space.random(generator))
            .filter(|g| drawn.insert(g.clone()));
        let (mut sample, mut rejected) = (Vec::new(), Vec::new());
        let miss = |sample: &[Measured<'_>], with: &Measured<'_>| {
            distance(self_agreement(sample.iter().chain([with])), target)
        };
        // A batch is only as large as the gap, so it accepts what drawing one by one would.
        while let batch = self.admitted(unseen.by_ref(), size - sample.len())?
            && !batch.is_empty()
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

/// `best` are the genomes of the evolved sample.
pub(super) fn compare<S: Subject>(
    lab: &Lab<'_, S>,
    engine: Engine,
    evolved: &Evolved,
    best: &[S::Genome],
    number: u64,
    job: &Job<'_>,
) -> Result<Comparison, Error> {
    let settings = &lab.study.settings.agreement;
    let random_work = match lab.given_random.len() {
        0 => 2 * settings.worlds,
        given => given,
    };
    job.start(&format!("seed {number}: agreement under {engine}"), best.len() + random_work);
    let sampler =
        Sampler { lab, config: settings.config(engine), seed: comparing_seed(number), job };
    let Sampled { groups, draws, is_matched } =
        job.remember(&journal_key(number, engine), || sampler.sample(best))?;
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
