//! What there is to open: the folder's worlds, spaces, libraries and levels, and the bundled ones.

use super::Call;
use super::folder::Folder;
use questlab_domains::{Space, TileSpace, platformer, quests, zelda};
use questlab_pddl::{Error, Files, Source, mended};
use questlab_workbench::editor::syntax::{Definition, Index};
use serde::Serialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// A file says within so many bytes what it defines.
const HEAD_BYTES: usize = 1 << 14;
/// A larger file is not tried as a level.
const MAX_LEVEL_BYTES: u64 = 1 << 19;

fn text(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() {
        ".".into()
    } else {
        parts.join("/")
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|it| found.eq_ignore_ascii_case(it)))
}

/// Whether a folder above `path` has a file called `index`.
fn is_under(files: &[PathBuf], path: &Path, index: &str) -> bool {
    let mut folders = path.ancestors().skip(1);
    folders.any(|folder| files.contains(&folder.join(index)))
}

/// A file that looks like a world or a level, and is not listed as one.
#[derive(Serialize)]
struct Unopened {
    file: String,
    why: String,
}

impl Unopened {
    fn new(path: &Path, why: impl Into<String>) -> Self {
        Self {
            file: text(path),
            why: why.into(),
        }
    }
}

/// Whether a text is mostly a game's tiles. It goes by the commonest marks, since it does not read.
fn looks_drawn_with(source: &Source, marks: &str) -> bool {
    let tiles = source
        .text()
        .chars()
        .filter(|it| !it.is_whitespace() && !",;".contains(*it));
    source.text().lines().count() > 2
        && 4 * tiles.clone().filter(|it| marks.contains(*it)).count() > 3 * tiles.count()
}

