//! A tile space as the subject of a study.

use super::lab::{Cast, RunId, ground};
use super::portrait::Portrait;
use super::{Lab, Subject};
use questlab_domains::{TileMap, TileSpace, WorldSpace};
use questlab_pddl::hash::hash_words;
use questlab_pddl::{Error, Files};
use questlab_personas::Engine;
use questlab_search::{Generator, Seed, parallel};
use questlab_workbench::TileWorld;

/// The report draws so many of the best maps.
const MAPS_DRAWN: usize = 3;
/// So many edits of one kind of tile show whether fitness ignores it.
const MUTANTS: usize = 3;

impl Lab<'_, TileSpace> {
    /// The plays that scored a map. Results depend on the seed alone, so playing again gives them.
    fn drawn(&self, map: &TileMap, seed: u64) -> Result<String, Error> {
        let engine = self.study.settings.evolution.engine();
        let cast = Cast {
            personas: &self.study.fitness_personas,
            engine: &engine,
            seed: RunId::first(seed).scoring(),
        };
        let built = self.space.build(map)?;
        let world = ground(&built)?;
        let mut picture = TileWorld::new(self.space.clone(), map.clone())?;
        for (&persona, play) in cast.personas.iter().zip(self.play(cast, map, &world)?) {
            picture.add_play(&world, persona, &play);
        }
        Ok(picture.svg())
    }
}

impl Subject for TileSpace {
    fn given(&self, path: &str, files: &dyn Files) -> Result<TileMap, Error> {
        self.open_map(files, path.as_ref())
    }

    fn size(&self, map: &TileMap) -> usize {
        self.things(map).len()
    }

    fn edited(&self, map: &TileMap, generator: &mut Generator) -> TileMap {
        self.edited(map, generator)
    }

    fn alleles(&self, map: &TileMap) -> Vec<u64> {
        let places = |kind| hash_words(map.tiles_of(kind).into_iter().map(|tile| tile as u64));
        (0..self.legend().len())
            .map(|kind| {
                if kind == self.floor() {
                    0
                } else {
                    places(kind)
                }
            })
            .collect()
    }

    fn mutants(&self, map: &TileMap, gene: usize) -> Vec<TileMap> {
        let generator = &mut Seed::new(0).at(gene).generator();
        (0..MUTANTS)
            .map(|_| self.edited_in(map, gene, generator))
            .filter(|mutant| mutant != map)
            .collect()
    }

    fn picture(lab: &Lab<'_, Self>, map: &TileMap, seed: u64) -> Result<Option<String>, Error> {
        lab.drawn(map, seed).map(Some)
    }

    fn portrait(
        lab: &Lab<'_, Self>,
        best: &[TileMap],
        seed: u64,
        _: Engine,
    ) -> Result<Portrait, Error> {
        let path = |position: usize| format!("levels/{:02}.txt", position + 1);
        let figure = |(position, map): (usize, &TileMap)| {
            Ok::<_, Error>((
                format!("{}, with a route of each persona", path(position)),
                lab.drawn(map, seed)?,
            ))
        };
        Ok(Portrait {
            maps: parallel::try_map(best.iter().enumerate().take(MAPS_DRAWN), figure)?,
            files: best
                .iter()
                .enumerate()
                .map(|(position, map)| (path(position), lab.space.text(map)))
                .collect(),
            ..Portrait::default()
        })
    }
}
