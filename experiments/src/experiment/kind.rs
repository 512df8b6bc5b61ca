//! A kind of manifest, as the runner sees it.

use super::contract::{Experiment, Results};
use super::settings::FORMAT;
use questlab_pddl::{Diagnostic, Error, Source};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use std::path::Path;
use std::sync::Arc;

/// A figure by which a sweep compares its units.
#[derive(Debug)]
pub(crate) struct Headline {
    pub(crate) label: &'static str,
    /// Its place in the summary, as a JSON pointer.
    pub(crate) pointer: &'static str,
}

/// Reads settings, and leaves these top-level keys to the runner.
type Reader = fn(&Source, &[&str]) -> Result<Box<dyn Experiment>, Error>;

#[derive(Debug)]
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    pub(crate) headlines: &'static [Headline],
    /// Whether its results are times, so that its units must not run side by side.
    pub(crate) is_benchmark: bool,
    /// Whether it pools `replicates` in one analysis. For the other kinds each is a unit.
    pub(crate) pools_replicates: bool,
    pub(crate) schema: fn(&mut SchemaGenerator) -> Schema,
    pub(crate) read: Reader,
    /// Brings stored results up to date. It leaves current ones as they are.
    pub(crate) upgrade: fn(&mut Results),
}

impl Kind {
    pub(crate) const fn of<Settings>(name: &'static str, headlines: &'static [Headline]) -> Self
    where
        Settings: Experiment + DeserializeOwned + JsonSchema + 'static,
    {
        Self {
            name,
            headlines,
            is_benchmark: false,
            pools_replicates: false,
            schema: Settings::json_schema,
            upgrade: |_| {},
            read: |source, left_out| {
                Ok(Box::new(
                    source.parse_toml_without::<Settings>(FORMAT, left_out)?,
                ))
            },
        }
    }

    pub(crate) fn named<'k>(name: &str, kinds: &'k [Self]) -> Result<&'k Self, Diagnostic> {
        kinds.iter().find(|kind| kind.name == name).ok_or_else(|| {
            let names: Vec<_> = kinds.iter().map(|kind| kind.name).collect();
            Diagnostic::error(format!("unknown choice `{name}`"))
                .suggesting(name, names.iter().copied())
                .with_help(format!("expected one of `{}`", names.join("`, `")))
        })
    }

    /// Reads and checks the settings. Paths start from `folder`.
    pub(crate) fn parse(
        &self,
        source: &Source,
        folder: &Path,
    ) -> Result<Arc<dyn Experiment>, Error> {
        let left_out: &[&str] = if self.pools_replicates {
            &["sweep", "slurm"]
        } else {
            &["replicates", "sweep", "slurm"]
        };
        let mut experiment = (self.read)(source, left_out)?;
        experiment.check().map_err(|bad| bad.located(source))?;
        experiment.anchor_paths(folder);
        Ok(experiment.into())
    }
}
