//! The inputs of a run, as they were when it first read them.
//!
//! Work is stored under the hashes of its inputs, so it must use the very text that was hashed,
//! whatever happens to the files meanwhile.

use questlab_pddl::{Disk, Error, Files, Source};
use questlab_workbench::writing::{failure, refusal};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

pub(crate) fn digest(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let with_length = |hasher: Sha256, text: &[u8]| {
        hasher
            .chain_update((text.len() as u64).to_le_bytes())
            .chain_update(text)
    };
    let hasher = texts.into_iter().fold(Sha256::new(), |hasher, text| {
        with_length(hasher, text.as_ref())
    });
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The hexadecimal digits of a key.
pub(crate) const KEY_LENGTH: usize = 24;

/// A digest that is short enough for a file's name.
pub(crate) fn key(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    digest(texts)[..KEY_LENGTH].to_owned()
}

fn changed(path: &Path) -> Error {
    let changed = refusal(path, "the file has changed during the run");
    changed
        .with_help("restore it to resume, or start a new run")
        .into()
}

/// The first answer for each path.
#[derive(Debug)]
struct Answers<T>(Mutex<HashMap<PathBuf, T>>);

impl<T> Default for Answers<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Answers<T> {
    fn get_or(&self, path: &Path, ask: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let mut known = self.0.lock().expect("no holder panics");
        if !known.contains_key(path) {
            known.insert(path.to_owned(), ask()?);
        }
        Ok(known[path].clone())
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.0
            .lock()
            .expect("no holder panics")
            .keys()
            .cloned()
            .collect()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    texts: Answers<Source>,
    is_file: Answers<bool>,
    entries: Answers<Vec<PathBuf>>,
    digests: Answers<String>,
    /// The size of each program, and when it was written.
    stamps: Answers<(u64, Option<SystemTime>)>,
}

impl Snapshot {
    /// For files that are too many and too large to hold. It keeps only their hashes, and refuses
    /// one that has changed.
    pub(crate) fn unchanged_bytes(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let bytes = std::fs::read(path).map_err(failure(path, "read the file"))?;
        let now = digest([&bytes]);
        if self.digests.get_or(path, || Ok(now.clone()))? != now {
            return Err(changed(path));
        }
        Ok(bytes)
    }

    /// The hash of a program. It is large and asked for often, so it is read once, and refused if it
    /// has been written to since. Even a change that was undone may have reached a run of it.
    pub(crate) fn program_digest(&self, path: &Path) -> Result<String, Error> {
        let file = path.metadata().map_err(failure(path, "read the file"))?;
        let stamp = (file.len(), file.modified().ok());
        if self.stamps.get_or(path, || Ok(stamp))? != stamp {
            return Err(changed(path));
        }
        self.digests.get_or(path, || {
            Ok(digest([
                std::fs::read(path).map_err(failure(path, "read the file"))?
            ]))
        })
    }

    /// Every file that was read.
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        [self.texts.paths(), self.digests.paths()].concat()
    }
}

impl Files for Snapshot {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        self.texts.get_or(path, || Disk.read(path))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.is_file
            .get_or(path, || Ok(Disk.is_file(path)))
            .is_ok_and(|is_file| is_file)
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        self.entries.get_or(folder, || Disk.entries(folder))
    }
}
