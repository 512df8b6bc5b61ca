//! Files that appear whole or not at all.

use questlab_pddl::{Diagnostic, Error};
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// How the names of unfinished files begin. A crash can leave one behind.
pub const TEMPORARY_PREFIX: &str = ".questlab-tmp-";

pub fn refusal(path: &Path, reason: impl Into<String>) -> Diagnostic {
    Diagnostic::error(reason).in_file(path.display().to_string())
}

pub fn failure(path: &Path, doing: &str) -> impl Fn(io::Error) -> Error {
    move |cause| refusal(path, format!("cannot {doing}: {cause}")).into()
}

/// A file that takes its name only when it is finished. It has the mode of the one that it replaces.
pub struct Pending<'p> {
    path: &'p Path,
    file: BufWriter<tempfile::NamedTempFile>,
}

impl<'p> Pending<'p> {
    pub fn new(path: &'p Path) -> Result<Self, Error> {
        let parent = path
            .parent()
            .filter(|parent| *parent != Path::new(""))
            .unwrap_or(Path::new("."));
        let create = |temporary: &Path| std::fs::File::create_new(temporary);
        let file = std::fs::create_dir_all(parent).and_then(|()| {
            tempfile::Builder::new()
                .prefix(TEMPORARY_PREFIX)
                .make_in(parent, create)
        });
        let file = file.map_err(failure(path, "write the file"))?;
        if let Ok(old) = path.metadata() {
            // Some file systems have no modes to set.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self {
            path,
            file: BufWriter::new(file),
        })
    }

    pub fn write(&mut self, text: &str) -> Result<(), Error> {
        self.file
            .write_all(text.as_bytes())
            .map_err(failure(self.path, "write the file"))
    }

    pub fn finish(self) -> Result<(), Error> {
        let file = self.file.into_inner().map_err(|failed| failed.into_error());
        file.and_then(|file| Ok(file.persist(self.path)?))
            .map(drop)
            .map_err(failure(self.path, "write the file"))
    }
}

/// Writes a file through a temporary one beside it, and makes its folder if need be.
pub fn write_atomically(path: &Path, contents: &str) -> Result<(), Error> {
    // Renaming over a device, a pipe or a link would replace it.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        return std::fs::write(path, contents).map_err(failure(path, "write the file"));
    }
    let mut file = Pending::new(path)?;
    file.write(contents)?;
    file.finish()
}
