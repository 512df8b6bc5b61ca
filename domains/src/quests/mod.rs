//! Quest libraries: bundled, in a folder, or generated.

mod generator;

pub use generator::Hierarchy;

use crate::folder::Folder;
use questlab_pddl::Error;
use questlab_search::quest::Library;
use std::path::Path;

/// The names of the bundled libraries.
pub const BUNDLED: &[&str] = &["zombie"];

/// Opens a folder that holds a `quests.toml`, or the bundled library of that name.
pub fn open(path: impl AsRef<Path>) -> Result<Library, Error> {
    let folder = Folder::find(path.as_ref(), Library::INDEX_FILE, BUNDLED)?;
    Library::read(|file| folder.read(file))
}
