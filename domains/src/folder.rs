//! A folder of files, on disk or embedded in the program.

use questlab_pddl::{Diagnostic, Disk, Error, Files, Source};
use std::path::{Path, PathBuf};

#[derive(rust_embed::Embed)]
#[folder = "temple/"]
#[prefix = "temple/"]
struct Temple;

#[derive(rust_embed::Embed)]
#[folder = "heist/"]
#[prefix = "heist/"]
struct Heist;

#[derive(rust_embed::Embed)]
#[folder = "station/"]
#[prefix = "station/"]
struct Station;

#[derive(rust_embed::Embed)]
#[folder = "zombie/"]
#[prefix = "zombie/"]
struct Zombie;

#[derive(rust_embed::Embed)]
#[folder = "dungeon/"]
#[prefix = "dungeon/"]
struct Dungeon;

fn bundled_file(path: &str) -> Option<rust_embed::EmbeddedFile> {
    [
        Temple::get,
        Heist::get,
        Station::get,
        Zombie::get,
        Dungeon::get,
    ]
    .iter()
    .find_map(|get| get(path))
}

pub(crate) enum Folder<'f> {
    Own(&'f dyn Files, PathBuf),
    Bundled(&'static str),
}

impl<'f> Folder<'f> {
    /// The folder at `path` if it holds `index` or `path` is that file, or else the bundled one.
    pub(crate) fn find(
        files: &'f dyn Files,
        path: &Path,
        index: &str,
        bundled: &[&'static str],
    ) -> Result<Self, Error> {
        if files.is_file(&path.join(index)) {
            return Ok(Self::Own(files, path.to_owned()));
        }
        if let Some(parent) = path
            .parent()
            .filter(|_| files.is_file(path) && path.ends_with(index))
        {
            return Ok(Self::Own(files, parent.to_owned()));
        }
        let name = path.to_string_lossy();
        bundled
            .iter()
            .copied()
            .find(|&bundled| bundled == name)
            .map(Self::Bundled)
            .ok_or_else(|| {
                Diagnostic::error(format!(
                    "`{name}` is neither a folder with a {index} nor a bundled name"
                ))
                .suggesting(&name, bundled.iter().copied())
                .with_help(format!("bundled: {}", bundled.join(", ")))
                .into()
            })
    }

    pub(crate) fn read(&self, file: &str) -> Result<Source, Error> {
        match self {
            // An index written on Windows may use its separator.
            Self::Own(files, folder) => files.read(&folder.join(file.replace('\\', "/"))),
            Self::Bundled(folder) => {
                let path = format!("{folder}/{file}");
                let missing = || Diagnostic::error("there is no such bundled file").in_file(&path);
                Source::decode(&path, &bundled_file(&path).ok_or_else(missing)?.data)
            }
        }
    }
}

/// The file at `path`, or else the bundled text of that name.
pub fn file_or_bundled(path: &Path, bundled: &[(&str, &str)]) -> Result<Source, Error> {
    file_or_bundled_in(&Disk, path, bundled)
}

/// The same among `files`.
pub fn file_or_bundled_in(
    files: &dyn Files,
    path: &Path,
    bundled: &[(&str, &str)],
) -> Result<Source, Error> {
    let written = path.to_string_lossy();
    let names = || bundled.iter().map(|&(name, _)| name);
    match bundled.iter().find(|&&(name, _)| name == written) {
        Some(&(name, text)) if !files.is_file(path) => Ok(Source::new(name, text)),
        None if !files.is_file(path) && !path.exists() => {
            let unknown =
                Diagnostic::error(format!("`{written}` is neither a file nor a bundled name"))
                    .suggesting(&written, names());
            Err(unknown
                .with_help(format!(
                    "bundled: {}",
                    names().collect::<Vec<_>>().join(", ")
                ))
                .into())
        }
        _ => files.read(path),
    }
}
