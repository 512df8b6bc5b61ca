//! The search for worlds, and its history.

use super::fitness::{Fitness, Score};
use super::lab::{RunId, Winnability};
use super::{Lab, Subject};
use crate::experiment::{Job, Progress};
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::Ending;
use questlab_search::evolution::{Evolution, Objective, Strategy};
use questlab_search::parallel;

/// All fitness here is on the last generation's scale, so that generations can be compared.
pub(super) struct Evolved {
    /// Every world evaluated, in order.
    pub(super) worlds: Vec<ScoredWorld>,
    /// The last population, best first, as positions in `worlds`. The study admits all of them.
    pub(super) population: Vec<usize>,
    sample_size: usize,
    /// From the first population on.
    pub(super) curve: Vec<Generation>,
    pub(super) baseline: Option<Baseline>,
}

/// The best world beside the best of as many random ones, on the scale of both searches together.
#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct Baseline {
    pub(super) evolved: f64,
    pub(super) random: f64,
}

pub(super) struct ScoredWorld {
    pub(super) name: String,
    pub(super) is_predicted: Option<bool>,
    pub(super) generation: usize,
    pub(super) fitness: f64,
    /// Empty for a world that the study does not admit.
    pub(super) utilities: Vec<f64>,
    pub(super) endings: Vec<Ending>,
    pub(super) winnability: Option<Winnability>,
    /// Its win rate or its curve of frustration, if that counts.
    pub(super) measured: Option<Vec<f64>>,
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
        self.population
            .iter()
            .take(self.sample_size)
            .map(|&member| &self.worlds[member])
    }
}

/// The worlds that one search evaluated, in order.
pub(super) struct Archive<'s, S: Subject> {
    pub(super) members: Vec<(S::Genome, Score)>,
    /// Of each member, unless it was drawn at random.
    pub(super) parents: Vec<Option<[usize; 2]>>,
    /// Each population, and the number of worlds that had been evaluated by then.
    history: Vec<(Vec<usize>, usize)>,
    fitness: Fitness<'s, S>,
}

impl<'s, S: Subject> Archive<'s, S> {
    fn new(mut fitness: Fitness<'s, S>, members: Vec<(S::Genome, Score)>) -> Self {
        for (_, score) in &members {
            fitness.observe(score);
        }
        Self {
            parents: vec![None; members.len()],
            members,
            history: Vec::new(),
            fitness,
        }
    }

    /// By the manifest's search, or of the worlds that it gives in place of one.
    pub(super) fn of_run(lab: &'s Lab<'s, S>, run: RunId, job: &'s Job<'s>) -> Result<Self, Error> {
        if lab.given_evolved.is_empty() {
            Self::searched(lab, run, lab.study.settings.evolution.strategy, job)
        } else {
            Self::given(lab, run, job)
        }
    }

    fn searched(
        lab: &'s Lab<'s, S>,
        run: RunId,
        strategy: Strategy,
        job: &'s Job<'s>,
    ) -> Result<Self, Error> {
        let settings = &lab.study.settings.evolution;
        let mut config = settings.search();
        config.strategy = strategy;
        let stream = if strategy == settings.strategy {
            "breeding"
        } else {
            "baseline"
        };
        let fitness = || Fitness::new(lab, run, job);
        let mut evolution =
            Evolution::new(lab.space.clone(), fitness(), config, run.stream(stream));
        let mut history = Vec::new();
        for _ in 0..=settings.generations {
            evolution.step()?;
            history.push((evolution.population().to_vec(), evolution.evaluated()));
            job.advance();
        }
        let members = (0..evolution.evaluated()).map(|position| evolution.member(position));
        let members = members
            .map(|(genome, score)| (genome.clone(), score.clone()))
            .collect();
        let parents = (0..evolution.evaluated())
            .map(|child| evolution.parents(child))
            .collect();
        Ok(Self {
            history,
            parents,
            ..Self::new(fitness(), members)
        })
    }

