//! Saving under a name that the user typed. What is saved is always what the list then shows.

use super::{Answer, Call};
use questlab_pddl::{Diagnostic, Error};
use serde::Deserialize;
use serde_json::json;
use std::path::PathBuf;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    name: String,
    replace: bool,
}

impl Call<'_> {
    fn wanted(&self) -> Result<(String, bool), Error> {
        let Request { name, replace } = self.read()?;
        match name.trim().trim_end_matches('/') {
            "" => Err(Diagnostic::error("give a name to save under").into()),
            name => Ok((name.to_owned(), replace)),
        }
    }

    /// A name without one of the extensions gets the first. The answer is the name.
    pub(super) fn save_file(&self, extensions: &[&str], text: String) -> Answer {
        let (mut name, replace) = self.wanted()?;
        if !extensions
            .iter()
            .any(|it| name.to_lowercase().ends_with(&format!(".{it}")))
        {
            name = format!("{name}.{}", extensions[0]);
        }
        self.folder.check_listed(name.as_ref())?;
        self.folder.save(&[(PathBuf::from(&name), text)], replace)?;
        Ok(json!(name))
    }

    /// The same for some files in a folder of that name.
    pub(super) fn save_folder(&self, files: Vec<(String, String)>) -> Answer {
        let (name, replace) = self.wanted()?;
        let files: Vec<_> = files
            .into_iter()
            .map(|(own, text)| (PathBuf::from(&name).join(own), text))
            .collect();
        if let Some((first, _)) = files.first() {
            self.folder.check_listed(first)?;
        }
        self.folder.save(&files, replace)?;
        Ok(json!(name))
    }
}
