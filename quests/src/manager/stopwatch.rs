//! For benchmarks: how long each quest's searches take, and a time at which all give up.

use indexmap::IndexMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// Times a manager's searches.
#[derive(Debug)]
pub struct Stopwatch {
    pub(crate) deadline: Instant,
    spent: Mutex<IndexMap<String, Duration>>,
}

impl Stopwatch {
    /// Searches are over budget from this time on.
    pub fn until(deadline: Instant) -> Self {
        Self {
            deadline,
            spent: Mutex::default(),
        }
    }

    pub(crate) fn add(&self, quest: &str, time: Duration) {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        *spent.entry(quest.into()).or_default() += time;
    }

    /// For each quest so far, in the order of their first searches.
    pub fn seconds(&self) -> IndexMap<String, f64> {
        let spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        spent
            .iter()
            .map(|(quest, time)| (quest.clone(), time.as_secs_f64()))
            .collect()
    }
}
