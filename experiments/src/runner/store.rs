//! The run folder: `run.json`, a lock, and `units/`.
//!
//! `units/order.txt` has a line for each unit, with its key and its place in the sweep. A finished
//! unit is `units/KEY.json`, and the journals of one under way are in `units/KEY/`.

use super::lock::{self, Access, LOCK_FILE};
use super::ownership::{self, MAIN_RESULTS, MANIFEST_FILE, SLURM, UNITS, is_blank, is_inside};
use super::queue;
use super::record::{RECORD_FILE, Record};
use crate::experiment::cache::{CACHE, Cache};
use crate::experiment::{Job, Journal, Kind, Progress, Results, pretty_json};
use crate::snapshot::Snapshot;
use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::writing::{Pending, failure, refusal, write_atomically};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Debug)]
pub(super) struct Store {
    pub(super) path: PathBuf,
    pub(super) record: Record,
    pub(super) inputs: Arc<Snapshot>,
    /// Set if it replaces a run, which stays whole until there is work to store. Then these of its results go.
    replaced: Mutex<Option<Vec<String>>>,
    /// Whether the cache of that run goes with it.
    clears_cache: bool,
    _lock: Option<File>,
    /// Whether to leave no trace if no work gets stored.
    is_tentative: bool,
    has_made_folder: bool,
}

/// The error for a file of the user's where a result belongs.
pub(super) fn in_the_way(file: &Path) -> Diagnostic {
    refusal(
        file,
        "the run would replace this file, which no run here wrote",
    )
}

struct EarlierRun {
    /// The results that it wrote.
    files: Vec<String>,
    /// `None` if that is damaged.
    record: Option<Record>,
}

fn earlier_run(path: &Path, replace: bool) -> Result<Option<EarlierRun>, Error> {
    let unreadable = match Record::read(path) {
        Ok(old) => {
            return Ok(Some(EarlierRun {
                files: old.files.clone(),
                record: Some(old),
            }));
        }
        Err(error) => error,
    };
    match ownership::results_without_record(path) {
        Some(files) if replace => Ok(Some(EarlierRun {
            files,
            record: None,
        })),
        Some(_) => Err(unreadable),
        None if !replace && !is_blank(path) => {
            Err(refusal(path, "the folder already exists and is not empty")
                .with_code("folder-taken")
                .into())
        }
        None => Ok(None),
    }
}

/// Refuses a folder in which the user has something under a name that every run needs.
fn check_names_are_free(path: &Path, earlier: Option<&[String]>) -> Result<(), Diagnostic> {
    let own_names = if earlier.is_none() {
        &[RECORD_FILE, UNITS, SLURM][..]
    } else {
        &[]
    };
    let is_ours =
        |name: &&&str| earlier.is_some_and(|files| files.iter().any(|file| file == **name));
    let mut needed = MAIN_RESULTS
        .iter()
        .filter(|name| !is_ours(name))
        .chain(own_names);
    match needed.find(|name| path.join(name).symlink_metadata().is_ok()) {
        Some(name) => Err(in_the_way(&path.join(name)).with_code("file-in-the-way")),
        None => Ok(()),
    }
}

fn check_no_jobs(path: &Path, is_finished: bool) -> Result<(), Error> {
    let jobs = match queue::live_jobs(path) {
        Err(_) if is_finished => Vec::new(),
        jobs => jobs?,
    };
    let Some(first) = jobs.first() else {
        return Ok(());
    };
    let words: Vec<_> = first
        .cluster_option()
        .into_iter()
        .chain(jobs.iter().map(|job| job.id.clone()))
        .collect();
    Err(refusal(path, "the folder is in use by jobs on Slurm")
        .with_help(format!(
            "wait for them, or run `scancel {}`",
            words.join(" ")
        ))
        .into())
}

impl Store {
    pub(super) fn can_resume(path: &Path, record: &Record) -> bool {
        !path.is_file() && is_blank(path)
            || Record::read(path)
                .is_ok_and(|old| !old.is_finished && old.mismatch(record).is_none())
    }

