//! Quest libraries: bundled, in a folder, or generated.

mod errands;
mod families;

pub use errands::Hierarchy;
pub use families::Family;

use crate::folder::Folder;
use questlab_pddl::{Disk, Error, Files};
use questlab_quests::Library;
use std::path::Path;

/// The names of the bundled libraries.
pub const BUNDLED: &[&str] = &["zombie"];

/// Opens a folder that holds a `quests.toml`, or the bundled library of that name.
pub fn open(path: impl AsRef<Path>) -> Result<Library, Error> {
    open_in(&Disk, path.as_ref())
}

/// The same among `files`.
pub fn open_in(files: &dyn Files, path: &Path) -> Result<Library, Error> {
    let folder = Folder::find(files, path, Library::INDEX_FILE, BUNDLED)?;
    Library::read(|file| folder.read(file))
}
