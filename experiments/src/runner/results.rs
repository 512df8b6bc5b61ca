//! The results in a run folder. One that the user has edited is theirs, and is never replaced or removed.

use super::ownership::{self, MANIFEST_FILE, is_inside};
use super::record::Record;
use super::store::{Store, in_the_way};
use crate::snapshot::digest;
use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::writing::{failure, refusal};
use std::fs;
use std::path::Path;

/// A result without a hash may have been edited. It is kept here if the new one differs.
const EARLIER: &str = "earlier";

fn digest_of(file: &Path) -> Option<String> {
    Some(digest([fs::read(file).ok()?]))
}

impl Record {
    pub(super) fn is_edited(&self, folder: &Path, name: &str) -> bool {
        // A power cut can leave a file that has its name but not its contents.
        let has_contents = folder
            .join(name)
            .metadata()
            .is_ok_and(|file| file.len() > 0);
        let written = self
            .digests
            .get(name)
            .filter(|written| has_contents && !written.is_empty());
        written
            .is_some_and(|written| digest_of(&folder.join(name)).is_some_and(|now| now != *written))
    }

    pub(super) fn check_unedited(&self, folder: &Path, name: &str) -> Result<(), Diagnostic> {
        if !self.is_edited(folder, name) {
            return Ok(());
        }
        Err(refusal(
            &folder.join(name),
            "this result has been edited, and the run would replace it",
        )
        .with_code("result-edited")
        .with_help("rename or remove it, and give the same command again"))
    }
}

impl Store {
    /// Whether the file holds these very settings, perhaps with comments of the user's.
    pub(super) fn has_manifest(&self, name: &str, text: &str) -> bool {
        let settings = |text: &str| text.parse::<toml::Table>().ok();
        self.record.files.iter().any(|known| known == name)
            && fs::read_to_string(self.path.join(name))
                .is_ok_and(|old| settings(&old) == settings(text))
    }

    /// Records files before they are written, so that a run that replaces this one can remove them after any crash.
    pub(super) fn announce(&mut self, names: &[&str]) -> Result<(), Error> {
        for &name in names {
            let file = self.path.join(name);
            if file.symlink_metadata().is_ok()
                && !self.record.files.iter().any(|known| known == name)
            {
                return Err(in_the_way(&file).with_code("result-in-the-way").into());
            }
            self.record.check_unedited(&self.path, name)?;
        }
        for &name in names {
            if !self.record.digests.contains_key(name) {
                self.set_aside(name)?;
            }
            self.record.digests.insert(name.into(), String::new());
            self.record.outdated.retain(|old| old != name);
            self.record.files.push(name.into());
        }
        self.record.files.sort();
        self.record.files.dedup();
        self.save_record()
    }

    fn set_aside(&self, name: &str) -> Result<(), Error> {
        let file = self.path.join(name);
        let copy = self.path.join(EARLIER).join(name);
        if !file.is_file() {
            return Ok(());
        } else if copy.exists() && digest_of(&copy) != digest_of(&file) {
            return Err(in_the_way(&copy).with_code("result-in-the-way").into());
        }
        let copied = fs::create_dir_all(copy.parent().unwrap_or(&self.path))
            .and_then(|()| fs::copy(&file, &copy));
        copied.map(drop).map_err(failure(&copy, "write the file"))
    }

    /// Takes the hashes of the files that were announced, and removes the results of the run before.
    pub(super) fn seal(&mut self) -> Result<(), Error> {
        for (name, written) in self
            .record
            .digests
            .iter_mut()
            .filter(|(_, written)| written.is_empty())
        {
            *written = digest_of(&self.path.join(name)).unwrap_or_default();
            let copy = self.path.join(EARLIER).join(name);
            if is_inside(name) && digest_of(&copy).as_ref() == Some(written) {
                ownership::remove(&copy, &self.path)?;
            }
        }
        for name in std::mem::take(&mut self.record.outdated) {
            // A manifest that was left as it is has not gone out of date.
            if name == MANIFEST_FILE || !is_inside(&name) {
                continue;
            }
            if !self.record.digests.contains_key(&name) {
                self.set_aside(&name)?;
            }
            if !self.record.is_edited(&self.path, &name) {
                ownership::remove(&self.path.join(&name), &self.path)?;
            }
            self.record.files.retain(|known| *known != name);
            self.record.digests.remove(&name);
        }
        self.save_record()
    }
}
