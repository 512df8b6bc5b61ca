//! The run folder: `run.json`, a lock, and `units/`.
//!
//! `units/order.txt` has a line for each unit, with its key and its place in the sweep. A finished
//! unit is `units/KEY.json`, and the journals of one under way are in `units/KEY/`.

use super::record::{RECORD_FILE, Record};
use super::{Job, slurm};
use crate::folder::{Pending, TEMPORARY_PREFIX, failure, refusal, write_atomically};
use crate::manifest::{Progress, Results, pretty_json};
use questlab_pddl::Error;
use std::fs::{self, File, TryLockError};
use std::path::{Component, Path, PathBuf};

const LOCK_FILE: &str = ".lock";
const OWN_FOLDERS: [&str; 2] = ["units", "slurm"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Look,
    /// Beside other tasks of a job array.
    Share,
    Own,
}

#[derive(Debug)]
pub(super) struct Store {
    pub(super) path: PathBuf,
    pub(super) record: Record,
    /// The system releases it when the process ends, however it ends.
    _lock: Option<File>,
    /// Whether to leave no trace if no work gets stored.
    is_tentative: bool,
    has_made_folder: bool,
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}

fn is_temporary(path: &Path) -> bool {
    path.is_file()
        && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(TEMPORARY_PREFIX))
}

fn is_blank(folder: &Path) -> bool {
    entries(folder).all(|path| path.ends_with(LOCK_FILE) || is_temporary(&path))
}

