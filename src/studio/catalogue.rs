//! What there is to open: the folder's worlds, spaces, libraries and levels, and the bundled ones.

use super::Call;
use questlab_domains::{Space, TileSpace, platformer, quests, zelda};
use questlab_pddl::{Files, Source, mended};
use questlab_workbench::editor::syntax::{Definition, Index};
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

impl Call<'_> {
    /// Even of a file that is broken.
    fn definitions(&self, path: &Path) -> Vec<Definition> {
        let Ok(source) = self.folder.read(path) else {
            return Vec::new();
        };
        let head = &source.text()[..source.text().floor_char_boundary(HEAD_BYTES)];
        Index::of(&mended(&Source::new("", head))).definitions
    }

    /// Each problem, with the nearest domain of its name, or else any beside it.
    fn worlds(&self, files: &[PathBuf]) -> Vec<Value> {
        let has_index = |path: &Path| {
            ["quests.toml", TileSpace::INDEX_FILE]
                .iter()
                .any(|index| files.contains(&path.with_file_name(index)))
        };
        let pddl = files
            .iter()
            .filter(|path| has_extension(path, &["pddl", "hddl"]) && !has_index(path));
        let defined: Vec<_> = pddl
            .flat_map(|path| self.definitions(path).into_iter().map(move |it| (path, it)))
            .collect();
        let of_kind = |kind| {
            defined
                .iter()
                .filter(move |(_, definition)| definition.kind == kind)
        };
        let mut worlds = Vec::new();
        for (problem, wanted) in of_kind("problem") {
            let above = of_kind("domain")
                .filter(|(path, _)| path.parent().is_some_and(|it| problem.starts_with(it)));
            let likeness = |(path, definition): &&(&PathBuf, Definition)| {
                let shared = text(path)
                    .bytes()
                    .zip(text(problem).bytes())
                    .take_while(|(a, b)| a == b)
                    .count();
                (definition.domain == wanted.domain, shared)
            };
            if let Some((domain, _)) = above.max_by_key(likeness) {
                let beside = [problem, domain].map(|path| path.with_file_name("personas.toml"));
                let personas = beside
                    .iter()
                    .find(|path| files.contains(path))
                    .map(|path| text(path));
                let is_hierarchy = has_extension(problem, &["hddl"])
                    || wanted.sections.iter().any(|it| it.keyword == ":htn");
                worlds.push(json!({ "domain": text(domain), "problem": text(problem), "personas": personas, "is_hierarchy": is_hierarchy }));
            }
        }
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
        let mut zelda_levels = Vec::new();
        let mut maps = Vec::new();
        for (path, source) in
            texts.filter_map(|path| Some((text(path), self.folder.read(path).ok()?)))
        {
            if zelda::Level::read(&source).is_ok() {
                zelda_levels.push(path);
            } else if platformer::Map::read(&source).is_ok() {
                maps.push(path);
            }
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
            "worlds": self.worlds(&files),
            "tiles": self.tile_worlds(&files),
            "own": { "spaces": holding("space.toml"), "libraries": holding("quests.toml"), "zelda": zelda_levels, "platformer": maps },
            "bundled": { "spaces": Space::bundled(), "libraries": quests::BUNDLED, "zelda": names(zelda::BUNDLED), "platformer": names(platformer::MAPS) },
            "agents": files.iter().filter(is_agents).map(|path| text(path)).collect::<Vec<_>>(),
            "studies": studies,
        })
    }
}
