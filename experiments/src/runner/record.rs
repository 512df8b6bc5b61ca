//! `run.json`: what a folder was made from, and why another run cannot use it.

use super::inputs::Fingerprints;
use crate::experiment::Kind;
use crate::manifest::Manifest;
use crate::snapshot::digest;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_workbench::writing::refusal;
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
    pub(super) kind: String,
    seed: i64,
    /// Stands for the keys of all units.
    pub(super) key: String,
    pub(super) inputs: BTreeMap<String, String>,
    pub(super) manifest: String,
    pub(super) units: usize,
    pub(super) is_sweep: bool,
    pub(super) is_finished: bool,
    /// The results that were written outside `units/`.
    pub(super) files: Vec<String>,
    /// The hash of each as it was written, by which an edit shows. It is empty during the write.
    #[serde(default)]
    pub(super) digests: BTreeMap<String, String>,
    /// Those that are an earlier run's. They go when this one has written its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) outdated: Vec<String>,
    /// How many runs came before it in this folder.
    #[serde(default)]
    pub(super) round: u32,
}

/// One hash for the keys of all units, in order.
pub(super) struct RunKey(pub(super) String);

impl RunKey {
    pub(super) fn new(is_sweep: bool) -> Self {
        Self(is_sweep.to_string())
    }

    pub(super) fn add(&mut self, unit: &str) {
        self.0 = digest([&self.0, unit]);
    }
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
    /// `key` comes from [`RunKey`].
    pub(super) fn new(manifest: &Manifest, key: String, fingerprints: &Fingerprints) -> Self {
        Self {
            format: FORMAT,
            version: VERSION.into(),
            kind: manifest.kind.name.into(),
            seed: manifest.seed(),
            key,
            inputs: fingerprints.0.clone(),
            manifest: manifest.text(),
            units: manifest.units().0,
            is_sweep: manifest.is_sweep(),
            is_finished: false,
            files: Vec::new(),
            digests: BTreeMap::new(),
            outdated: Vec::new(),
            round: 0,
        }
    }

    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(RECORD_FILE);
        if !path.is_file() {
            let missing = refusal(
                folder,
                format!("this is not a run folder: it has no {RECORD_FILE}"),
            );
            return Err(if folder.is_dir() {
                missing.with_code("not-a-run")
            } else {
                missing
            }
            .into());
        }
        Source::read(&path)
            .and_then(|source| source.parse_json(FORMAT))
            .map_err(|error| {
                let cause = error.diagnostics()[0].message();
                let unreadable =
                    Diagnostic::error(format!("the record of the run cannot be read: {cause}"));
                unreadable
                    .in_file(path.display().to_string())
                    .with_code("damaged-record")
                    .into()
            })
    }

    /// Whether `new` is this run again, and differs only by settings and inputs that were added since.
    pub(super) fn is_older_form_of(&self, new: &Self, kinds: &'static [Kind]) -> bool {
        let reread = || {
            Manifest::read(
                String::new(),
                &Source::new(RECORD_FILE, &self.manifest),
                Path::new(""),
                kinds,
            )
        };
        (self.manifest != new.manifest || self.inputs.len() < new.inputs.len())
            && self.version == new.version
            && self
                .inputs
                .iter()
                .all(|(name, hash)| new.inputs.get(name) == Some(hash))
            && reread().is_ok_and(|manifest| manifest.text() == new.manifest)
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
        let [old_settings, new_settings] = [self, new].map(|record| {
            record
                .manifest
                .parse::<toml::Table>()
                .ok()
                .map(toml::Value::from)
        });
        (self.key != new.key).then(|| {
            changed()
                .or_else(|| difference(old_settings.as_ref(), new_settings.as_ref(), ""))
                .unwrap_or("its inputs differ".into())
        })
    }
}
