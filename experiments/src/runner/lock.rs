//! The lock on a run folder. The system releases it when the process ends, however it ends.

use questlab_pddl::Error;
use questlab_workbench::writing::{failure, refusal};
use std::fs::{File, OpenOptions, TryLockError};
use std::path::Path;

pub(super) const LOCK_FILE: &str = ".lock";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Look,
    /// Beside other tasks of a job array.
    Share,
    Own,
}

/// On NFS a shared lock needs a file that is open for reading, and an exclusive one for writing.
fn for_locking() -> OpenOptions {
    let mut options = File::options();
    options.read(true).write(true).truncate(false);
    options
}

pub(super) fn take(folder: &Path, access: Access) -> Result<Option<File>, Error> {
    if access == Access::Look {
        return Ok(None);
    }
    let path = folder.join(LOCK_FILE);
    let file = for_locking()
        .create(true)
        .open(&path)
        .map_err(failure(&path, "write the file"))?;
    let locked = if access == Access::Share {
        file.lock_shared().map_err(TryLockError::Error)
    } else {
        file.try_lock()
    };
    match locked {
        Err(TryLockError::WouldBlock) => {
            Err(refusal(folder, "the folder is in use by another run")
                .with_code("folder-in-use")
                .into())
        }
        // Some network file systems have no locks.
        _ => Ok(Some(file)),
    }
}

pub(super) fn is_held(folder: &Path) -> bool {
    let path = folder.join(LOCK_FILE);
    // One who may only read the folder can still see an exclusive lock.
    let tried = match for_locking().open(&path) {
        Ok(file) => Ok(file.try_lock()),
        Err(_) => File::open(&path).map(|file| file.try_lock_shared()),
    };
    matches!(tried, Ok(Err(TryLockError::WouldBlock)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_is_probed_through_a_file_that_is_open_for_writing() {
        let folder = tempfile::tempdir().unwrap();
        let lock = take(folder.path(), Access::Share).unwrap();
        assert!(is_held(folder.path()));
        drop(lock);
        // Setting the length is a write.
        for_locking()
            .open(folder.path().join(LOCK_FILE))
            .unwrap()
            .set_len(0)
            .unwrap();
        assert!(!is_held(folder.path()));
    }
}
