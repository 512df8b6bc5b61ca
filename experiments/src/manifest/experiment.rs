//! What every kind of manifest implements, and the helpers that they share.

use crate::report::Report;
use crate::runner::{Input, Job};
use crate::snapshot::Snapshot;
use questlab_pddl::{Diagnostic, Error};
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::path::Path;

/// Hears how far a run has come. It is called from any thread.
pub trait Progress: Sync {
    /// A stage of so many units of work begins.
    fn start(&self, stage: &str, units: usize);
    /// One unit is done.
    fn advance(&self);
    /// An input has a slip that does not stop the run.
    fn warn(&self, _warning: &Diagnostic) {}
}

/// Hears nothing.
impl Progress for () {
    fn start(&self, _: &str, _: usize) {}
    fn advance(&self) {}
}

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
    /// Finds the faults that show only against the inputs, such as an unknown name, without doing
    /// the work. No number among the settings may bear on them.
    fn validate(&self, _files: &Snapshot) -> Result<(), Error> {
        Ok(())
    }
    /// It reads its inputs through [`Job::files`].
    fn run(&self, job: &Job<'_>) -> Result<Results, Error>;

    /// The pieces that other machines can work on first, by the keys that they have in the journal.
    fn parts(&self, _files: &Snapshot) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// Does one of the [`Self::parts`].
    fn run_part(&self, _position: usize, _job: &Job<'_>) -> Result<(), Error> {
        Ok(())
    }
}

/// A dotted key, and what its value must be.
pub(crate) struct BadSetting(pub(crate) &'static str, pub(crate) String);

pub(crate) fn within<T>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), BadSetting>
where
    T: PartialOrd + std::fmt::Display,
{
    let wanted = || BadSetting(key, format!("lie between {} and {}", range.start(), range.end()));
    range.contains(&value).then_some(()).ok_or_else(wanted)
}

/// Makes `path` absolute, from `folder`.
pub(crate) fn anchor(path: &mut String, folder: &Path) {
    if let Ok(absolute) = std::path::absolute(folder.join(&path)) {
        *path = absolute.display().to_string();
    }
}

/// The same, unless it is a bundled name and no folder with this index.
pub(crate) fn anchor_named(name: &mut String, folder: &Path, index: &str, bundled: &[&str]) {
    if folder.join(&*name).join(index).exists() || !bundled.contains(&name.as_str()) {
        anchor(name, folder);
    }
}

pub(crate) fn anchor_space(space: &mut String, folder: &Path) {
    anchor_named(space, folder, "space.toml", questlab_domains::Space::bundled());
}

/// The shortest ending of `path` that tells it from the others. Results hold no machine's paths.
pub(crate) fn short_name(path: &str, all: &[String]) -> String {
    let parts: Vec<_> = Path::new(path).iter().map(|part| part.to_string_lossy()).collect();
    let mut endings = (0..parts.len()).rev().map(|start| parts[start..].join("/"));
    let is_unique = |ending: &String| {
        all.iter().all(|other| other == path || !Path::new(other).ends_with(ending))
    };
    endings.find(is_unique).unwrap_or_else(|| path.to_owned())
}

pub(crate) fn each_once<T: PartialEq>(key: &'static str, items: &[T]) -> Result<(), BadSetting> {
    let has_repeat = (0..items.len()).any(|at| items[..at].contains(&items[at]));
    let wanted = || BadSetting(key, "list one or more, each once".into());
    (!items.is_empty() && !has_repeat).then_some(()).ok_or_else(wanted)
}

pub(crate) fn to_table(settings: &impl Serialize) -> toml::Table {
    toml::Table::try_from(settings).expect("settings that came from TOML go back into it")
}

pub(crate) fn pretty_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("results have string keys") + "\n"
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
