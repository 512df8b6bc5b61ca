//! The folder that a run writes. Each file appears whole or not at all, and nothing of the
//! user's is replaced unasked.

use questlab_pddl::{Diagnostic, Error};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

const RECORD_FILE: &str = "run.json";

/// What a run left in its folder.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    version: String,
    files: Vec<String>,
}

/// A folder that has been claimed for a run.
#[derive(Debug)]
pub struct RunFolder {
    path: PathBuf,
    is_new: bool,
}

pub(crate) fn failure(path: &Path, doing: &str) -> impl Fn(io::Error) -> Error {
    move |cause| {
        Diagnostic::error(format!("cannot {doing}: {cause}"))
            .in_file(path.display().to_string())
            .into()
    }
}

/// Writes a file through a temporary one beside it, and makes its folder if need be.
pub fn write_atomically(path: &Path, contents: &str) -> Result<(), Error> {
    let write = || {
        // Renaming over a device, a pipe or a link would replace it.
        if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return std::fs::write(path, contents);
        }
        let parent =
            path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(parent)?;
        let create = |temporary: &Path| std::fs::File::create_new(temporary);
        let mut file = tempfile::Builder::new().make_in(parent, create)?;
        file.write_all(contents.as_bytes())?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(failure(path, "write the file"))
}

impl RunFolder {
    /// Claims `path`, which must be new or empty unless `overwrite` is set.
    pub fn at(path: impl Into<PathBuf>, overwrite: bool) -> Result<Self, Error> {
        let path = path.into();
        let is_new = !path.exists();
        std::fs::create_dir_all(&path).map_err(failure(&path, "make the folder"))?;
        let mut entries = path.read_dir().map_err(failure(&path, "read the folder"))?;
        if entries.next().is_some() && !overwrite {
            return Err(Diagnostic::error("the folder already exists and is not empty")
                .in_file(path.display().to_string())
                .with_help("choose another with `--out`, or replace the run in it with `--force`")
                .into());
        }
        Ok(Self { path, is_new })
    }

    /// Claims the first of `parent/name`, `parent/name-2` and so on that does not exist.
    pub fn fresh(parent: &Path, name: &str) -> Result<Self, Error> {
        std::fs::create_dir_all(parent).map_err(failure(parent, "make the folder"))?;
        let (mut path, mut number) = (parent.join(name), 1);
        loop {
            match std::fs::create_dir(&path) {
                Ok(()) => return Ok(Self { path, is_new: true }),
                Err(taken) if taken.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(cause) => return Err(failure(&path, "make the folder")(cause)),
            }
            path = parent.join(format!("{name}-{number}"));
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the files, and removes those of an earlier run that they do not replace.
    pub(crate) fn fill(&self, files: &[(String, String)]) -> Result<(), Error> {
        let record_path = self.path.join(RECORD_FILE);
        let earlier = std::fs::read(&record_path).ok();
        let earlier = earlier.and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        for (name, contents) in files {
            write_atomically(&self.path.join(name), contents)?;
        }
        let files: Vec<_> = files.iter().map(|(name, _)| name.clone()).collect();
        let is_inside = |name: &&String| {
            Path::new(name).components().all(|c| matches!(c, Component::Normal(_)))
        };
        for stale in earlier
            .iter()
            .flat_map(|run| &run.files)
            .filter(is_inside)
            .filter(|f| !files.contains(f))
        {
            let stale = self.path.join(stale);
            // The user may have removed it already, or put other files beside it.
            let _ = std::fs::remove_file(&stale);
            let _ = stale.parent().map(std::fs::remove_dir);
        }
        let record = Record { format: 1, version: env!("CARGO_PKG_VERSION").into(), files };
        write_atomically(&record_path, &crate::manifest::pretty_json(&record))
    }
}

/// A run that fails leaves no empty folder behind.
impl Drop for RunFolder {
    fn drop(&mut self) {
        if self.is_new {
            let _ = std::fs::remove_dir(&self.path);
        }
    }
}
