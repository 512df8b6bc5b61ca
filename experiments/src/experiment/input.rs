//! What an experiment reads.

use crate::snapshot::{Snapshot, digest};
use questlab_domains::{Space, file_or_bundled_in, platformer, quests, zelda};
use questlab_pddl::{Error, Files, Source};
use std::path::Path;

/// A setting that names something to read.
pub(crate) enum Input {
    File(String),
    Space(String),
    Library(String),
    PlatformerLevel(String),
    Study(String, [u32; 2]),
    Tasks(String),
}

impl Input {
    pub(crate) fn name(&self) -> &String {
        let (Self::File(name)
        | Self::Space(name)
        | Self::Library(name)
        | Self::PlatformerLevel(name)
        | Self::Study(name, _)
        | Self::Tasks(name)) = self;
        name
    }

    pub(crate) fn hash(&self, files: &Snapshot) -> Result<String, Error> {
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
