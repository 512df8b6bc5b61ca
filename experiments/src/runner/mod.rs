//! One runner for every kind of manifest: expand it into units, do those that are missing, collect.

mod collect;
mod inputs;
mod lock;
mod ownership;
mod prepared;
mod queue;
mod record;
mod slurm;
mod store;

pub use collect::Findings;
pub use prepared::Prepared;
pub use slurm::Submission;

use crate::experiment::Progress;
use crate::manifest::{Manifest, Unit};
use inputs::Fingerprints;
use lock::Access;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::in_order;
use rayon::prelude::*;
use record::Record;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use store::Store;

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

impl Prepared {
    /// Claims a folder that is new, empty, or holds this very run. With `replace` it may hold other
    /// files, which stay, and an earlier run, which goes once this one has work to store.
    pub fn at(self, path: impl Into<PathBuf>, replace: bool) -> Result<Run, Error> {
        let Self { manifest, record, fingerprints, files } = self;
        Ok(Run {
            store: Store::claim(path.into(), record, files, replace, manifest.kinds)?,
            manifest,
            fingerprints,
        })
    }

    /// Claims the first of `parent/NAME`, `parent/NAME-2` and so on that holds this run unfinished,
    /// or else does not exist.
    pub fn under(self, parent: &Path) -> Result<Run, Error> {
        let name = self.manifest.name();
        let numbered = (2..).map(|number| parent.join(format!("{name}-{number}")));
        let mut paths = [parent.join(name)].into_iter().chain(numbered);
        let path = paths.find(|path| Store::can_resume(path, &self.record));
        self.at(path.expect("the numbers do not end"), false)
    }
}

impl Run {
    /// [`Prepared::at`], with no word of progress.
    pub fn at(manifest: Manifest, path: impl Into<PathBuf>, replace: bool) -> Result<Self, Error> {
        Prepared::new(manifest, &())?.at(path, replace)
    }

    /// [`Prepared::under`], with no word of progress.
    pub fn under(manifest: Manifest, parent: &Path) -> Result<Self, Error> {
        Prepared::new(manifest, &())?.under(parent)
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
        let results = unit.experiment.run(&self.store.job(&key, None, progress))?;
        self.store.put(&key, &results)
    }

    /// Does the missing units on the current rayon pool, and writes the results.
    pub fn execute(mut self, progress: &dyn Progress) -> Result<Findings, Error> {
        let (count, unit) = self.manifest.units();
        if self.manifest.is_sweep() {
            progress.start("running units", count);
            let muffled = Muffled(progress, Mutex::default());
            let batch = if self.manifest.kind.is_benchmark {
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
        self.collect(progress)
    }

    /// How far the run in a folder has come.
    pub fn status(path: &Path) -> Result<Status, Error> {
        let store = Store::open(path, Access::Look)?;
        let Record { is_finished, units, .. } = store.record;
        if is_finished {
            store.check_complete()?;
        }
        // A finished run has no work left on Slurm, and its folder may have left the cluster.
        let jobs = queue::live_jobs(path)
            .or_else(|error| if is_finished { Ok(Vec::new()) } else { Err(error) })?;
        let state = if is_finished {
            "finished"
        } else if lock::is_held(path) {
            "running"
        } else if !jobs.is_empty() {
            "queued"
        } else {
            "stopped"
        };
        let jobs = jobs.into_iter().map(|job| job.id).collect();
        let done = ownership::stored_units(path).count();
        Ok(Status { state, units, done, jobs })
    }
}