    pub(super) fn claim(
        path: PathBuf,
        mut record: Record,
        inputs: Arc<Snapshot>,
        replace: bool,
        kinds: &'static [Kind],
    ) -> Result<Self, Error> {
        // A first look, so that a folder that is refused does not gain a lock.
        let files = earlier_run(&path, replace)?.map(|earlier| earlier.files);
        check_names_are_free(&path, files.as_deref())?;
        let has_made_folder = !path.exists();
        fs::create_dir_all(&path).map_err(failure(&path, "make the folder"))?;
        let lock = lock::take(&path, Access::Own)?;
        let mut replaced = None;
        if let Some(EarlierRun { files, record: old }) = earlier_run(&path, replace)? {
            check_no_jobs(&path, old.as_ref().is_some_and(|old| old.is_finished))?;
            if let Some(old) = &old {
                // Better now than after the work. The manifest may be the very one that is run.
                for name in files
                    .iter()
                    .filter(|name| *name != MANIFEST_FILE && !name.starts_with("unit-"))
                {
                    old.check_unedited(&path, name)?;
                }
                record.digests.clone_from(&old.digests);
                record.round = old.round + 1;
            }
            // A run with a cache loses no work to other settings of its kind, nor to running again what
            // may have changed unseen.
            let gives_way = |old: &Record| {
                let has_changed = old.mismatch(&record).is_some()
                    || old.is_finished && ownership::has_fleeting_piece(&path);
                old.is_older_form_of(&record, kinds)
                    || old.kind == record.kind
                        && has_changed
                        && ownership::cached_files(&path).next().is_some()
            };
            if let Some(old) = old.filter(|old| !replace && !gives_way(old)) {
                if let Some(reason) = old.mismatch(&record) {
                    let foreign = refusal(&path, format!("the folder holds another run: {reason}"));
                    return Err(foreign.with_code("folder-taken").into());
                }
                record.files = files;
                record.outdated = old.outdated;
                record.is_finished = old.is_finished;
                record.round = old.round;
            } else {
                // The new run's manifest names its inputs, so they stay even if they are old results.
                let needed: Vec<_> = inputs
                    .paths()
                    .iter()
                    .flat_map(|input| input.canonicalize())
                    .collect();
                let is_input = |name: &String| {
                    path.join(name)
                        .canonicalize()
                        .is_ok_and(|file| needed.contains(&file))
                };
                let (kept, others): (_, Vec<_>) = files
                    .into_iter()
                    .partition(|name| is_input(name) || record.is_edited(&path, name));
                record.files = kept;
                if replace {
                    record.digests.retain(|name, _| !others.contains(name));
                    replaced = Some(others);
                } else {
                    record.files.extend_from_slice(&others);
                    record.outdated = others;
                    replaced = Some(Vec::new());
                }
            }
        }
        ownership::remove_temporaries(&path);
        let is_tentative = replaced.is_none() && !record.is_finished;
        let replaced = Mutex::new(replaced);
        let store = Self {
            path,
            record,
            inputs,
            replaced,
            clears_cache: replace,
            _lock: lock,
            is_tentative,
            has_made_folder,
        };
        if is_tentative {
            store.save_record()?;
        }
        Ok(store)
    }

    pub(super) fn open(path: &Path, access: Access) -> Result<Self, Error> {
        Ok(Self {
            record: Record::read(path)?,
            _lock: lock::take(path, access)?,
            path: path.into(),
            inputs: Arc::default(),
            replaced: Mutex::new(None),
            clears_cache: false,
            is_tentative: false,
            has_made_folder: false,
        })
    }

