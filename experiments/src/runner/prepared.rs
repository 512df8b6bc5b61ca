//! A manifest whose units are checked and whose inputs are read, before any folder is touched.

use super::inputs::Fingerprints;
use super::record::{Record, RunKey};
use crate::experiment::Progress;
use crate::manifest::Manifest;
use crate::snapshot::Snapshot;
use questlab_pddl::Error;
use questlab_search::parallel;
use std::collections::HashSet;
use std::sync::Arc;

/// Going through the units is worth a word from so many on, and they are made so many at a time.
const MANY_UNITS: usize = 2_000;

/// Starts a pass over `count` units, and gives what to advance. A short pass goes unreported.
pub(super) fn start_pass<'p>(
    progress: &'p dyn Progress,
    name: &str,
    count: usize,
) -> &'p dyn Progress {
    let progress = if count >= MANY_UNITS { progress } else { &() };
    progress.start(name, count);
    progress
}

/// A manifest that is ready to run.
#[derive(Debug)]
pub struct Prepared {
    pub(super) manifest: Manifest,
    pub(super) record: Record,
    pub(super) fingerprints: Fingerprints,
    pub(super) files: Arc<Snapshot>,
}

impl Prepared {
    /// Checks every unit and reads every input, so that a fault stops the run before it starts.
    pub fn new(manifest: Manifest, progress: &dyn Progress) -> Result<Self, Error> {
        let (count, unit) = manifest.units();
        let progress = start_pass(progress, "checking units", count);
        let files = Snapshot::default();
        let mut fingerprints = Fingerprints::default();
        let mut key = RunKey::new(manifest.is_sweep());
        let mut validated = HashSet::new();
        for first in (0..count).step_by(MANY_UNITS) {
            let units = parallel::try_map(first..count.min(first + MANY_UNITS), &unit)?;
            for unit in &units {
                fingerprints.learn(&*unit.experiment, &files)?;
                let words = unit
                    .point
                    .values()
                    .filter(|value| !value.is_integer() && !value.is_float());
                if validated.insert(words.map(ToString::to_string).collect::<Vec<_>>()) {
                    unit.experiment.validate(&files)?;
                }
            }
            let keys = parallel::map(&units, |unit| fingerprints.key(&*unit.experiment));
            for unit_key in keys {
                key.add(&unit_key);
                progress.advance();
            }
        }
        drop(unit);
        let record = Record::new(&manifest, key.0, &fingerprints);
        Ok(Self {
            manifest,
            record,
            fingerprints,
            files: Arc::new(files),
        })
    }
}
