//! The files as an editor has them: unsaved text over the disk.

use super::Document;
use questlab_pddl::{Disk, Error, Files, Source};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

/// When a file was written, and its size.
type Stamp = Option<(SystemTime, u64)>;
type Saved = HashMap<PathBuf, (Stamp, Arc<Document>)>;

/// A clone is a snapshot of the open files.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    pub(super) open: BTreeMap<PathBuf, Arc<Document>>,
    /// An unchanged file stays the same document, so that work on it need not be done again.
    saved: Arc<Mutex<Saved>>,
}

/// The same for every name of a file.
pub(super) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl Workspace {
    /// Opens a file, or changes it.
    pub fn write(&mut self, path: &Path, text: String, version: Option<i64>) {
        self.open
            .insert(path.into(), Document::new(path, text, version));
    }

    /// From now on it is read from the disk.
    pub fn close(&mut self, path: &Path) {
        self.open.remove(path);
        self.saved = Arc::default();
    }

    /// A file as it is now.
    pub fn document(&self, path: &Path) -> Result<Arc<Document>, Error> {
        if let Some(open) = self.open.get(path) {
            return Ok(Arc::clone(open));
        }
        // It may be open under another name, through a link.
        let real = real_path(path);
        if let Some(open) = self
            .open
            .values()
            .find(|open| real_path(open.path()) == real)
        {
            return Ok(Arc::clone(open));
        }
        let stamp = path
            .metadata()
            .and_then(|about| Ok((about.modified()?, about.len())))
            .ok();
        let mut saved = self.saved.lock().expect("no holder panics");
        if let Some((_, known)) = saved.get(path).filter(|(then, _)| *then == stamp) {
            return Ok(Arc::clone(known));
        }
        let document = Document::new(path, Source::read_as_typed(path)?, None);
        saved.insert(path.into(), (stamp, Arc::clone(&document)));
        Ok(document)
    }
}

impl Files for Workspace {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        Ok(self.document(path)?.source().clone())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.open.contains_key(path) || path.is_file()
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        Disk.entries(folder)
    }
}
