//! One runner for every kind of manifest: expand it into units, do those that are missing, collect.

mod collect;
mod inputs;
mod job;
mod record;
mod slurm;
mod store;

pub use collect::Findings;
pub(crate) use inputs::{Input, digest};
pub(crate) use job::Job;
pub(crate) use slurm::SlurmSettings;
pub use slurm::Submission;

use crate::manifest::{Manifest, Progress, Unit};
use inputs::Fingerprints;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::in_order;
use rayon::prelude::*;
use record::{RECORD_FILE, Record};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use store::{Access, Store};

/// A thread that waits for one unit's inner work may take up another unit, so the units that are
/// open at once need a bound of their own.
const UNITS_PER_BATCH: usize = 64;

/// A manifest in the folder that holds its work.
#[derive(Debug)]
pub struct Run {
    manifest: Manifest,
    store: Store,
    fingerprints: Fingerprints,
}

/// How far a run has come.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Status {
    /// `finished`, `running`, `queued` on Slurm, or `stopped`.
    pub state: &'static str,
    /// The units in all.
    pub units: usize,
    /// Those that are stored.
    pub done: usize,
    /// Its jobs that Slurm still has.
    pub jobs: Vec<String>,
}

/// Passes on only each new warning of the many units of a sweep.
struct Muffled<'p>(&'p dyn Progress, Mutex<HashSet<String>>);

impl Progress for Muffled<'_> {
    fn start(&self, _: &str, _: usize) {}

    fn advance(&self) {}

    fn warn(&self, warning: &Diagnostic) {
        if self.1.lock().expect("no holder panics").insert(warning.to_string()) {
            self.0.warn(warning);
        }
    }
}

impl Run {
    /// Claims a folder that is new, empty, or holds this very run. With `replace` it may hold
    /// anything: an earlier run's files are then removed, and other files stay.
    pub fn at(manifest: Manifest, path: impl Into<PathBuf>, replace: bool) -> Result<Self, Error> {
        let (record, fingerprints) = Record::new(&manifest)?;
        Ok(Self { store: Store::claim(path.into(), record, replace)?, manifest, fingerprints })
    }

    /// Claims the first of `parent/NAME`, `parent/NAME-2` and so on that holds this run unfinished,
    /// or else does not exist.
    pub fn under(manifest: Manifest, parent: &Path) -> Result<Self, Error> {
        let (record, fingerprints) = Record::new(&manifest)?;
        let mut paths = (1..).map(|number| {
            parent.join(if number == 1 {
                manifest.name().into()
            } else {
                format!("{}-{number}", manifest.name())
            })
        });
        let path =
            paths.find(|path| Store::can_resume(path, &record)).expect("the numbers do not end");
        Ok(Self { store: Store::claim(path, record, false)?, manifest, fingerprints })
    }

    fn reopen(path: &Path) -> Result<Self, Error> {
        let store = Store::open(path, Access::Share)?;
        let manifest = Manifest::read(
            String::new(),
            &Source::new(path.join(RECORD_FILE).display().to_string(), &store.record.manifest),
            Path::new(""),
        )?;
        Ok(Self { fingerprints: Fingerprints(store.record.inputs.clone()), manifest, store })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.store.path
    }

    fn do_unit(&self, unit: &Unit, progress: &dyn Progress) -> Result<(), Error> {
        let key = self.fingerprints.key(&*unit.experiment);
        if self.store.has(&key) {
            return Ok(());
        }
        self.store.put(&key, &unit.experiment.run(&self.store.job(&key, "whole", progress))?)
    }

    /// Does the missing units on the current rayon pool, and writes the results.
    pub fn execute(mut self, progress: &dyn Progress) -> Result<Findings, Error> {
        let (count, unit) = self.manifest.units();
        if self.manifest.is_sweep() {
            progress.start("running units", count);
            let muffled = Muffled(progress, Mutex::default());
            let batch = if self.manifest.kind.is_benchmark() {
                1
            } else {
                UNITS_PER_BATCH.max(2 * rayon::current_num_threads())
            };
            for first in (0..count).step_by(batch) {
                let work = |number| {
                    self.do_unit(&unit(number)?, &muffled).inspect(|()| progress.advance())
                };
                in_order((first..count.min(first + batch)).into_par_iter().map(work))?;
            }
        } else {
            self.do_unit(&unit(0)?, progress)?;
        }
        drop(unit);
        self.collect()
    }

    /// How far the run in a folder has come.
    pub fn status(path: &Path) -> Result<Status, Error> {
        let store = Store::open(path, Access::Look)?;
        let (jobs, done) = (slurm::live_jobs(path), store.count_stored());
        let state = match () {
            () if store.record.is_finished => "finished",
            () if store.is_in_use() => "running",
            () if !jobs.is_empty() => "queued",
            () => "stopped",
        };
        Ok(Status { state, units: store.record.units, done, jobs })
    }
}