    /// The manifest's own worlds, as a single generation.
    fn given(lab: &'s Lab<'s, S>, run: RunId, job: &'s Job<'s>) -> Result<Self, Error> {
        let genomes = &lab.given_evolved;
        let fitness = Fitness::new(lab, run, job);
        let scores = parallel::try_map(genomes.iter(), |genome| fitness.evaluate(genome))?;
        let mut archive = Self::new(fitness, genomes.iter().cloned().zip(scores).collect());
        let mut population: Vec<_> = (0..genomes.len()).collect();
        population.sort_by(|&a, &b| archive.fitness_of(b).total_cmp(&archive.fitness_of(a)));
        archive.history.push((population, genomes.len()));
        Ok(archive)
    }

    /// The last one, best first.
    pub(super) fn population(&self) -> &[usize] {
        self.history
            .last()
            .map_or(&[], |(population, _)| population)
    }

    fn fitness_of(&self, position: usize) -> f64 {
        self.fitness.fitness(&self.members[position].1)
    }

    fn beside(mut self, best: usize, random: &Self) -> Baseline {
        for (_, score) in &random.members {
            self.fitness.observe(score);
        }
        let scores = random
            .members
            .iter()
            .map(|(_, score)| self.fitness.fitness(score));
        Baseline {
            evolved: self.fitness_of(best),
            random: scores.fold(0.0, f64::max),
        }
    }
}

/// Whether the first run of each seed is set beside a random search.
pub(super) fn has_baseline<S: Subject>(lab: &Lab<'_, S>) -> bool {
    S::HAS_BASELINE
        && lab.given_evolved.is_empty()
        && lab.study.settings.evolution.strategy != Strategy::Random
}

/// The history of a run, and the genomes of [`Evolved::population`].
pub(super) fn describe<'s, S: Subject>(
    lab: &'s Lab<'s, S>,
    archive: Archive<'s, S>,
    run: RunId,
    job: &'s Job<'s>,
) -> Result<(Evolved, Vec<S::Genome>), Error> {
    let settings = &lab.study.settings;
    let is_given = !lab.given_evolved.is_empty();
    let world = |(position, (genome, score)): (usize, &(S::Genome, Score))| ScoredWorld {
        name: lab.space.name(genome),
        is_predicted: lab.space.is_predicted(genome),
        generation: archive
            .history
            .partition_point(|&(_, evaluated)| evaluated <= position),
        fitness: archive.fitness_of(position),
        utilities: score.utilities.clone(),
        endings: score.endings.clone(),
        winnability: score.winnability,
        measured: score.closeness.clone().map(|(_, figures)| figures),
    };
    let worlds: Vec<_> = archive.members.iter().enumerate().map(world).collect();
    let generation = |&(ref population, evaluated): &(Vec<usize>, usize)| {
        let fitness = || population.iter().map(|&member| worlds[member].fitness);
        let mean = fitness().sum::<f64>() / population.len() as f64;
        Generation {
            best: fitness().fold(0.0, f64::max),
            mean,
            evaluated,
        }
    };
    let curve = archive.history.iter().map(generation).collect();
    let mut population = archive.population().to_vec();
    population.retain(|&member| !worlds[member].utilities.is_empty());
    if population.is_empty() {
        let is_settled = worlds
            .iter()
            .all(|world| world.winnability != Some(Winnability::Unsettled));
        let claim = if is_settled {
            "can be won"
        } else {
            "is known to be winnable"
        };
        let message = format!(
            "none of the {} worlds that were tried {claim}",
            worlds.len()
        );
        let help = "`questlab check` says why a world has no plan. If its plans are too long, \
                    raise `max_steps` in the persona file";
        return Err(Diagnostic::error(message).with_help(help).into());
    }
    let sample_size = if is_given {
        population.len()
    } else {
        settings.agreement.worlds
    };
    let ranked = population
        .iter()
        .map(|&member| archive.members[member].0.clone())
        .collect();
    let mut baseline = None;
    if has_baseline(lab) {
        let random = Archive::searched(lab, run, Strategy::Random, job)?;
        baseline = Some(archive.beside(population[0], &random));
    }
    Ok((
        Evolved {
            worlds,
            population,
            sample_size,
            curve,
            baseline,
        },
        ranked,
    ))
}
