//! What an experiment gets from the runner: a place to report progress, and a journal.
//!
//! The journal has one line for each finished piece of work. A crash can tear only the last line,
//! which then has no line end and is dropped.

use crate::folder::failure;
use crate::manifest::Progress;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::evolution::{Evolution, Objective, Variation};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub(crate) struct Job<'p> {
    progress: &'p dyn Progress,
    known: HashMap<String, String>,
    /// Where new lines go. After a failed write it takes no more, so that the torn line stays last.
    journal: Option<(PathBuf, Mutex<Option<io::Result<File>>>)>,
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1)]
}

fn open_for_appending(path: &Path) -> io::Result<File> {
    path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
    let file = File::options().create(true).append(true).open(path)?;
    file.set_len(whole_lines(&std::fs::read(path)?).len() as u64)?;
    Ok(file)
}

impl<'p> Job<'p> {
    /// A job that remembers nothing.
    pub(crate) fn fleeting(progress: &'p dyn Progress) -> Self {
        Self { progress, known: HashMap::new(), journal: None }
    }

    /// A job that knows what these journals hold, and adds to `own`.
    pub(crate) fn new(
        progress: &'p dyn Progress,
        journals: impl IntoIterator<Item = PathBuf>,
        own: PathBuf,
    ) -> Self {
        let mut known = HashMap::new();
        for bytes in journals.into_iter().filter_map(|path| std::fs::read(path).ok()) {
            let text = String::from_utf8_lossy(whole_lines(&bytes));
            known.extend(
                text.lines()
                    .filter_map(|line| line.split_once('\t'))
                    .map(|(key, value)| (key.to_owned(), value.to_owned())),
            );
        }
        Self { progress, known, journal: Some((own, Mutex::new(None))) }
    }

    pub(super) fn knows(&self, key: &str) -> bool {
        self.known.contains_key(&key.escape_debug().to_string())
    }

    /// The result of `work`, which runs only if no earlier attempt has finished it.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let key = key.escape_debug().to_string();
        if let Some(known) = self.known.get(&key).and_then(|text| serde_json::from_str(text).ok()) {
            return Ok(known);
        }
        let result = work()?;
        if let Some((path, file)) = &self.journal {
            let line = format!(
                "{key}\t{}\n",
                serde_json::to_string(&result).expect("results have string keys")
            );
            let mut file = file.lock().expect("no holder panics");
            let file = file.get_or_insert_with(|| open_for_appending(path));
            if let Err(cause) = file
                .as_mut()
                .map_err(|cause| cause.kind().into())
                .and_then(|file| file.write_all(line.as_bytes()))
            {
                *file = Err(cause.kind().into());
                return Err(failure(path, "write the file")(cause));
            }
        }
        Ok(result)
    }

    /// Makes one generation, and remembers its scores.
    pub(crate) fn step<V: Variation, O>(
        &self,
        name: &str,
        generation: usize,
        evolution: &mut Evolution<V, O>,
    ) -> Result<(), Error>
    where
        O: Objective<V::Genome, Error = Error, Score: Serialize + DeserializeOwned>,
    {
        evolution.step_with(|evaluate| {
            self.remember(&format!("{name}, generation {generation}"), evaluate)
        })
    }

    /// The best genome, with its score, after the first population and so many generations.
    pub(crate) fn evolve<V: Variation, O>(
        &self,
        name: &str,
        generations: usize,
        mut evolution: Evolution<V, O>,
    ) -> Result<(V::Genome, f64), Error>
    where
        O: Objective<V::Genome, Error = Error, Score = f64>,
    {
        (0..=generations).try_for_each(|generation| self.step(name, generation, &mut evolution))?;
        let (genome, &score) = evolution.member(evolution.population()[0]);
        Ok((genome.clone(), score))
    }
}

impl Progress for Job<'_> {
    fn start(&self, stage: &str, units: usize) {
        self.progress.start(stage, units);
    }

    fn advance(&self) {
        self.progress.advance();
    }

    fn warn(&self, warning: &Diagnostic) {
        self.progress.warn(warning);
    }
}
