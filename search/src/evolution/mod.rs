//! The one evolution engine: propose, evaluate in parallel, select.
//!
//! Each genome is evaluated once. Its raw score is kept and its fitness is recomputed in every
//! generation, because fitness may be relative to all that has been seen.

use crate::{Generator, Seed, parallel};
use indexmap::{IndexMap, IndexSet};
use rand::RngExt;
use std::hash::Hash;

/// One of two parents, by the toss of a coin: uniform crossover does so for each gene.
pub fn either<T>([first, second]: [T; 2], generator: &mut Generator) -> T {
    if generator.random() { second } else { first }
}

/// A space of genomes and the moves within it.
pub trait Variation {
    /// A point of the space.
    type Genome: Clone + Eq + Hash + Send + Sync;

    /// A genome for the first population.
    fn random(&self, generator: &mut Generator) -> Self::Genome;

    /// A child of two parents, mutation included.
    fn breed(&self, parents: [&Self::Genome; 2], generator: &mut Generator) -> Self::Genome;
}

/// What makes a genome good.
pub trait Objective<Genome>: Sync {
    /// The raw result of an evaluation.
    type Score: Send;
    /// Why an evaluation can fail.
    type Error: Send;

    /// Evaluates a genome. The result may depend on nothing else.
    fn evaluate(&self, genome: &Genome) -> Result<Self::Score, Self::Error>;

    /// Sees each new score, in order, before any fitness of its generation is asked for.
    fn observe(&mut self, _score: &Self::Score) {}

    /// Higher is better.
    fn fitness(&self, score: &Self::Score) -> f64;

    /// The cell of [`Strategy::MapElites`] that a score belongs to.
    fn niche(&self, _score: &Self::Score) -> Vec<i64> {
        Vec::new()
    }
}

/// How new genomes come about, and which are kept.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Strategy {
    /// Breed from the population, and keep the best of parents and children together.
    #[default]
    MuPlusLambda,
    /// Draw every genome afresh and keep the best: the baseline.
    Random,
    /// Breed from the population, and keep the best of each niche (Mouret and Clune 2015).
    MapElites,
}

/// The shape of a search. The defaults are those of Robertson et al. (2023).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EvolutionConfig {
    /// How to search.
    pub strategy: Strategy,
    /// The size of the population.
    pub mu: usize,
    /// The new genomes in each generation.
    pub lambda: usize,
    /// The size of the first population, where that is not `mu`.
    pub first: Option<usize>,
}

impl Default for EvolutionConfig {
    fn default() -> Self {
        Self {
            strategy: Strategy::default(),
            mu: 10,
            lambda: 10,
            first: None,
        }
    }
}

/// The new scores of one generation.
pub type Scores<V, O> = Result<
    Vec<<O as Objective<<V as Variation>::Genome>>::Score>,
    <O as Objective<<V as Variation>::Genome>>::Error,
>;

/// An objective that is just a function: higher is better.
pub struct Maximise<F>(pub F);

impl<Genome, F: Fn(&Genome) -> f64 + Sync> Objective<Genome> for Maximise<F> {
    type Score = f64;
    type Error = questlab_pddl::Error;

    fn evaluate(&self, genome: &Genome) -> Result<f64, Self::Error> {
        Ok(self.0(genome))
    }

    fn fitness(&self, score: &f64) -> f64 {
        *score
    }
}

/// A search under way.
pub struct Evolution<V: Variation, O: Objective<V::Genome>> {
    variation: V,
    objective: O,
    config: EvolutionConfig,
    seed: Seed,
    generation: usize,
    archive: IndexMap<V::Genome, O::Score>,
    /// One for each genome of the archive.
    parents: Vec<Option<[usize; 2]>>,
    population: Vec<usize>,
}

impl<V: Variation, O: Objective<V::Genome>> Evolution<V, O> {
    /// A search that has not evaluated anything yet.
    pub fn new(variation: V, objective: O, config: EvolutionConfig, seed: Seed) -> Self {
        Self {
            variation,
            objective,
            config,
            seed,
            generation: 0,
            archive: Default::default(),
            parents: Default::default(),
            population: Default::default(),
        }
    }

    /// Makes the first population, or the next generation.
    pub fn step(&mut self) -> Result<(), O::Error> {
        self.step_with(|evaluate| evaluate())
    }

    /// The same, with the new scores passing through `scores`, which may store them or recall them.
    /// They are all that a search needs to go on after a crash.
    pub fn step_with(
        &mut self,
        scores: impl FnOnce(&dyn Fn() -> Scores<V, O>) -> Scores<V, O>,
    ) -> Result<(), O::Error> {
        let proposed = self.propose();
        let unseen: Vec<_> = proposed
            .keys()
            .filter(|g| !self.archive.contains_key(*g))
            .collect();
        let objective = &self.objective;
        let scores = scores(&|| {
            parallel::map(&unseen, |g| objective.evaluate(g))
                .into_iter()
                .collect()
        })?;
        for (genome, score) in unseen.into_iter().zip(scores) {
            self.objective.observe(&score);
            self.archive.insert(genome.clone(), score);
            self.parents.push(proposed[genome]);
        }
        self.population.extend(
            proposed
                .keys()
                .filter_map(|genome| self.archive.get_index_of(genome)),
        );
        self.select();
        self.generation += 1;
        Ok(())
    }

