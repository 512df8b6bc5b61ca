//! Work is keyed by what its inputs hold, and not by where they are.

use crate::manifest::Experiment;
use crate::snapshot::{Snapshot, digest};
use questlab_domains::{Space, file_or_bundled_in, platformer, quests, zelda};
use questlab_pddl::{Error, Files, Source};
use std::collections::BTreeMap;
use std::path::Path;
use toml::Value;

/// The hexadecimal digits of a unit's key.
pub(super) const KEY_LENGTH: usize = 24;

/// A setting that names something to read.
pub(crate) enum Input {
    File(String),
    Space(String),
    Library(String),
    PlatformerLevel(String),
    Study(String, [u32; 2]),
    Tasks(String),
}

/// The SHA-256 of each input, by its name.
#[derive(Clone, Debug, Default)]
pub(super) struct Fingerprints(pub(super) BTreeMap<String, String>);

impl Input {
    fn name(&self) -> &String {
        let (Self::File(name)
        | Self::Space(name)
        | Self::Library(name)
        | Self::PlatformerLevel(name)
        | Self::Study(name, _)
        | Self::Tasks(name)) = self;
        name
    }

    fn hash(&self, files: &Snapshot) -> Result<String, Error> {
        let path = Path::new(self.name());
        let sources = match self {
            Self::File(_) => vec![files.read(path)?],
            Self::Space(_) => Space::sources_in(files, path)?,
            Self::Library(_) => quests::open_in(files, path)?.sources(),
            Self::PlatformerLevel(_) => vec![file_or_bundled_in(files, path, platformer::BUNDLED)?],
            Self::Study(_, levels) => zelda::Study::sources_in(files, path, levels)?,
            Self::Tasks(entry) => return crate::planners::hash_tasks(files, entry),
        };
        Ok(digest(sources.iter().map(Source::text)))
    }
}

impl Fingerprints {
    /// Reads those inputs of an experiment that are not known yet.
    pub(super) fn learn(
        &mut self,
        experiment: &dyn Experiment,
        files: &Snapshot,
    ) -> Result<(), Error> {
        for input in experiment.inputs() {
            if !self.0.contains_key(input.name()) {
                self.0.insert(input.name().clone(), input.hash(files)?);
            }
        }
        Ok(())
    }

    fn replace_names(&self, value: &mut Value) {
        match value {
            Value::String(name) => {
                if let Some(hash) = self.0.get(name) {
                    name.clone_from(hash);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_names(item)),
            Value::Table(table) => table.iter_mut().for_each(|(_, item)| self.replace_names(item)),
            _ => {}
        }
    }

    pub(super) fn key(&self, experiment: &dyn Experiment) -> String {
        let mut settings = Value::from(experiment.settings());
        self.replace_names(&mut settings);
        digest([settings.to_string()])[..KEY_LENGTH].to_owned()
    }
}
