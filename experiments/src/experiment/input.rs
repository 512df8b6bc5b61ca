//! What an experiment reads. Its work is keyed by what these hold.

use crate::snapshot::{Snapshot, digest};
use questlab_pddl::{Error, Files, Source};
use std::path::Path;

type Hasher = Box<dyn Fn(&Snapshot, &str) -> Result<String, Error>>;

/// A setting that names something to read.
pub(crate) struct Input {
    pub(crate) name: String,
    hasher: Hasher,
}

impl Input {
    /// `hasher` gives the digest of all that a name stands for.
    pub(crate) fn hashed_by(
        name: &str,
        hasher: impl Fn(&Snapshot, &str) -> Result<String, Error> + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            hasher: Box::new(hasher),
        }
    }

    /// `read` gives the texts that a path stands for.
    pub(crate) fn texts(
        path: &str,
        read: impl Fn(&dyn Files, &Path) -> Result<Vec<Source>, Error> + 'static,
    ) -> Self {
        Self::hashed_by(path, move |files, path| {
            Ok(digest(read(files, path.as_ref())?.iter().map(Source::text)))
        })
    }

    pub(crate) fn file(path: &str) -> Self {
        Self::texts(path, |files, path| Ok(vec![files.read(path)?]))
    }

    pub(crate) fn hash(&self, files: &Snapshot) -> Result<String, Error> {
        (self.hasher)(files, &self.name)
    }
}
