//! A manifest in its folder: claim it, do the missing units, and collect them.

use super::inputs::Fingerprints;
use super::lock::{self, Access};
use super::ownership::{self, ORDER_FILE};
use super::prepared::start_pass;
use super::record::{RECORD_FILE, Record};
use super::store::Store;
use super::{Findings, Prepared, queue};
use crate::experiment::{Kind, Progress};
use crate::manifest::{Manifest, Unit};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::parallel;
use questlab_workbench::writing::Pending;
use serde_json::{Map, json};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// A thread that waits for one unit's inner work may take up another unit, so the units that are
/// open at once need a bound of their own.
const UNITS_PER_BATCH: usize = 64;

/// A manifest in the folder that holds its work.
#[derive(Debug)]
pub struct Run {
    pub(super) manifest: Manifest,
    pub(super) store: Store,
    pub(super) fingerprints: Fingerprints,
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
    /// For a benchmark, its cells in all. `None` if its tasks can no longer be read.
    pub cells: Option<usize>,
    /// Those that have a result.
    pub cells_done: Option<usize>,
    /// Its jobs that Slurm still has.
    pub jobs: Vec<String>,
}

/// The parts of a benchmark's units, and those of them that are stored.
fn count_cells(store: &Store, kinds: &'static [Kind]) -> Result<(usize, usize), Error> {
    let text = Source::new("the run's manifest", &store.record.manifest);
    let manifest = Manifest::read(String::new(), &text, Path::new(""), kinds)?;
    let (count, unit) = manifest.units();
    let job = store.job("", None, &());
    let mut all = 0;
    let mut done = 0;
    for number in (0..count).take_while(|_| manifest.kind.is_benchmark) {
        let parts = unit(number)?.experiment.parts(&store.inputs)?;
        all += parts.len();
        done += parts.iter().filter(|part| job.knows(part)).count();
    }
    Ok((all, done))
}

/// Passes on only each new warning of the many units of a sweep.
struct Muffled<'p>(&'p dyn Progress, Mutex<HashSet<String>>);

impl Progress for Muffled<'_> {
    fn start(&self, _: &str, _: usize) {}

    fn advance(&self) {}

    fn warn(&self, warning: &Diagnostic) {
        if self
            .1
            .lock()
            .expect("no holder panics")
            .insert(warning.to_string())
        {
            self.0.warn(warning);
        }
    }
}

impl Prepared {
    /// Claims a folder that is new, empty, or holds this very run. With `replace` it may hold other
    /// files, which stay, and an earlier run, which goes once this one has work to store.
    pub fn at(self, path: impl Into<PathBuf>, replace: bool) -> Result<Run, Error> {
        let Self {
            manifest,
            record,
            fingerprints,
            files,
        } = self;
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

    pub(super) fn do_unit(&self, unit: &Unit, progress: &dyn Progress) -> Result<(), Error> {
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
                    self.do_unit(&unit(number)?, &muffled)
                        .inspect(|()| progress.advance())
                };
                parallel::try_map(first..count.min(first + batch), work)?;
            }
        } else {
            self.do_unit(&unit(0)?, progress)?;
        }
        drop(unit);
        self.collect(progress)
    }

    pub(crate) fn standing(path: &Path, kinds: &'static [Kind]) -> Result<Status, Error> {
        let store = Store::open(path, Access::Look)?;
        let Record {
            is_finished, units, ..
        } = store.record;
        if is_finished {
            store.check_complete()?;
        }
        // A finished run has no work left on Slurm, and its folder may have left the cluster.
        let jobs = queue::live_jobs(path).or_else(|error| {
            if is_finished {
                Ok(Vec::new())
            } else {
                Err(error)
            }
        })?;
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
        let cells = count_cells(&store, kinds).ok().filter(|&(all, _)| all > 0);
        Ok(Status {
            cells: cells.map(|(all, _)| all),
            cells_done: cells.map(|(all, done)| if is_finished { all } else { done }),
            state,
            units,
            done,
            jobs,
        })
    }

    /// Writes the results, once every unit is stored.
    fn collect(&mut self, progress: &dyn Progress) -> Result<Findings, Error> {
        let (count, unit) = self.manifest.units();
        let progress = start_pass(progress, "collecting units", count);
        let path = self.store.path.join(ORDER_FILE);
        let mut order = Pending::new(&path)?;
        for number in 0..count {
            let unit = unit(number)?;
            progress.advance();
            // A summary holds no machine's paths.
            let portable = |(key, value): (&String, &toml::Value)| {
                let path = value
                    .as_str()
                    .map(Path::new)
                    .filter(|path| path.is_absolute())
                    .and_then(Path::file_name);
                (
                    key.clone(),
                    path.map_or_else(|| json!(value), |name| json!(name.to_string_lossy())),
                )
            };
            order.write(&format!(
                "{}\n",
                json!((
                    self.fingerprints.key(&*unit.experiment),
                    unit.point.iter().map(portable).collect::<Map<_, _>>()
                ))
            ))?;
        }
        order.finish()?;
        let findings = self.store.write_results(None, self.manifest.kind)?;
        self.store.record.is_finished = true;
        self.store.save_record().map(|()| findings)
    }

    pub(crate) fn write_again(
        path: &Path,
        unit: Option<usize>,
        kinds: &[Kind],
    ) -> Result<Findings, Error> {
        let mut store = Store::open(path, Access::Own)?;
        if !store.record.is_finished {
            let unfinished = Diagnostic::gave_up(format!(
                "the run is not finished: {} of {} units are done",
                ownership::stored_units(path).count(),
                store.record.units
            ));
            return Err(unfinished
                .in_file(path.display().to_string())
                .with_help("the command that started it resumes it")
                .into());
        }
        let kind = Kind::named(&store.record.kind, kinds)
            .map_err(|unknown| unknown.in_file(path.join(RECORD_FILE).display().to_string()))?;
        store.write_results(unit, kind)
    }
}
