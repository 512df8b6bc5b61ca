//! Pieces of work that outlive a change to the manifest. Each is a folder under `cells/`, named by
//! all that it depends on. Its record is written last, so a piece that has one is whole.

use super::FORMAT;
use questlab_pddl::Error;
use questlab_workbench::writing::write_atomically;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

pub(crate) const SHELF: &str = "cells";
const RECORD: &str = "cell.json";

/// A result, with the files that go with it by name.
pub(crate) struct Piece<T> {
    pub(crate) result: T,
    pub(crate) files: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
struct Record<T> {
    format: u32,
    files: Vec<String>,
    result: T,
}

fn record<T: DeserializeOwned>(folder: &Path) -> Option<Record<T>> {
    let record: Record<T> =
        serde_json::from_slice(&std::fs::read(folder.join(RECORD)).ok()?).ok()?;
    let is_plain =
        |name: &String| Path::new(name).file_name().is_some_and(|it| it == name.as_str());
    (record.format == FORMAT && record.files.iter().all(is_plain)).then_some(record)
}

/// The files of the piece in a folder, its record first. None if it holds no piece.
pub(crate) fn files_of(folder: &Path) -> Vec<PathBuf> {
    let names = record::<IgnoredAny>(folder).map(|it| [vec![RECORD.into()], it.files].concat());
    names.unwrap_or_default().iter().map(|name| folder.join(name)).collect()
}

impl<T: Serialize + DeserializeOwned> Piece<T> {
    /// `None` if any of it is missing or damaged.
    pub(super) fn read(folder: &Path) -> Option<Self> {
        let Record { files, result, .. } = record(folder)?;
        let read =
            |name: String| Some((name.clone(), std::fs::read_to_string(folder.join(name)).ok()?));
        Some(Self { result, files: files.into_iter().map(read).collect::<Option<_>>()? })
    }

    pub(super) fn write(&self, folder: &Path) -> Result<(), Error> {
        for (name, text) in &self.files {
            write_atomically(&folder.join(name), text)?;
        }
        let files = self.files.iter().map(|(name, _)| name.clone()).collect();
        let record = Record { format: FORMAT, files, result: &self.result };
        write_atomically(&folder.join(RECORD), &super::pretty_json(&record))
    }
}
