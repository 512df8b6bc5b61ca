//! A space of worlds that are maps: a domain, a legend from characters to facts, and a text map to start from.

mod edits;
mod legend;
mod map;
mod template;

pub use legend::TileKind;
pub use map::TileMap;

use crate::folder::Folder;
use crate::{Built, WorldSpace};
use legend::{DIRECTIONS, IndexText, Legend};
use questlab_pddl::lifted::GroundAtom;
use questlab_pddl::{Diagnostic, Disk, Error, Files, Model, ReadOptions, Source};
use questlab_personas::Personas;
use questlab_search::Seed;
use rand::RngExt;
use std::borrow::Cow;
use std::path::{Path, PathBuf};
use template::declare_object;

/// A base world with its legend and its personas. Each map adds its tiles to that world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TileSpace {
    path: PathBuf,
    base: Model,
    legend: Legend,
    personas: Personas,
    start: TileMap,
    start_file: String,
    /// The chance that a child mixes two parents and does not copy one.
    pub crossover_probability: f64,
    /// The edits in each child.
    pub mutations: usize,
}

impl TileSpace {
    /// The file that makes a folder a tile space.
    pub const INDEX_FILE: &str = "legend.toml";
    /// The names of the bundled ones.
    pub const BUNDLED: &[&str] = &["dungeon"];

