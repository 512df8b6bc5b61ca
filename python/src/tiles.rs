//! A tile space, whose genomes are the texts of maps.

use crate::crossing::{Text, raise, source};
use crate::space::evolve;
use crate::task::Task;
use crate::waiting::{grounding, wait_for};
use pyo3::prelude::*;
use questlab_domains::{TileMap, WorldSpace};
use questlab_pddl::{Error, PlanText, Source};
use questlab_personas::{Engine, EngineConfig, World};
use questlab_search::Seed;
use questlab_task::Policy;
use questlab_workbench::TileWorld;
use std::path::PathBuf;

#[pyclass(frozen, module = "questlab._native")]
pub(crate) struct TileSpace(questlab_domains::TileSpace, PathBuf);

impl TileSpace {
    fn map(&self, text: Option<Text>) -> Result<TileMap, Error> {
        text.map_or_else(
            || Ok(self.0.start().clone()),
            |text| self.0.read_map(&source(text)?),
        )
    }
}

#[pymethods]
impl TileSpace {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        wait_for(py, |_| {
            Ok(Self(questlab_domains::TileSpace::open(&path)?, path))
        })
    }

    fn __getnewargs__(&self) -> (&PathBuf,) {
        (&self.1,)
    }

    /// The task of a map, and that map as plain text.
    fn compose(&self, map: Option<Text>) -> PyResult<(Task, String)> {
        let map = self.map(map).map_err(raise)?;
        let model = self.0.model(&map).map_err(raise)?;
        Ok((
            Task::of(model, self.0.personas().clone()),
            self.0.text(&map),
        ))
    }

    /// With these routes, or else with the plays of the space's personas under a seed.
    fn picture(
        &self,
        py: Python<'_>,
        map: Text,
        routes: Option<Vec<(String, Vec<String>)>>,
        seed: u64,
    ) -> PyResult<String> {
        let space = self.0.clone();
        let map = self.map(Some(map)).map_err(raise)?;
        wait_for(py, move |limits| {
            let mut tiles = TileWorld::new(space.clone(), map)?;
            for (title, steps) in routes.iter().flatten() {
                tiles.add_route(
                    title,
                    &PlanText::read(&Source::new(title, steps.join("\n")))?,
                )?;
            }
            if routes.is_none() {
                let world = World::within(
                    tiles.model(),
                    space.personas(),
                    grounding(Policy::Playtesting, limits),
                )?;
                let mut engine = EngineConfig::new(Engine::Guided);
                engine.cancellation = limits.cancellation.clone();
                for persona in space.personas().select(&[])? {
                    tiles.add_play(
                        &world,
                        persona,
                        &world.play(persona, &engine, Seed::new(seed))?,
                    );
                }
            }
            Ok(tiles.svg())
        })
    }

    /// Calls `fitness` with the text of each new map and its generation.
    fn evolve(
        &self,
        fitness: Bound<'_, PyAny>,
        strategy: &str,
        sizes: [usize; 2],
        generations: usize,
        seed: u64,
    ) -> PyResult<()> {
        evolve(
            self.0.clone(),
            |map| self.0.text(map),
            &fitness,
            (strategy, sizes, generations, seed),
        )
    }
}
