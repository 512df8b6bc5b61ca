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

fn bundled_file(path: &str) -> Option<rust_embed::EmbeddedFile> {
    Temple::get(path).or_else(|| Heist::get(path))
}

pub(crate) const BUNDLED: [&str; 2] = ["temple", "heist"];

pub(crate) enum Folder {
    Disk(PathBuf),
    Bundled(&'static str),
}

impl Folder {
    /// The folder at `path` if it holds `index` or `path` is that file, or else the bundled one.
    pub(crate) fn find(path: &Path, index: &str) -> Result<Self, Error> {
        if path.join(index).is_file() {
            return Ok(Self::Disk(path.to_owned()));
        }
        if let Some(parent) = path.parent().filter(|_| path.is_file() && path.ends_with(index)) {
            return Ok(Self::Disk(parent.to_owned()));
        }
        let name = path.to_string_lossy();
        let bundled = BUNDLED.into_iter().find(|&bundled| bundled == name);
        bundled.map(Self::Bundled).ok_or_else(|| {
            Diagnostic::error(format!(
                "`{name}` is neither a folder with a {index} nor a bundled name"
            ))
            .suggesting(&name, BUNDLED)
            .with_help(format!("bundled: {}", BUNDLED.join(", ")))
            .into()
        })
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
