//! What every kind of manifest implements.

use super::{BadSetting, Input, Job};
use crate::report::Report;
use crate::snapshot::Snapshot;
use questlab_pddl::Error;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// One kind of manifest. Its serialised form spells out every setting.
pub(crate) trait Experiment: std::fmt::Debug + Send + Sync {
    /// The settings, defaults included.
    fn settings(&self) -> toml::Table;
    /// Makes relative paths absolute, so that the resolved manifest runs from anywhere.
    fn anchor_paths(&mut self, folder: &Path);
    /// The first setting out of range.
    fn check(&self) -> Result<(), BadSetting>;
    /// All that it reads.
    fn inputs(&self) -> Vec<Input>;
    /// Files whose every byte its work is keyed by too, such as the programs that it starts.
    fn dependencies(&self) -> Vec<PathBuf> {
        Vec::new()
    }
    /// Finds the faults that show only against the inputs, such as an unknown name, without doing
    /// the work. No number among the settings may bear on them.
    fn validate(&self, _files: &Snapshot) -> Result<(), Error> {
        Ok(())
    }
    /// It reads its inputs through [`Job::files`].
    fn run(&self, job: &Job<'_>) -> Result<Results, Error>;

    /// The pieces that other machines can work on first, by their keys in the journal or in the cache.
    fn parts(&self, _files: &Snapshot) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// Does one of the [`Self::parts`].
    fn run_part(&self, _position: usize, _job: &Job<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// All that an experiment produces. It is stored as JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct Results {
    /// The settings with every choice that the run made filled in.
    pub(crate) settings: toml::Table,
    pub(crate) summary: String,
    pub(crate) report: Report,
    /// Further files, by their path in the run folder.
    pub(crate) files: Vec<(String, String)>,
}
