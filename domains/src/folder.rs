//! A folder of files, on disk or embedded in the program.

use questlab_pddl::{Diagnostic, Error, Source};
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

fn bundled_file(path: &str) -> Option<rust_embed::EmbeddedFile> {
    [Temple::get, Heist::get, Station::get, Zombie::get].iter().find_map(|get| get(path))
}

pub(crate) enum Folder {
    Disk(PathBuf),
    Bundled(&'static str),
}

impl Folder {
    /// The folder at `path` if it holds `index` or `path` is that file, or else the bundled one.
    pub(crate) fn find(path: &Path, index: &str, bundled: &[&'static str]) -> Result<Self, Error> {
        if path.join(index).is_file() {
            return Ok(Self::Disk(path.to_owned()));
        }
        if let Some(parent) = path.parent().filter(|_| path.is_file() && path.ends_with(index)) {
            return Ok(Self::Disk(parent.to_owned()));
        }
        let name = path.to_string_lossy();
        bundled.iter().copied().find(|&bundled| bundled == name).map(Self::Bundled).ok_or_else(
            || {
                Diagnostic::error(format!(
                    "`{name}` is neither a folder with a {index} nor a bundled name"
                ))
                .suggesting(&name, bundled.iter().copied())
                .with_help(format!("bundled: {}", bundled.join(", ")))
                .into()
            },
        )
    }

    pub(crate) fn read(&self, file: &str) -> Result<Source, Error> {
        match self {
            // An index written on Windows may use its separator.
            Self::Disk(folder) => Source::read(folder.join(file.replace('\\', "/"))),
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
    let (written, names) = (path.to_string_lossy(), || bundled.iter().map(|&(name, _)| name));
    match bundled.iter().find(|&&(name, _)| name == written) {
        Some(&(name, text)) if !path.is_file() => Ok(Source::new(name, text)),
        None if !path.exists() => {
            let unknown =
                Diagnostic::error(format!("`{written}` is neither a file nor a bundled name"))
                    .suggesting(&written, names());
            Err(unknown
                .with_help(format!("bundled: {}", names().collect::<Vec<_>>().join(", ")))
                .into())
        }
        _ => Source::read(path),
    }
}
