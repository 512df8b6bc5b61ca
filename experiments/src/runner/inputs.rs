//! Work is keyed by what its inputs hold, and not by where they are.

use crate::manifest::Experiment;
use questlab_domains::{Space, file_or_bundled, platformer, quests, zelda};
use questlab_pddl::{Error, Source};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::path::Path;
use toml::Value;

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

pub(crate) fn digest(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let with_length = |hasher: Sha256, text: &[u8]| {
        hasher.chain_update((text.len() as u64).to_le_bytes()).chain_update(text)
    };
    let hasher =
        texts.into_iter().fold(Sha256::new(), |hasher, text| with_length(hasher, text.as_ref()));
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}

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

    fn hash(&self) -> Result<String, Error> {
        let sources = match self {
            Self::File(path) => vec![Source::read(path)?],
            Self::Space(name) => Space::sources(name)?,
            Self::Library(name) => quests::open(name)?.sources(),
            Self::PlatformerLevel(name) => {
                vec![file_or_bundled(Path::new(name), platformer::BUNDLED)?]
            }
            Self::Study(folder, levels) => zelda::Study::sources(Path::new(folder), levels)?,
            Self::Tasks(entry) => return crate::planners::hash_tasks(entry),
        };
        Ok(digest(sources.iter().map(Source::text)))
    }
}

impl Fingerprints {
    /// Reads those inputs of an experiment that are not known yet.
    pub(super) fn learn(&mut self, experiment: &dyn Experiment) -> Result<(), Error> {
        for input in experiment.inputs() {
            if !self.0.contains_key(input.name()) {
                self.0.insert(input.name().clone(), input.hash()?);
            }
        }
        Ok(())
    }

    fn replace_names(&self, value: &mut Value) {
        match value {
            Value::String(name) => {
                self.0.get(name).into_iter().for_each(|hash| name.clone_from(hash))
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.replace_names(item)),
            Value::Table(table) => table.iter_mut().for_each(|(_, item)| self.replace_names(item)),
            _ => {}
        }
    }

    pub(super) fn key(&self, experiment: &dyn Experiment) -> String {
        let mut settings = Value::from(experiment.settings());
        self.replace_names(&mut settings);
        digest([settings.to_string()])[..24].to_owned()
    }
}
