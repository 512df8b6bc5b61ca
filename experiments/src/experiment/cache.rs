//! Pieces of work that outlive a change to the manifest. Each is a folder under `cells/`, named by
//! all that it depends on. Its record is written last, so a piece that has one is whole. A piece that
//! may depend on more than its name covers serves only the run that made it, until that is finished.

use super::FORMAT;
use questlab_pddl::Error;
use questlab_workbench::writing::write_atomically;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub(crate) const CACHE: &str = "cells";
const RECORD: &str = "cell.json";

/// A result, with the files that go with it by name.
pub(crate) struct Piece<T> {
    pub(crate) result: T,
    pub(crate) files: Vec<(String, String)>,
    /// Whether later runs may use it.
    pub(crate) is_lasting: bool,
}

/// The pieces of a folder, as one run sees them.
pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
    /// The number of that run in the folder.
    pub(crate) round: u32,
    /// Whether what is there is about to be removed.
    pub(crate) is_void: bool,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    format: u32,
    files: Vec<String>,
    result: T,
    #[serde(default)]
    is_lasting: bool,
    #[serde(default)]
    round: u32,
}

fn record<T: DeserializeOwned>(folder: &Path) -> Option<Record<T>> {
    let record: Record<T> =
        serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()?;
    let is_plain = |name: &String| {
        Path::new(name)
            .file_name()
            .is_some_and(|it| it == name.as_str())
    };
    (record.format == FORMAT && record.files.iter().all(is_plain)).then_some(record)
}

/// The files of the piece in a folder, its record first. None if it holds no piece.
pub(crate) fn files_of(folder: &Path) -> Vec<PathBuf> {
    let names = record::<IgnoredAny>(folder).map(|it| [vec![RECORD.into()], it.files].concat());
    names
        .unwrap_or_default()
        .iter()
        .map(|name| folder.join(name))
        .collect()
}

pub(crate) fn is_fleeting(folder: &Path) -> bool {
    record::<IgnoredAny>(folder).is_some_and(|record| !record.is_lasting)
}

impl Cache {
    fn usable<T: DeserializeOwned>(&self, key: &str) -> Option<Record<T>> {
        record(&self.folder.join(key))
            .filter(|record| !self.is_void && (record.is_lasting || record.round == self.round))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.usable::<IgnoredAny>(key).is_some()
    }

    /// `None` if any of it is missing or damaged.
    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<Piece<T>> {
        let Record {
            files,
            result,
            is_lasting,
            ..
        } = self.usable(key)?;
        let read = |name: String| {
            Some((
                name.clone(),
                std::fs::read_to_string(self.folder.join(key).join(name)).ok()?,
            ))
        };
        Some(Piece {
            result,
            is_lasting,
            files: files.into_iter().map(read).collect::<Option<_>>()?,
        })
    }

    pub(super) fn put<T: Serialize>(&self, key: &str, piece: &Piece<T>) -> Result<(), Error> {
        let folder = self.folder.join(key);
        for file in files_of(&folder) {
            // One that is missing is as good as removed, and one that stays is not listed.
            let _ = std::fs::remove_file(file);
        }
        for (name, text) in &piece.files {
            write_atomically(&folder.join(name), text)?;
        }
        let files = piece.files.iter().map(|(name, _)| name.clone()).collect();
        let record = Record {
            format: FORMAT,
            files,
            result: &piece.result,
            is_lasting: piece.is_lasting,
            round: self.round,
        };
        write_atomically(&folder.join(RECORD), &super::pretty_json(&record))
    }
}