    /// The genomes that the next step must score, in order, for a caller that scores them itself.
    pub fn upcoming(&self) -> Vec<V::Genome> {
        self.propose()
            .into_keys()
            .filter(|genome| !self.archive.contains_key(genome))
            .collect()
    }

    /// Each genome with its parents.
    fn propose(&self) -> IndexMap<V::Genome, Option<[usize; 2]>> {
        let generator = &mut self.seed.at(self.generation).generator();
        let count = if self.generation == 0 {
            self.config.first.unwrap_or(self.config.mu)
        } else {
            self.config.lambda
        };
        let mut proposed = IndexMap::new();
        for _ in 0..count {
            if self.population.is_empty() || self.config.strategy == Strategy::Random {
                proposed.insert(self.variation.random(generator), None);
                continue;
            }
            let mut parent = || self.population[generator.random_range(..self.population.len())];
            let parents = [parent(), parent()];
            let child = self
                .variation
                .breed(parents.map(|index| self.member(index).0), generator);
            proposed.entry(child).or_insert(Some(parents));
        }
        proposed
    }

    /// Sorts best first, and among equals oldest first. No genome appears twice.
    fn select(&mut self) {
        let objective = &self.objective;
        let archive = &self.archive;
        let fitness = |index: usize| objective.fitness(&archive[index]);
        self.population
            .sort_by(|&a, &b| fitness(b).total_cmp(&fitness(a)).then(a.cmp(&b)));
        self.population.dedup();
        if self.config.strategy == Strategy::MapElites {
            let mut taken = IndexSet::new();
            self.population
                .retain(|&index| taken.insert(objective.niche(&archive[index])));
        } else {
            self.population.truncate(self.config.mu);
        }
    }

    /// The population, best first, as positions in the order of evaluation.
    pub fn population(&self) -> &[usize] {
        &self.population
    }

    /// The number of different genomes evaluated.
    pub fn evaluated(&self) -> usize {
        self.archive.len()
    }

    /// The genome evaluated at a position below [`Self::evaluated`], with its score.
    pub fn member(&self, position: usize) -> (&V::Genome, &O::Score) {
        self.archive
            .get_index(position)
            .expect("a position below `evaluated`")
    }

    /// The positions of the two from which the genome at a position was first bred. `None` if it
    /// was drawn at random.
    pub fn parents(&self, position: usize) -> Option<[usize; 2]> {
        self.parents[position]
    }

    /// The objective, which has observed every score.
    pub fn objective(&self) -> &O {
        &self.objective
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Bits;

    impl Variation for Bits {
        type Genome = u32;

        fn random(&self, generator: &mut Generator) -> u32 {
            generator.random()
        }

        fn breed(&self, [a, b]: [&u32; 2], generator: &mut Generator) -> u32 {
            let mask: u32 = generator.random();
            (a & mask | b & !mask) ^ 1 << generator.random_range(0..32)
        }
    }

    impl Objective<u32> for Bits {
        type Score = u32;
        type Error = ();

        fn evaluate(&self, genome: &u32) -> Result<u32, ()> {
            Ok(*genome)
        }

        fn fitness(&self, score: &u32) -> f64 {
            score.count_ones().into()
        }

        fn niche(&self, score: &u32) -> Vec<i64> {
            vec![(score & 3).into()]
        }
    }

    fn evolve(strategy: Strategy) -> Vec<u32> {
        let config = EvolutionConfig {
            strategy,
            ..EvolutionConfig::default()
        };
        let mut evolution = Evolution::new(Bits, Bits, config, Seed::new(1));
        for _ in 0..200 {
            evolution.step().unwrap();
        }
        evolution
            .population()
            .iter()
            .map(|&position| *evolution.member(position).0)
            .collect()
    }

    #[test]
    fn breeding_finds_the_optimum_that_sampling_misses() {
        let population = evolve(Strategy::MuPlusLambda);
        assert_eq!(population[0], u32::MAX);
        assert_eq!(population.iter().collect::<IndexSet<_>>().len(), 10);
        assert!(evolve(Strategy::Random)[0].count_ones() < 30);
    }

    #[test]
    fn a_child_differs_in_at_most_one_bit_from_what_its_recorded_parents_share() {
        let mut evolution = Evolution::new(Bits, Bits, EvolutionConfig::default(), Seed::new(1));
        for _ in 0..20 {
            evolution.step().unwrap();
        }
        let genome = |position| *evolution.member(position).0;
        assert!((0..10).all(|founder| evolution.parents(founder).is_none()));
        for child in 10..evolution.evaluated() {
            let [one, other] = evolution.parents(child).unwrap().map(genome);
            assert!(((genome(child) ^ one) & (genome(child) ^ other)).count_ones() <= 1);
        }
    }

    #[test]
    fn map_elites_finds_the_best_of_each_niche() {
        let mut elites = evolve(Strategy::MapElites);
        elites.sort_unstable();
        assert_eq!(elites, [!3, !2, !1, !0]);
    }
}
