//! The groups of arguments that several commands take.

use super::parse_bytes;
use crate::cli::note_all;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use questlab_domains::{TileSpace, WorldSpace};
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{Diagnostic, Disk, Error, Files, Model, ReadOptions, Source};
use questlab_personas::{Engine, EngineConfig, PersonaId, Personas};
use questlab_search::Seed;
use questlab_task::GroundOptions;
use questlab_workbench::{TileWorld, is_toml};
use std::path::{Path, PathBuf};

#[derive(Args)]
pub(crate) struct Reading {
    /// Repair undeclared names, wrong arities and wrong types, and list each repair
    #[arg(long)]
    lenient: bool,
    /// Refuse a PDDL file larger than this
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = parse_bytes)]
    max_file_size: u64,
}

impl Reading {
    pub(crate) fn source(&self, path: &Path) -> Result<Source, Error> {
        Source::read_at_most(path, self.max_file_size)
    }

    pub(crate) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.lenient = self.lenient;
        options
    }
}

/// The disk, with the user's limit on the size of PDDL files.
impl Files for Reading {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        if is_toml(path) {
            Disk.read(path)
        } else {
            self.source(path)
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        Disk.entries(folder)
    }
}

#[derive(Args)]
pub(crate) struct TaskFiles {
    /// The PDDL domain file, or a tile space such as `dungeon`
    domain: PathBuf,
    /// The PDDL problem file, or a map of that space
    problem: PathBuf,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

impl TaskFiles {
    fn sources(&self) -> Result<[Source; 2], Error> {
        Ok([
            self.reading.source(&self.domain)?,
            self.reading.source(&self.problem)?,
        ])
    }

    /// `None` unless the files are a tile space and a map.
    pub(crate) fn tiles(&self) -> Result<Option<TileWorld>, Error> {
        TileWorld::open(&self.reading, &self.domain, &self.problem)
    }

    /// The persona file at a path, or else that of the tile space.
    pub(crate) fn personas(&self, path: Option<&Path>) -> Result<Source, Error> {
        if let Some(path) = path {
            return Source::read(path);
        }
        let lack = || Diagnostic::error("`--personas FILE` is needed, except in a tile space");
        Ok(self
            .tiles()?
            .ok_or_else(lack)?
            .space()
            .personas()
            .source()
            .clone())
    }

    /// Reads the model and shows its warnings.
    pub(crate) fn model(&self) -> Result<Model, Error> {
        let model = match self.tiles()? {
            Some(tiles) => tiles.model().clone(),
            None => {
                let [domain, problem] = self.sources()?;
                Model::read(&domain, &problem, &self.reading.options())?
            }
        };
        note_all(model.warnings());
        Ok(model)
    }

    /// The same for a command that takes HDDL too.
    pub(crate) fn problem(&self) -> Result<Problem, Error> {
        if TileSpace::is_at(&self.reading, &self.domain) {
            return Ok(Problem::Flat(Box::new(self.model()?)));
        }
        let [domain, problem] = self.sources()?;
        let problem = Problem::read(&domain, &problem, &self.reading.options())?;
        note_all(problem.model().warnings());
        Ok(problem)
    }
}

#[derive(Args)]
pub(crate) struct GroundLimit {
    /// Refuse a task with more facts, operators and conditional effects than this
    #[arg(long, value_name = "N", default_value_t = GroundOptions::default().max_size)]
    max_ground_size: usize,
}

impl GroundLimit {
    pub(crate) fn options(&self) -> GroundOptions {
        let mut options = GroundOptions::default();
        options.max_size = self.max_ground_size;
        options
    }
}

#[derive(Args)]
pub(crate) struct Threads {
    /// The number of threads [default: one for each core]. Results do not depend on it
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn install<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.unwrap_or(0).into())
            .build();
        pool.map_err(|cause| Diagnostic::error(format!("cannot start threads: {cause}")))?
            .install(work)
    }
}

/// Parses one of these names of an enum, as files spell them.
pub(crate) fn named<T>(names: &'static [&str]) -> impl TypedValueParser<Value = T>
where
    T: serde::de::DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[derive(Args)]
pub(crate) struct PersonaSearch {
    /// Use only these personas, separated by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    only: Vec<String>,
    /// How each persona searches
    #[arg(long, default_value = "guided", value_parser = named::<Engine>(&["guided", "mcts", "exact", "uct"]))]
    engine: Engine,
    /// The episodes that each persona may try, or as much other work
    #[arg(long, value_name = "N", default_value_t = EngineConfig::new(Engine::Uct).iterations,
          value_parser = value_parser!(u32).range(1..=i64::from(EngineConfig::MAX_ITERATIONS)))]
    iterations: u32,
    /// The exploration constant of uct
    #[arg(long, value_name = "C", default_value_t = EngineConfig::new(Engine::Uct).exploration)]
    exploration: f64,
    /// The states that the exact engine may store
    #[arg(long, value_name = "N", default_value_t = EngineConfig::new(Engine::Exact).max_states)]
    max_states: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
}

impl PersonaSearch {
    pub(crate) fn seed(&self) -> Seed {
        Seed::new(self.seed)
    }

    pub(crate) fn read(
        &self,
        file: &Source,
        model: &mut Model,
    ) -> Result<(Personas, Vec<PersonaId>), Error> {
        let personas = Personas::read(file, model)?;
        let chosen = personas.select(&self.only)?;
        Ok((personas, chosen))
    }

    pub(crate) fn engine(&self) -> EngineConfig {
        let mut config = EngineConfig::new(self.engine);
        (config.iterations, config.exploration) = (self.iterations, self.exploration);
        config.max_states = self.max_states;
        config.accepts_unproved = true;
        config
    }
}

/// Parses any number but `inf` and `nan`.
pub(crate) fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
        .ok_or("expected a finite number")
}

/// A fault with its advice, as the one line that an argument's parser may give.
pub(crate) fn one_line(fault: &Diagnostic) -> String {
    [&[fault.message().to_owned()], fault.help()]
        .concat()
        .join("; ")
}
