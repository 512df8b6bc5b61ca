//! What an experiment gets from the runner: a place to report progress, and a journal.
//!
//! The journal has one line for each finished piece of work. A crash can tear only the last line,
//! which then has no line end and is dropped.

use super::Progress;
use super::cache::{Cache, Piece};
use crate::snapshot::Snapshot;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::evolution::{Evolution, Objective, Variation};
use questlab_workbench::writing::failure;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Makes the folder ready for the first line.
type Prepare<'p> = Box<dyn Fn() -> Result<(), Error> + Sync + 'p>;

/// Where new lines go. After a failed write it takes no more, so that the torn line stays last.
pub(crate) struct Journal<'p> {
    path: PathBuf,
    prepare: Prepare<'p>,
    file: Mutex<Option<io::Result<File>>>,
}

pub(crate) struct Job<'p> {
    progress: &'p dyn Progress,
    files: Arc<Snapshot>,
    known: HashMap<String, String>,
    journal: Option<Journal<'p>>,
    cache: Option<Cache>,
}

fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes
        .iter()
        .rposition(|&byte| byte == b'\n')
        .map_or(0, |end| end + 1)]
}

/// Windows cannot shorten a file that is open only for appending, so this seeks instead.
fn open_after_whole_lines(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    let mut file = File::options()
        .create(true)
        .write(true)
        .truncate(false)
        .open(path)?;
    let end = whole_lines(&std::fs::read(path)?).len() as u64;
    file.set_len(end)?;
    file.seek(SeekFrom::Start(end))?;
    Ok(file)
}

impl<'p> Journal<'p> {
    pub(crate) fn new(path: PathBuf, prepare: Prepare<'p>) -> Self {
        Self {
            path,
            prepare,
            file: Mutex::new(None),
        }
    }

    fn add(&self, line: &str) -> Result<(), Error> {
        (self.prepare)()?;
        let mut file = self.file.lock().expect("no holder panics");
        let file = file.get_or_insert_with(|| open_after_whole_lines(&self.path));
        let written = match file {
            Ok(file) => file.write_all(line.as_bytes()),
            Err(cause) => Err(cause.kind().into()),
        };
        written.map_err(|cause| {
            *file = Err(cause.kind().into());
            failure(&self.path, "write the file")(cause)
        })
    }
}

impl<'p> Job<'p> {
    /// A job that remembers nothing.
    pub(crate) fn fleeting(progress: &'p dyn Progress) -> Self {
        Self {
            progress,
            files: Arc::default(),
            known: HashMap::new(),
            journal: None,
            cache: None,
        }
    }

    /// A job that knows what these journals hold, and adds to `own`.
    pub(crate) fn new(
        progress: &'p dyn Progress,
        files: Arc<Snapshot>,
        journals: impl IntoIterator<Item = PathBuf>,
        own: Journal<'p>,
    ) -> Self {
        let mut known = HashMap::new();
        for bytes in journals
            .into_iter()
            .filter_map(|path| std::fs::read(path).ok())
        {
            let text = String::from_utf8_lossy(whole_lines(&bytes));
            known.extend(
                text.lines()
                    .filter_map(|line| line.split_once('\t'))
                    .map(|(key, value)| (key.to_owned(), value.to_owned())),
            );
        }
        Self {
            progress,
            files,
            known,
            journal: Some(own),
            cache: None,
        }
    }

    pub(crate) fn with_cache(self, cache: Cache) -> Self {
        Self {
            cache: Some(cache),
            ..self
        }
    }

    /// Like [`Self::remember`], for work that other settings in this folder may share. `key` is a
    /// hash of all that it depends on.
    pub(crate) fn shelve<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<Piece<T>, Error>,
    ) -> Result<Piece<T>, Error> {
        if let Some(known) = self.cache.as_ref().and_then(|cache| cache.get(key)) {
            return Ok(known);
        }
        let piece = work()?;
        if let (Some(journal), Some(cache)) = (&self.journal, &self.cache) {
            (journal.prepare)()?;
            cache.put(key, &piece)?;
        }
        Ok(piece)
    }

    /// The inputs, as they were hashed.
    pub(crate) fn files(&self) -> &Snapshot {
        &self.files
    }

    pub(crate) fn knows(&self, key: &str) -> bool {
        self.known.contains_key(&key.escape_debug().to_string())
            || self.cache.as_ref().is_some_and(|cache| cache.has(key))
    }

    /// The result of `work`, which runs only if no earlier attempt has finished it.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let key = key.escape_debug().to_string();
        if let Some(known) = self
            .known
            .get(&key)
            .and_then(|text| serde_json::from_str(text).ok())
        {
            return Ok(known);
        }
        let result = work()?;
        if let Some(journal) = &self.journal {
            let json = serde_json::to_string(&result).expect("results have string keys");
            journal.add(&format!("{key}\t{json}\n"))?;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_line_is_cut_off_through_a_handle_that_is_not_append_only() {
        let journal = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&journal, "a\t1\nb\t").unwrap();
        let mut file = open_after_whole_lines(journal.path()).unwrap();
        file.write_all(b"c\t3\n").unwrap();
        file.rewind().and_then(|()| file.write_all(b"A")).unwrap();
        assert_eq!(std::fs::read_to_string(&journal).unwrap(), "A\t1\nc\t3\n");
    }
}
