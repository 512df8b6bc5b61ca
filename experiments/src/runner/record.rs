//! `run.json`: what a folder was made from, and why another run cannot use it.

use super::inputs::{Fingerprints, digest};
use crate::folder::refusal;
use crate::manifest::{Kind, Manifest};
use questlab_pddl::{Error, Source};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;

pub(super) const RECORD_FILE: &str = "run.json";
const FORMAT: u32 = 1;
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a folder was made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    format: u32,
    pub(super) version: String,
    pub(super) kind: Kind,
    seed: i64,
    /// Stands for the keys of all units.
    key: String,
    pub(super) inputs: BTreeMap<String, String>,
    pub(super) manifest: String,
    pub(super) units: usize,
    pub(super) is_sweep: bool,
    pub(super) is_finished: bool,
    /// The results that were written outside `units/`.
    pub(super) files: Vec<String>,
}

/// The first dotted key at which two tables differ.
fn difference(old: Option<&toml::Value>, new: Option<&toml::Value>, key: &str) -> Option<String> {
    if let (Some(toml::Value::Table(old)), Some(toml::Value::Table(new))) = (old, new) {
        return old.keys().chain(new.keys()).find_map(|inner| {
            difference(
                old.get(inner),
                new.get(inner),
                format!("{key}.{inner}").trim_start_matches('.'),
            )
        });
    }
    let [was, is] = [old, new].map(|value| value.map_or("not set".into(), ToString::to_string));
    (old != new).then(|| format!("`{key}` was {was}, and is now {is}"))
}

impl Record {
    /// Checks every unit and reads every input, so that a fault stops the run before it starts.
    pub(super) fn new(manifest: &Manifest) -> Result<(Self, Fingerprints), Error> {
        let ((units, unit), mut fingerprints, mut key) =
            (manifest.units(), Fingerprints::default(), manifest.is_sweep().to_string());
        for number in 0..units {
            let experiment = unit(number)?.experiment;
            fingerprints.learn(&*experiment)?;
            key = digest([key, fingerprints.key(&*experiment)]);
        }
        let record = Self {
            format: FORMAT,
            version: VERSION.into(),
            kind: manifest.kind,
            seed: manifest.seed(),
            key,
            inputs: fingerprints.0.clone(),
            manifest: manifest.text(),
            units,
            is_sweep: manifest.is_sweep(),
            is_finished: false,
            files: Vec::new(),
        };
        Ok((record, fingerprints))
    }

    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        if !folder.join(RECORD_FILE).is_file() {
            return Err(refusal(
                folder,
                format!("this is not a run folder: it has no {RECORD_FILE}"),
            )
            .into());
        }
        Source::read(folder.join(RECORD_FILE))?.parse_json(FORMAT)
    }

    /// Why the work of this run cannot serve another, if it cannot.
    pub(super) fn mismatch(&self, new: &Self) -> Option<String> {
        if self.version != new.version {
            return Some(format!(
                "it was made by version {}, and this is {}",
                self.version, new.version
            ));
        }
        let changed = || {
            self.inputs
                .iter()
                .find(|&(name, old)| new.inputs.get(name).is_some_and(|new| new != old))
                .map(|(name, _)| format!("{name} has changed"))
        };
        let [old_settings, new_settings] = [self, new]
            .map(|record| record.manifest.parse::<toml::Table>().ok().map(toml::Value::from));
        (self.key != new.key).then(|| {
            changed()
                .or_else(|| difference(old_settings.as_ref(), new_settings.as_ref(), ""))
                .unwrap_or("its inputs differ".into())
        })
    }
}