impl Call<'_> {
    /// Even of a file that is broken.
    fn definitions(&self, path: &Path) -> Result<Vec<Definition>, Error> {
        let source = self.folder.read(path)?;
        let defined = |text: &str| Index::of(&mended(&Source::new("", text))).definitions;
        let in_head = defined(&source.text()[..source.text().floor_char_boundary(HEAD_BYTES)]);
        Ok(if in_head.is_empty() {
            defined(source.text())
        } else {
            in_head
        })
    }

    /// Each problem, with the nearest domain of its name, or else any beside or above it.
    fn worlds(&self, files: &[PathBuf], unopened: &mut Vec<Unopened>) -> Vec<Value> {
        let has_index = |path: &Path| {
            ["quests.toml", TileSpace::INDEX_FILE]
                .iter()
                .any(|index| files.contains(&path.with_file_name(index)))
        };
        let pddl = files
            .iter()
            .filter(|path| has_extension(path, &["pddl", "hddl"]) && !has_index(path));
        let mut defined = Vec::new();
        for path in pddl {
            match self.definitions(path) {
                Ok(found) if found.is_empty() => unopened.push(Unopened::new(
                    path,
                    "it has no `(define (domain …))` or `(define (problem …))`",
                )),
                Ok(found) => defined.extend(found.into_iter().map(|it| (path, it))),
                Err(error) => unopened.push(Unopened::new(path, error.diagnostics()[0].message())),
            }
        }
        let mut paired = Vec::new();
        let of_kind = |kind| {
            defined
                .iter()
                .filter(move |(_, definition)| definition.kind == kind)
        };
        let mut worlds = Vec::new();
        for (problem, wanted) in of_kind("problem") {
            let is_above = |path: &Path| path.parent().is_some_and(|it| problem.starts_with(it));
            let fitting = of_kind("domain")
                .filter(|(path, definition)| is_above(path) || definition.domain == wanted.domain);
            let likeness = |(path, definition): &&(&PathBuf, Definition)| {
                let shared = text(path)
                    .bytes()
                    .zip(text(problem).bytes())
                    .take_while(|(a, b)| a == b)
                    .count();
                (definition.domain == wanted.domain, is_above(path), shared)
            };
            if let Some((domain, _)) = fitting.max_by_key(likeness) {
                paired.push(*domain);
                let beside = [problem, domain].map(|path| path.with_file_name("personas.toml"));
                let personas = beside
                    .iter()
                    .find(|path| files.contains(path))
                    .map(|path| text(path));
                let is_hierarchy = has_extension(problem, &["hddl"])
                    || wanted.sections.iter().any(|it| it.keyword == ":htn");
                worlds.push(json!({ "domain": text(domain), "problem": text(problem), "personas": personas, "is_hierarchy": is_hierarchy }));
            } else {
                unopened.push(Unopened::new(
                    problem,
                    "no file in this folder defines its domain",
                ));
            }
        }
        let alone = of_kind("domain")
            .filter(|(path, _)| !paired.contains(path) && !is_under(files, path, "space.toml"));
        unopened.extend(alone.map(|(path, _)| {
            Unopened::new(path, "it is a domain, and no problem is paired with it")
        }));
        worlds
    }

    /// Each map of each tile space. A space that does not open is listed too, so that its fault shows.
    fn tile_worlds(&self, files: &[PathBuf]) -> Vec<Value> {
        let own = files
            .iter()
            .filter(|path| path.ends_with(TileSpace::INDEX_FILE))
            .filter_map(|path| path.parent());
        let mut spaces: Vec<_> = own.map(|folder| (text(folder), Some(folder))).collect();
        let bundled = TileSpace::BUNDLED
            .iter()
            .map(|&name| (name.to_owned(), None));
        spaces.extend(
            bundled
                .filter(|(name, _)| spaces.iter().all(|own| own.0 != *name))
                .collect::<Vec<_>>(),
        );
        let mut worlds = Vec::new();
        for (name, folder) in spaces {
            let space = TileSpace::open_in(self.folder, name.as_ref()).ok();
            let start = space.as_ref().map_or("map.txt", TileSpace::start_file);
            let mut maps = vec![folder.map_or(start.into(), |folder| text(&folder.join(start)))];
            let is_map = |path: &&PathBuf| {
                space
                    .as_ref()
                    .is_some_and(|space| space.open_map(self.folder, path).is_ok())
            };
            let inside = files.iter().filter(|path| {
                folder.is_some_and(|it| path.starts_with(it))
                    && has_extension(path, &["txt", "csv"])
            });
            let others: Vec<_> = inside
                .filter(is_map)
                .map(|path| text(path))
                .filter(|path| *path != maps[0])
                .collect();
            maps.extend(others);
            worlds.extend(maps.iter().map(
                |map| json!({ "domain": name, "problem": map, "is_bundled": folder.is_none() }),
            ));
        }
        worlds
    }

    pub(super) fn catalogue(&self) -> Value {
        let files = self.folder.listing();
        let holding = |index: &str| -> Vec<_> {
            files
                .iter()
                .filter(|path| path.ends_with(index))
                .filter_map(|path| path.parent().map(text))
                .collect()
        };
        let is_small = |path: &&PathBuf| {
            self.folder
                .size_of(path)
                .is_some_and(|size| size <= MAX_LEVEL_BYTES)
        };
        let texts = files
            .iter()
            .filter(|path| has_extension(path, &["txt", "csv"]))
            .filter(is_small);
        let tiles = self.tile_worlds(&files);
        let mut unopened = Vec::new();
        let worlds = self.worlds(&files, &mut unopened);
        let mut zelda_levels = Vec::new();
        let mut maps = Vec::new();
        for (path, source) in texts.filter_map(|path| Some((path, self.folder.read(path).ok()?))) {
            let fault = match (zelda::Level::read(&source), platformer::Map::read(&source)) {
                (Ok(_), _) => {
                    zelda_levels.push(text(path));
                    continue;
                }
                (_, Ok(_)) => {
                    maps.push(text(path));
                    continue;
                }
                _ if is_under(&files, path, TileSpace::INDEX_FILE) => continue,
                (_, Err(fault)) if looks_drawn_with(&source, "-X") => fault,
                (Err(fault), _) if looks_drawn_with(&source, "x._") => fault,
                _ => continue,
            };
            unopened.push(Unopened::new(path, fault.diagnostics()[0].message()));
        }
        if Folder::is_cut_short(&files) {
            unopened.push(Unopened::new(
                "…".as_ref(),
                "the folder has more files than the list takes",
            ));
        }
        let is_agents =
            |path: &&PathBuf| has_extension(path, &["json"]) && text(path).contains("agents");
        let maps_folders = files
            .iter()
            .filter_map(|path| path.parent())
            .filter(|folder| folder.ends_with("Maps"));
        let mut studies: Vec<_> = maps_folders
            .filter_map(|folder| folder.parent().map(text))
            .collect();
        studies.dedup();
        let names =
            |bundled: &[(&'static str, &str)]| bundled.iter().map(|it| it.0).collect::<Vec<_>>();
        json!({
            "folder": self.folder.name(),
            "worlds": worlds,
            "tiles": tiles,
            "unopened": unopened,
            "own": { "spaces": holding("space.toml"), "libraries": holding("quests.toml"), "zelda": zelda_levels, "platformer": maps },
            "bundled": { "spaces": Space::bundled(), "libraries": quests::BUNDLED, "zelda": names(zelda::BUNDLED), "platformer": names(platformer::MAPS) },
            "agents": files.iter().filter(is_agents).map(|path| text(path)).collect::<Vec<_>>(),
            "studies": studies,
        })
    }
}
