//! Small working examples for an author to edit. Each is a list of file names and texts.

use crate::folder::Folder;
use questlab_pddl::Error;

#[derive(rust_embed::Embed)]
#[folder = "starters/"]
struct Starters;

fn files(folder: &str) -> Vec<(String, String)> {
    let read = |path: std::borrow::Cow<'_, str>| {
        let name = path.strip_prefix(folder)?.to_owned();
        Some((
            name,
            String::from_utf8_lossy(&Starters::get(&path)?.data).into_owned(),
        ))
    };
    Starters::iter().filter_map(read).collect()
}

/// A domain, a problem, tests and personas.
pub fn domain() -> Vec<(String, String)> {
    files("domain/")
}

/// A world whose characters need reasons.
pub fn story() -> Vec<(String, String)> {
    files("story/")
}

/// The first of these as the base of a space.
pub fn space() -> Vec<(String, String)> {
    [domain(), files("space/")].concat()
}

/// The bundled dungeon, as a tile space of one's own.
pub fn tiles() -> Result<Vec<(String, String)>, Error> {
    let file = |name: &str| {
        Ok((
            name.into(),
            Folder::Bundled("dungeon").read(name)?.text().into(),
        ))
    };
    [
        "legend.toml",
        "map.txt",
        "domain.pddl",
        "problem.pddl",
        "personas.toml",
    ]
    .into_iter()
    .map(file)
    .collect()
}

/// A library of two quests.
pub fn quests() -> Vec<(String, String)> {
    files("quests/")
}
