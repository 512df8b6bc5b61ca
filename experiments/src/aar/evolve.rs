//! The search for worlds, and its history.

use super::Study;
use super::fitness::Fitness;
use crate::manifest::Progress;
use crate::runner::Job;
use questlab_domains::Genome;
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, Objective};

/// All fitness here is on the last generation's scale, so that generations can be compared.
pub(super) struct Evolved {
    /// Every world evaluated, in order.
    pub(super) worlds: Vec<ScoredWorld>,
    /// The last population, best first, as positions in `worlds`.
    pub(super) population: Vec<usize>,
    /// From the first population on.
    pub(super) curve: Vec<Generation>,
}

pub(super) struct ScoredWorld {
    pub(super) genome: Genome,
    pub(super) generation: usize,
    pub(super) fitness: f64,
    pub(super) utilities: Vec<f64>,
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
}

pub(super) fn evolve(study: &Study, seed: u64, job: &Job<'_>) -> Result<Evolved, Error> {
    let settings = &study.settings.evolution;
    job.start(&format!("seed {seed}: evolving"), settings.generations + 1);
    let (name, seed) = (format!("seed {seed}"), Seed::new(seed));
    let fitness = Fitness::new(study, seed.named("fitness"));
    let mut evolution =
        Evolution::new(study.breeding(), fitness, settings.search(), seed.named("breeding"));
    let mut history = Vec::new();
    for generation in 0..=settings.generations {
        job.step(&name, generation, &mut evolution)?;
        history.push((evolution.population().to_vec(), evolution.evaluated()));
        job.advance();
    }
    let world = |position| {
        let (genome, score) = evolution.member(position);
        ScoredWorld {
            genome: genome.clone(),
            generation: history.partition_point(|&(_, evaluated)| evaluated <= position),
            fitness: evolution.objective().fitness(score),
            utilities: score.utilities.clone(),
        }
    };
    let worlds: Vec<_> = (0..evolution.evaluated()).map(world).collect();
    let curve = history.iter().map(|&(ref population, evaluated)| {
        let fitness = || population.iter().map(|&member| worlds[member].fitness);
        let mean = fitness().sum::<f64>() / population.len() as f64;
        Generation { best: fitness().fold(0.0, f64::max), mean, evaluated }
    });
    Ok(Evolved { curve: curve.collect(), population: evolution.population().to_vec(), worlds })
}