/// Whether a name from a stored file stays within its folder.
pub(super) fn is_inside(name: &str) -> bool {
    Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn lock(folder: &Path, access: Access) -> Result<Option<File>, Error> {
    let path = folder.join(LOCK_FILE);
    let file = File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(&path)
        .map_err(failure(&path, "write the file"))?;
    match if access == Access::Share {
        file.lock_shared().map_err(TryLockError::Error)
    } else {
        file.try_lock()
    } {
        Err(TryLockError::WouldBlock) => {
            Err(refusal(folder, "the folder is in use by another run")
                .with_help("wait for it, or choose another with `--out`")
                .into())
        }
        // Some network file systems have no locks.
        _ => Ok(Some(file)),
    }
}

impl Store {
    pub(super) fn can_resume(path: &Path, record: &Record) -> bool {
        !path.is_file() && is_blank(path)
            || Record::read(path)
                .is_ok_and(|old| !old.is_finished && old.mismatch(record).is_none())
    }

    pub(super) fn claim(path: PathBuf, mut record: Record, replace: bool) -> Result<Self, Error> {
        let advice = "choose another with `--out`, or start afresh in it with `--force`";
        if !replace && !is_blank(&path) && Record::read(&path).is_err() {
            return Err(refusal(&path, "the folder already exists and is not empty")
                .with_help(advice)
                .into());
        }
        let has_made_folder = !path.exists();
        fs::create_dir_all(&path).map_err(failure(&path, "make the folder"))?;
        let (lock, jobs) = (lock(&path, Access::Own)?, slurm::live_jobs(&path));
        if !jobs.is_empty() {
            return Err(refusal(&path, "the folder is in use by jobs on Slurm")
                .with_help(format!("wait for them, or run `scancel {}`", jobs.join(" ")))
                .into());
        }
        match Record::read(&path).ok().map(|old| (old.mismatch(&record), old)) {
            Some((_, old)) if replace => Self::clear(&path, &old)?,
            Some((Some(reason), _)) => {
                return Err(refusal(&path, format!("the folder holds another run: {reason}"))
                    .with_help(advice)
                    .into());
            }
            Some((None, old)) => (record.files, record.is_finished) = (old.files, old.is_finished),
            None if OWN_FOLDERS.iter().any(|name| path.join(name).exists()) => {
                return Err(refusal(
                    &path,
                    "a run needs `units` and `slurm` for itself, and the folder has one",
                )
                .into());
            }
            None => {}
        }
        entries(&path)
            .chain(entries(&path.join("units")))
            .filter(|path| is_temporary(path))
            .for_each(|path| _ = fs::remove_file(path));
        let store = Self { is_tentative: true, has_made_folder, path, record, _lock: lock };
        store.save_record()?;
        Ok(store)
    }

    /// Removes what an earlier run wrote. The user may have removed some, or put files beside them.
    fn clear(path: &Path, old: &Record) -> Result<(), Error> {
        for file in old.files.iter().filter(|name| is_inside(name)).map(|name| path.join(name)) {
            let _ = fs::remove_file(&file);
            file.ancestors()
                .skip(1)
                .take_while(|&folder| folder != path)
                .for_each(|folder| _ = fs::remove_dir(folder));
        }
        let mut folders =
            OWN_FOLDERS.map(|name| path.join(name)).into_iter().filter(|folder| folder.exists());
        folders.try_for_each(|folder| {
            fs::remove_dir_all(&folder).map_err(failure(&folder, "remove the folder"))
        })
    }

    pub(super) fn open(path: &Path, access: Access) -> Result<Self, Error> {
        let record = Record::read(path)?;
        Ok(Self {
            _lock: if access == Access::Look { None } else { lock(path, access)? },
            path: path.into(),
            record,
            is_tentative: false,
            has_made_folder: false,
        })
    }

    pub(super) fn is_in_use(&self) -> bool {
        File::open(self.path.join(LOCK_FILE))
            .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
    }

    pub(super) fn save_record(&self) -> Result<(), Error> {
        write_atomically(&self.path.join(RECORD_FILE), &pretty_json(&self.record))
    }

    fn journals(&self, key: &str) -> PathBuf {
        self.path.join("units").join(key)
    }

    fn unit_file(&self, key: &str) -> PathBuf {
        self.journals(key).with_extension("json")
    }

    pub(super) fn order_file(&self) -> PathBuf {
        self.path.join("units/order.txt")
    }

    /// A job that knows every journal of a unit, and writes to the one of this name.
    pub(super) fn job<'p>(&self, key: &str, name: &str, progress: &'p dyn Progress) -> Job<'p> {
        Job::new(progress, entries(&self.journals(key)), self.journals(key).join(name))
    }

    pub(super) fn has(&self, key: &str) -> bool {
        // A power cut can leave a file that has its name but not its contents.
        self.unit_file(key).metadata().is_ok_and(|file| file.len() > 0)
    }

    pub(super) fn count_stored(&self) -> usize {
        entries(&self.path.join("units"))
            .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
            .count()
    }

    pub(super) fn put(&self, key: &str, results: &Results) -> Result<(), Error> {
        let path = self.unit_file(key);
        let mut file = Pending::new(&path)?;
        file.write(&serde_json::to_string(results).expect("results have string keys"))?;
        file.finish()?;
        let _ = fs::remove_dir_all(self.journals(key));
        Ok(())
    }

    pub(super) fn get(&self, key: &str) -> Result<Results, Error> {
        let path = self.unit_file(key);
        let damaged = |cause| {
            refusal(&path, format!("the unit is damaged: {cause}"))
                .with_help("remove this file, and run the same command again")
                .into()
        };
        serde_json::from_slice(&fs::read(&path).map_err(failure(&path, "read the file"))?)
            .map_err(damaged)
    }
}

/// A run that fails before it has done any work leaves nothing behind.
impl Drop for Store {
    fn drop(&mut self) {
        if self.is_tentative
            && entries(&self.path.join("units"))
                .chain(entries(&self.path.join("slurm")))
                .next()
                .is_none()
        {
            [RECORD_FILE, LOCK_FILE]
                .iter()
                .for_each(|name| _ = fs::remove_file(self.path.join(name)));
            let folders = OWN_FOLDERS.map(|name| self.path.join(name)).into_iter();
            folders
                .chain(self.has_made_folder.then(|| self.path.clone()))
                .for_each(|folder| _ = fs::remove_dir(folder));
        }
    }
}