    /// The JSON Schema of `legend.toml`.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(IndexText).to_value())
    }

    fn folder<'f>(files: &'f dyn Files, path: &Path) -> Result<Folder<'f>, Error> {
        Folder::find(files, path, Self::INDEX_FILE, Self::BUNDLED)
    }

    /// Whether a path is the folder of a tile space, its legend, or a bundled name that nothing else has.
    pub fn is_at(files: &dyn Files, path: &Path) -> bool {
        match Self::folder(files, path) {
            Ok(Folder::Bundled(_)) => {
                !files.is_file(path) && !files.is_file(&path.join("space.toml"))
            }
            found => found.is_ok(),
        }
    }

    /// Opens a folder that holds a `legend.toml`, or the bundled tile space of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_in(&Disk, path.as_ref())
    }

    /// The same among `files`.
    pub fn open_in(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let [source, domain, problem, personas, map] = &Self::sources_in(files, path)?[..] else {
            unreachable!("a tile space has five files");
        };
        let index = IndexText::read(source)?;
        let mut base = Model::read(domain, problem, &ReadOptions::default())?;
        let legend = Legend::new(&index, source, &base)?;
        let personas = Personas::read(personas, &mut base)?;
        let start = TileMap::read(map, &legend)?;
        let space = Self {
            path: path.into(),
            base,
            legend,
            personas,
            start: start.clone(),
            start_file: index.files()[3].into(),
            crossover_probability: 1.0,
            mutations: 1,
        };
        space
            .starting_from(start)
            .map_err(|fault| fault.in_file(map.name()).into())
    }

    /// The files of the tile space at `path`, read but not checked.
    pub fn sources_in(files: &dyn Files, path: &Path) -> Result<Vec<Source>, Error> {
        let folder = Self::folder(files, path)?;
        let index = IndexText::read(&folder.read(Self::INDEX_FILE)?)?;
        [Self::INDEX_FILE]
            .into_iter()
            .chain(index.files())
            .map(|file| folder.read(file))
            .collect()
    }

    /// This space with another persona file.
    pub fn with_personas(mut self, source: &Source) -> Result<Self, Error> {
        self.personas = Personas::read(source, &mut self.base)?;
        Ok(self)
    }

    /// This space, whose random maps have the fixed tiles of another map.
    pub fn starting_from(self, start: TileMap) -> Result<Self, Diagnostic> {
        let free = start.tiles_of(self.floor()).len() + self.things(&start).len();
        let needed = self
            .legend()
            .iter()
            .filter_map(|kind| kind.count)
            .fold(0_usize, |sum, [least, _]| sum.saturating_add(least));
        if needed > free {
            return Err(Diagnostic::error(format!(
                "the legend's counts need {needed} tiles, and the map has room for {free}"
            )));
        }
        Ok(Self { start, ..self })
    }

    /// The kinds of tile, in the order of the legend.
    pub fn legend(&self) -> &[TileKind] {
        &self.legend.kinds
    }

    /// The position of the floor among them.
    pub fn floor(&self) -> usize {
        self.legend.floor
    }

    /// The map that it comes with.
    pub fn start(&self) -> &TileMap {
        &self.start
    }

    /// That map's file within the folder.
    pub fn start_file(&self) -> &str {
        &self.start_file
    }

    /// The slips that were forgiven in the domain and the base problem.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.base.warnings()
    }

    /// Reads a map, as plain text or as a spreadsheet saves it.
    pub fn read_map(&self, source: &Source) -> Result<TileMap, Error> {
        Ok(TileMap::read(source, &self.legend)?)
    }

    /// The map in the file at `path`, or else in the space's own file of that name.
    pub fn open_map(&self, files: &dyn Files, path: &Path) -> Result<TileMap, Error> {
        let own = || {
            Self::folder(files, &self.path)
                .ok()?
                .read(path.to_str()?)
                .ok()
        };
        match (!files.is_file(path)).then(own).flatten() {
            Some(source) => self.read_map(&source),
            None => self.read_map(&files.read(path)?),
        }
    }

    /// The text of a map's file.
    pub fn text(&self, map: &TileMap) -> String {
        map.text(&self.legend)
    }

    /// Each tile that is not solid, with its kind and its name.
    fn open_tiles(&self, map: &TileMap) -> impl Iterator<Item = (usize, &TileKind, String)> {
        let kinds = map.kinds().map(|kind| &self.legend.kinds[kind]).enumerate();
        kinds
            .filter(|(_, kind)| !kind.is_solid)
            .map(|(tile, kind)| (tile, kind, map.name(tile)))
    }

    /// The base world with a map's tiles.
    pub fn model(&self, map: &TileMap) -> Result<Model, Error> {
        let mut model = self.base.clone();
        for (_, _, name) in self.open_tiles(map) {
            model.ensure_object(&name, &self.legend.ty)?;
        }
        for (tile, kind, name) in self.open_tiles(map) {
            kind.objects
                .iter()
                .try_for_each(|object| declare_object(&mut model, object, &name))?;
            kind.facts
                .iter()
                .try_for_each(|fact| fact.state(&mut model, [&name; 2]))?;
            for ((_, step), facts) in DIRECTIONS.into_iter().zip(&self.legend.neighbours) {
                let is_open =
                    |&other: &usize| !self.legend.kinds[usize::from(map.tiles[other])].is_solid;
                if let Some(other) = map.beside(tile, step).filter(is_open) {
                    facts
                        .iter()
                        .try_for_each(|fact| fact.state(&mut model, [&name, &map.name(other)]))?;
                }
            }
        }
        Ok(model)
    }

    /// The map as it looks when its model has come to start as `now` does. A thing is gone once one of its facts is false.
    pub fn remaining(&self, map: &TileMap, now: &Model) -> TileMap {
        let mut remaining = map.clone();
        for (tile, kind, name) in self.open_tiles(map) {
            let is_false = |fact| now.init.get(&fact).is_none_or(|stated| !stated.value);
            let mut facts = kind
                .facts
                .iter()
                .filter(|it| it.is_fact())
                .filter_map(|it| it.atom(now, [&name; 2]));
            if facts.any(is_false) {
                remaining.tiles[tile] = self.legend.floor as u8;
            }
        }
        remaining
    }

    /// For each tile, the fact of a map's model that says that the player is there.
    pub fn player_facts(
        &self,
        map: &TileMap,
        model: &Model,
    ) -> impl Iterator<Item = (usize, GroundAtom)> {
        self.open_tiles(map).filter_map(|(tile, _, name)| {
            Some((tile, self.legend.player.as_ref()?.atom(model, [&name; 2])?))
        })
    }
}

impl WorldSpace for TileSpace {
    fn personas(&self) -> &Personas {
        &self.personas
    }

    fn name(&self, map: &TileMap) -> String {
        let digest: u64 = Seed::new(0).named(&self.text(map)).generator().random();
        format!("map-{:012x}", digest >> 16)
    }

    fn build(&self, map: &TileMap) -> Result<Built<'_>, Error> {
        Ok(Built::new(self.model(map)?, Cow::Borrowed(&self.personas)))
    }

    fn files(&self, map: &TileMap) -> Result<[(&'static str, String); 3], Error> {
        let model = self.model(map)?;
        Ok([
            ("domain.pddl", model.domain_pddl()),
            ("problem.pddl", model.problem_pddl()),
            ("personas.toml", self.personas.text_for(&model)),
        ])
    }
}
