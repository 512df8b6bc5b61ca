//! The study under one seed: evolve, then compare under each engine.

use super::Study;
use super::comparison::{self, Comparison};
use super::evolve::{self, Evolved};
use crate::experiment::Job;
use questlab_pddl::Error;

/// The whole study under one seed.
pub(super) struct Replicate {
    pub(super) seed: u64,
    pub(super) evolved: Evolved,
    /// One for each engine.
    pub(super) comparisons: Vec<Comparison>,
}

impl Study {
    pub(super) fn replicate(&self, seed: u64, job: &Job<'_>) -> Result<Replicate, Error> {
        let evolved = evolve::evolve(self, seed, job)?;
        let compare = |&engine| comparison::compare(self, engine, &evolved, seed, job);
        let comparisons =
            self.settings.agreement.engines.iter().map(compare).collect::<Result<_, _>>()?;
        Ok(Replicate { seed, evolved, comparisons })
    }
}