    fn replaced(&self) -> MutexGuard<'_, Option<Vec<String>>> {
        self.replaced.lock().expect("no holder panics")
    }

    /// Removes the run that this one replaces, if it is still there. It comes before any write.
    pub(super) fn begin_writing(&self) -> Result<(), Error> {
        let mut replaced = self.replaced();
        if let Some(files) = &*replaced {
            let results = files
                .iter()
                .filter(|name| is_inside(name))
                .map(|name| self.path.join(name));
            let cached = ownership::cached_files(&self.path).filter(|_| self.clears_cache);
            for file in results
                .chain(ownership::work_files(&self.path))
                .chain(cached)
                .collect::<Vec<_>>()
            {
                ownership::remove(&file, &self.path)?;
            }
            self.save_record()?;
            *replaced = None;
        }
        Ok(())
    }

    pub(super) fn save_record(&self) -> Result<(), Error> {
        write_atomically(&self.path.join(RECORD_FILE), &pretty_json(&self.record))
    }

    fn journals(&self, key: &str) -> PathBuf {
        self.path.join(UNITS).join(key)
    }

    pub(super) fn unit_file(&self, key: &str) -> PathBuf {
        self.journals(key).with_extension("json")
    }

    /// A job that knows every journal of a unit, and writes to that of the whole or of one part.
    pub(super) fn job<'p>(
        &'p self,
        key: &str,
        part: Option<usize>,
        progress: &'p dyn Progress,
    ) -> Job<'p> {
        let folder = self.journals(key);
        let own = Journal::new(
            folder.join(ownership::journal_name(part)),
            Box::new(|| self.begin_writing()),
        );
        let is_fresh = self.replaced().is_some();
        let earlier = (!is_fresh)
            .then(|| ownership::journals(&folder))
            .into_iter()
            .flatten();
        Job::new(progress, Arc::clone(&self.inputs), earlier, own).with_cache(Cache {
            folder: self.path.join(CACHE),
            round: self.record.round,
            is_void: is_fresh && self.clears_cache,
        })
    }

    pub(super) fn has(&self, key: &str) -> bool {
        // A power cut can leave a file that has its name but not its contents.
        self.replaced().is_none()
            && self
                .unit_file(key)
                .metadata()
                .is_ok_and(|file| file.len() > 0)
    }

    pub(super) fn put(&self, key: &str, results: &Results) -> Result<(), Error> {
        self.begin_writing()?;
        let path = self.unit_file(key);
        let mut file = Pending::new(&path)?;
        file.write(&serde_json::to_string(results).expect("results have string keys"))?;
        file.finish()?;
        for journal in ownership::journals(&self.journals(key)) {
            // The unit is safe, so a journal that stays does no harm.
            let _ = ownership::remove(&journal, &self.path.join(UNITS));
        }
        Ok(())
    }

    /// The error for a file of the folder that the run can make again.
    pub(super) fn damaged(&self, file: &Path, cause: impl std::fmt::Display) -> Error {
        let first = if file.exists() {
            "remove this file, and "
        } else {
            ""
        };
        let folder = self.path.display();
        refusal(file, format!("the run folder is damaged: {cause}"))
            .with_code("damaged-run")
            .with_help(format!("{first}start the same run again in {folder}"))
            .into()
    }

    pub(super) fn get(&self, key: &str, kind: &Kind) -> Result<Results, Error> {
        let path = self.unit_file(key);
        let bytes = fs::read(&path).map_err(|cause| self.damaged(&path, cause))?;
        let mut results =
            serde_json::from_slice(&bytes).map_err(|cause| self.damaged(&path, cause))?;
        (kind.upgrade)(&mut results);
        Ok(results)
    }
}

/// A run that fails before it has done any work leaves nothing behind.
impl Drop for Store {
    fn drop(&mut self) {
        let has_work = || {
            ownership::work_files(&self.path)
                .chain(ownership::pieces(&self.path))
                .next()
                .is_some()
        };
        if !self.is_tentative || has_work() {
            return;
        }
        let _ = fs::remove_file(self.path.join(RECORD_FILE));
        let lock = self.path.join(LOCK_FILE);
        if lock.metadata().is_ok_and(|file| file.len() == 0) {
            let _ = fs::remove_file(lock);
        }
        let folders = [UNITS, SLURM].map(|name| self.path.join(name)).into_iter();
        for folder in folders.chain(self.has_made_folder.then(|| self.path.clone())) {
            let _ = fs::remove_dir(folder);
        }
    }
}
