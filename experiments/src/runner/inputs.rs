//! Work is keyed by what its inputs hold, and not by where they are.

use crate::experiment::Experiment;
use crate::snapshot::{Snapshot, key};
use questlab_pddl::Error;
use std::collections::BTreeMap;
use toml::Value;

/// The SHA-256 of each input, by its name.
#[derive(Clone, Debug, Default)]
pub(super) struct Fingerprints(pub(super) BTreeMap<String, String>);

/// A file may be an input too, which has its plain name and another hash.
fn dependency_name(path: &std::path::Path) -> String {
    format!("the file {}", path.display())
}

impl Fingerprints {
    /// Reads those inputs of an experiment that are not known yet.
    pub(super) fn learn(
        &mut self,
        experiment: &dyn Experiment,
        files: &Snapshot,
    ) -> Result<(), Error> {
        for input in experiment.inputs() {
            if !self.0.contains_key(&input.name) {
                self.0.insert(input.name.clone(), input.hash(files)?);
            }
        }
        for path in experiment.dependencies() {
            self.0
                .insert(dependency_name(&path), files.program_digest(&path)?);
        }
        Ok(())
    }

    fn replace_names(&self, value: &mut Value) {
        match value {
            Value::String(name) => {
                if let Some(hash) = self.0.get(name) {
                    name.clone_from(hash);
                }
            }
            Value::Array(items) => {
                for item in items.iter_mut() {
                    self.replace_names(item);
                }
            }
            Value::Table(table) => {
                for (_, item) in table.iter_mut() {
                    self.replace_names(item);
                }
            }
            _ => {}
        }
    }

    pub(super) fn key(&self, experiment: &dyn Experiment) -> String {
        let mut settings = Value::from(experiment.settings());
        self.replace_names(&mut settings);
        let dependencies = experiment.dependencies();
        let hashes = dependencies
            .iter()
            .filter_map(|path| self.0.get(&dependency_name(path)));
        key([&settings.to_string()].into_iter().chain(hashes))
    }
}
