//! The search for worlds, and its history.

use super::Study;
use super::fitness::{Fitness, Score};
use crate::experiment::{Job, Progress};
use questlab_domains::Genome;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::Ending;
use questlab_search::evolution::{Evolution, Objective};
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

/// All fitness here is on the last generation's scale, so that generations can be compared.
pub(super) struct Evolved {
    /// Every world evaluated, in order.
    pub(super) worlds: Vec<ScoredWorld>,
    /// The last population, best first, as positions in `worlds`. The study admits all of them.
    pub(super) population: Vec<usize>,
    sample_size: usize,
    /// From the first population on.
    pub(super) curve: Vec<Generation>,
}

pub(super) struct ScoredWorld {
    pub(super) genome: Genome,
    pub(super) generation: usize,
    pub(super) fitness: f64,
    /// Empty for a world that the study does not admit.
    pub(super) utilities: Vec<f64>,
    pub(super) endings: Vec<Ending>,
}

pub(super) struct Generation {
    pub(super) best: f64,
    pub(super) mean: f64,
    pub(super) evaluated: usize,
}

impl Evolved {
    pub(super) fn best(&self) -> &ScoredWorld {
        &self.worlds[self.population[0]]
    }

    /// The worlds whose agreement is measured, best first.
    pub(super) fn sample(&self) -> impl Iterator<Item = &ScoredWorld> {
        self.population.iter().take(self.sample_size).map(|&member| &self.worlds[member])
    }
}

impl ScoredWorld {
    fn new(genome: &Genome, generation: usize, score: &Score, fitness: &Fitness<'_>) -> Self {
        Self {
            genome: genome.clone(),
            generation,
            fitness: fitness.fitness(score),
            utilities: score.utilities.clone(),
            endings: score.endings.clone(),
        }
    }
}

/// A population, and the number of worlds that had been evaluated by then.
type Snapshot = (Vec<usize>, usize);

pub(super) fn evolve(study: &Study, seed: u64, job: &Job<'_>) -> Result<Evolved, Error> {
    let is_given = !study.given_evolved.is_empty();
    let (worlds, history) =
        if is_given { score_given(study, seed, job)? } else { search(study, seed, job)? };
    let curve = history.iter().map(|&(ref population, evaluated)| {
        let fitness = || population.iter().map(|&member| worlds[member].fitness);
        let mean = fitness().sum::<f64>() / population.len() as f64;
        Generation { best: fitness().fold(0.0, f64::max), mean, evaluated }
    });
    let mut population = history.last().map(|(last, _)| last.clone()).unwrap_or_default();
    population.retain(|&member| !worlds[member].utilities.is_empty());
    if population.is_empty() {
        let message = format!("none of the {} worlds that were tried can be won", worlds.len());
        let help = "`questlab check` says why a world has no plan. If its plans are too long, \
                    raise `max_steps` in the persona file";
        return Err(Diagnostic::error(message).with_help(help).into());
    }
    let sample_size = if is_given { population.len() } else { study.settings.agreement.worlds };
    Ok(Evolved { curve: curve.collect(), population, sample_size, worlds })
}

fn search(
    study: &Study,
    seed: u64,
    job: &Job<'_>,
) -> Result<(Vec<ScoredWorld>, Vec<Snapshot>), Error> {
    let settings = &study.settings.evolution;
    let name = format!("seed {seed}");
    job.start(&format!("{name}: evolving"), settings.generations + 1);
    let breeding_seed = Seed::new(seed).named("breeding");
    let mut evolution = Evolution::new(
        study.breeding(),
        Fitness::new(study, seed),
        settings.search(),
        breeding_seed,
    );
    let mut history = Vec::new();
    for generation in 0..=settings.generations {
        job.step(&name, generation, &mut evolution)?;
        history.push((evolution.population().to_vec(), evolution.evaluated()));
        job.advance();
    }
    let world = |position| {
        let (genome, score) = evolution.member(position);
        let generation = history.partition_point(|&(_, evaluated)| evaluated <= position);
        ScoredWorld::new(genome, generation, score, evolution.objective())
    };
    Ok(((0..evolution.evaluated()).map(world).collect(), history))
}

/// The manifest's own worlds, as a single generation.
fn score_given(
    study: &Study,
    seed: u64,
    job: &Job<'_>,
) -> Result<(Vec<ScoredWorld>, Vec<Snapshot>), Error> {
    let genomes = &study.given_evolved;
    let mut fitness = Fitness::new(study, seed);
    let evaluate = || in_order(genomes.par_iter().map(|genome| fitness.evaluate(genome)));
    let scores = job.remember(&format!("seed {seed}, given worlds"), evaluate)?;
    for score in &scores {
        fitness.observe(score);
    }
    let scored = genomes.iter().zip(&scores);
    let worlds: Vec<_> =
        scored.map(|(genome, score)| ScoredWorld::new(genome, 0, score, &fitness)).collect();
    let mut population: Vec<_> = (0..worlds.len()).collect();
    population.sort_by(|&a, &b| worlds[b].fitness.total_cmp(&worlds[a].fitness));
    Ok((worlds, vec![(population, genomes.len())]))
}
