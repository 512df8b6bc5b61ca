//! A space of worlds, and its evolution under a fitness written in Python.

use crate::crossing::{named, raise};
use crate::task::Task;
use crate::waiting::wait_for;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use questlab_domains::Breeding;
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, EvolutionConfig, Maximise, Variation};
use std::path::PathBuf;

#[pyclass(frozen, module = "questlab._native")]
pub(crate) struct Space(questlab_domains::Space);

/// A world's task, its genome as text, its genes, and the predicates of its map.
type Composed = (Task, String, Vec<String>, Option<[Vec<String>; 2]>);

#[pymethods]
impl Space {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        wait_for(py, |_| questlab_domains::Space::open(path).map(Self))
    }

    fn genes(&self) -> Vec<&str> {
        self.0.genes().iter().map(|gene| &*gene.name).collect()
    }

    fn compose(&self, genome: &str) -> PyResult<Composed> {
        let space = &self.0;
        let genome = space.parse_genome(genome).map_err(raise)?;
        let model = space.compose(&genome).map_err(raise)?;
        let map = space.map_predicates(&model);
        Ok((
            Task::of(model, space.personas().clone()),
            space.genome_text(&genome),
            space.gene_names(&genome),
            map,
        ))
    }

    /// Calls `fitness` with each new genome and its generation, in order and on this thread.
    fn evolve(
        &self,
        fitness: Bound<'_, PyAny>,
        strategy: &str,
        sizes: [usize; 2],
        generations: usize,
        seed: u64,
    ) -> PyResult<()> {
        evolve(
            Breeding::new(&self.0),
            |genome| self.0.genome_text(genome),
            &fitness,
            (strategy, sizes, generations, seed),
        )
    }
}

/// A strategy, the sizes of the population and of a generation, the generations, and the seed.
pub(crate) type Settings<'s> = (&'s str, [usize; 2], usize, u64);

pub(crate) fn evolve<V: Variation>(
    variation: V,
    text: impl Fn(&V::Genome) -> String,
    fitness: &Bound<'_, PyAny>,
    (strategy, sizes, generations, seed): Settings<'_>,
) -> PyResult<()> {
    let mut config = EvolutionConfig::default();
    config.strategy = named("strategy", strategy)?;
    [config.mu, config.lambda] = sizes;
    if sizes.iter().any(|size| !(1..=100_000).contains(size)) {
        return Err(PyValueError::new_err(
            "population and children: expected 1 to 100000",
        ));
    }
    // The scores are handed in, so the objective only says that higher is better.
    let objective = Maximise(|_: &V::Genome| f64::NAN);
    let mut evolution = Evolution::new(variation, objective, config, Seed::new(seed));
    for generation in 0..=generations {
        fitness.py().check_signals()?;
        let score =
            |genome: &V::Genome| fitness.call1((text(genome), generation))?.extract::<f64>();
        let scores = evolution
            .upcoming()
            .iter()
            .map(score)
            .collect::<PyResult<_>>()?;
        evolution.step_with(|_| Ok(scores)).map_err(raise)?;
    }
    Ok(())
}
