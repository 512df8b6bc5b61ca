//! The one place where the kinds of manifest are registered, and the calls that start from a file
//! or a folder and so must be told of them all.

use crate::experiment::{Kind, Progress};
use crate::manifest::{Manifest, schema};
use crate::runner::{Findings, Run, Status};
use crate::{aar, affect, agreement, planners, players, quests, traces};
use questlab_domains::file_or_bundled;
use questlab_pddl::Error;
use std::path::Path;

const KINDS: &[Kind] = &[
    aar::KIND,
    agreement::KIND,
    planners::KIND,
    quests::STORY,
    quests::SCALING,
    players::KIND,
    traces::KIND,
    affect::KIND,
];

macro_rules! bundled {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../manifests/", $name, ".toml")))),*] };
}

impl Manifest {
    /// The bundled manifests: each name with its text.
    pub const BUNDLED: &[(&str, &str)] = &bundled![
        "aar",
        "study",
        "dungeon",
        "aar-engines",
        "aar-appendix",
        "agreement",
        "planners",
        "save-family",
        "quest-scaling",
        "behaviour-model",
        "persona-agents",
        "frustration"
    ];

    /// Reads a file, or the bundled manifest of that name. Paths in it start from its folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let name = path
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Self::read(
            name,
            &file_or_bundled(path, Self::BUNDLED)?,
            path.parent().unwrap_or(path),
            KINDS,
        )
    }

    /// The JSON Schema of a manifest.
    pub fn schema() -> String {
        schema(KINDS)
    }
}

impl Run {
    /// How far the run in a folder has come.
    pub fn status(path: &Path) -> Result<Status, Error> {
        Self::standing(path, KINDS)
    }

    /// Does the share of one of so many array tasks. One piece's failure does not stop the others.
    pub fn work(
        path: &Path,
        task: usize,
        tasks: usize,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        Self::rejoin(path, KINDS)?.do_share(task, tasks, progress)
    }

    /// Writes the results after the array, unless work is missing.
    pub fn gather(path: &Path, progress: &dyn Progress) -> Result<Findings, Error> {
        Self::rejoin(path, KINDS)?.finish_array(progress)
    }

    /// Writes a finished run's results again, or those of one unit of a sweep, counted from 1.
    /// It reads nothing but the folder.
    pub fn report(path: &Path, unit: Option<usize>) -> Result<Findings, Error> {
        Self::write_again(path, unit, KINDS)
    }
}
