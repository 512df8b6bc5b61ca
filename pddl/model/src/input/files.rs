//! Where readers get their files, so that a caller can stand in for the disk.

use super::diagnostic::{Diagnostic, Error};
use super::source::Source;
use std::path::{Path, PathBuf};

/// A tree of text files.
pub trait Files: Sync {
    /// The text of a file.
    fn read(&self, path: &Path) -> Result<Source, Error>;

    /// Whether there is a file at this path.
    fn is_file(&self, path: &Path) -> bool;

    /// The paths of all that a folder holds, in order.
    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error>;
}

/// The files on disk, as they are at each call.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> Result<Source, Error> {
        Source::read(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn entries(&self, folder: &Path) -> Result<Vec<PathBuf>, Error> {
        let listed = folder
            .read_dir()
            .and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
        let mut entries: Vec<_> = listed.map_err(|cause| {
            Diagnostic::error(format!("cannot read the folder: {cause}"))
                .with_code("unreadable-file")
                .in_file(folder.display().to_string())
        })?;
        entries.sort();
        Ok(entries)
    }
}
