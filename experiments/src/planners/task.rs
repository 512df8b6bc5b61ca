//! One task of a benchmark.

use crate::snapshot::Snapshot;
use questlab_pddl::Error;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub(super) enum Files {
    /// A domain and a problem.
    Disk([PathBuf; 2]),
    /// The texts of a domain and a problem.
    Composed([String; 2]),
}

/// A way in which a planner can be given a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// A PDDL task, or a quest library as one flat task.
    Pddl,
    /// Each quest that opens in a library's story, as a PDDL task.
    Quests,
    /// An HDDL task, or a quest library as one.
    Hddl,
}

/// What is known of the quest library that a task was made from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// Whether the quests that open in its story lead to an ending.
    pub(super) story_ends: bool,
}

#[derive(Clone, Debug)]
pub(super) struct BenchmarkTask {
    pub(super) domain: String,
    pub(super) name: String,
    pub(super) files: Files,
    pub(super) form: Form,
    pub(super) library: Option<Origin>,
}

impl BenchmarkTask {
    pub(super) fn new(domain: String, name: String, files: Files) -> Self {
        let form = if name.to_lowercase().ends_with(".hddl") {
            Form::Hddl
        } else {
            Form::Pddl
        };
        Self {
            domain,
            name,
            files,
            form,
            library: None,
        }
    }

    /// The domain and the problem, as they were when the run began.
    pub(super) fn contents(&self, files: &Snapshot) -> Result<[Vec<u8>; 2], Error> {
        Ok(match &self.files {
            Files::Composed(texts) => texts.clone().map(String::into_bytes),
            Files::Disk([domain, problem]) => [
                files.unchanged_bytes(domain)?,
                files.unchanged_bytes(problem)?,
            ],
        })
    }
}
