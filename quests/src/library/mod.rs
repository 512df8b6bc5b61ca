//! A library of quests: read once, and shared by every manager that plays it.

pub(crate) mod definitions;
pub(crate) mod index;
pub(crate) mod outline;
pub(crate) mod undoing;
pub(crate) mod world;

use crate::Scores;
use crate::library::definitions::Definitions;
use crate::library::index::{Contents, FORMAT, IndexText};
use crate::library::world::Grounding;
use questlab_pddl::{Diagnostic, Error, Model, ReadOptions, Source};
use questlab_search::planner::Config;
use std::sync::Arc;

/// HSP2 with the paper's weight.
const DEFAULT_SEARCH: &str = "astar,hadd,weight=5";
const DEFAULT_MAX_EXPANSIONS: u64 = 100_000;

/// Quests over one world. Clones share it.
#[derive(Clone, Debug)]
pub struct Library {
    pub(crate) definitions: Arc<Definitions>,
    pub(crate) grounding: Arc<Grounding>,
    pub(crate) root: usize,
    pub(crate) seed: u64,
    warnings: Vec<Diagnostic>,
}

impl Library {
    /// The name of a library's index.
    pub const INDEX_FILE: &str = "quests.toml";

    /// The JSON Schema of the index.
    pub fn schema() -> String {
        format!("{:#}\n", schemars::schema_for!(IndexText).to_value())
    }

    /// Reads the index and the files that it names. `file` gives a file of the library by name.
    pub fn read(file: impl Fn(&str) -> Result<Source, Error>) -> Result<Self, Error> {
        let source = file(Self::INDEX_FILE)?;
        let text: IndexText = source.parse_toml(FORMAT)?;
        let domain = file(text.domain.as_deref().unwrap_or("domain.pddl"))?;
        let mut model = Model::read(
            &domain,
            &file(text.world.as_deref().unwrap_or("world.pddl"))?,
            &ReadOptions::default(),
        )?;
        if model.has_constraints() {
            let refusal =
                Diagnostic::unsupported("a quest library cannot have constraints or preferences");
            return Err(refusal
                .in_file(model.sources()[1].name())
                .with_help("write them as conditions of its operators and goals")
                .into());
        }
        let Contents {
            root,
            quests,
            operators,
            queries,
            names,
            player,
        } = text.resolve(&source, &mut model)?;

        let at_search = |error: Error| {
            error.diagnostics()[0]
                .clone()
                .at(source.locate(text.search.as_ref().map_or(0..0, |search| search.span())))
        };
        let search: Config = text
            .search
            .as_ref()
            .map_or(DEFAULT_SEARCH, |search| search.get_ref())
            .parse()
            .map_err(at_search)?;
        let max_expansions = text.max_expansions.unwrap_or(DEFAULT_MAX_EXPANSIONS);
        let definitions = Definitions {
            source: source.clone(),
            quests,
            operators,
            queries,
            names,
            search,
            max_expansions,
            player,
            variety: text.variety.as_ref().map(|it| *it.get_ref()),
        };
        let is_preset = |(name, default): &(String, f64)| {
            model
                .fluent(name)
                .is_ok_and(|(_, value)| value.is_some_and(|value| value != *default))
        };
        let presets = Scores::default()
            .named()
            .into_iter()
            .filter(is_preset)
            .map(|(name, _)| {
                let ignored =
                    Diagnostic::warning(format!("the initial value of ({name}) is ignored"))
                        .in_file(model.sources()[1].name());
                ignored
                    .with_code("ignored-score")
                    .with_help("a score belongs to the player: the game sets it")
            });
        let warnings = model.warnings().iter().cloned().chain(presets).collect();
        let grounding = Grounding::new(model, &definitions, &Scores::default())?;
        definitions
            .search
            .check(&grounding.task)
            .map_err(at_search)?;
        let library = Self {
            definitions: Arc::new(definitions),
            grounding: Arc::new(grounding),
            root,
            seed: 1,
            warnings,
        };
        library.check_orders()?;
        library.starting_with(text.root.get_ref()).map_err(|error| {
            error.diagnostics()[0]
                .clone()
                .at(source.locate(text.root.span()))
                .into()
        })
    }

    /// The same library, with another quest as the outermost.
    pub fn starting_with(&self, quest: &str) -> Result<Self, Error> {
        let Definitions {
            quests, queries, ..
        } = &*self.definitions;
        let unknown = || {
            Diagnostic::error(format!("there is no quest `{quest}`"))
                .suggesting(quest, quests.keys().map(String::as_str))
        };
        let root = quests.get_index_of(quest).ok_or_else(unknown)?;
        if !queries[quests[root].goals[0].query].variables.is_empty() {
            return Err(Diagnostic::error(format!(
                "`{quest}` has parameters, so only an operator can open it"
            ))
            .into());
        }
        Ok(Self {
            root,
            ..self.clone()
        })
    }

    /// The same library, whose `variety` draws other plans. The first seed is 1.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The seed, if the library asks for variety.
    pub fn seed(&self) -> Option<u64> {
        self.definitions.variety.map(|_| self.seed)
    }

    /// The names of the scores that its conditions read.
    pub fn scores_read(&self) -> Vec<&'static str> {
        let fluents = crate::scores::all_names()
            .into_iter()
            .zip(self.grounding.scores);
        fluents
            .filter_map(|(name, fluent)| fluent.map(|_| name))
            .collect()
    }

    /// The index, the domain and the world.
    pub fn sources(&self) -> Vec<Source> {
        [&self.definitions.source]
            .into_iter()
            .chain(&self.grounding.model.sources()[..2])
            .cloned()
            .collect()
    }

    /// The slips that were forgiven in the PDDL files.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }
}
