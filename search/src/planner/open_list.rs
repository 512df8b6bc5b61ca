//! The open list: lowest key first, and first in, first out among equals.

use crate::StateId;
use std::collections::{BTreeMap, VecDeque};

/// Two non-negative numbers, compared in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority(u64, u64);

impl Priority {
    pub(super) fn new(first: f64, second: f64) -> Self {
        // The bits of non-negative floats sort as the floats do.
        Self((first + 0.0).to_bits(), (second + 0.0).to_bits())
    }
}

#[derive(Default)]
pub(super) struct Queue {
    buckets: BTreeMap<Priority, VecDeque<StateId>>,
}

impl Queue {
    pub(super) fn push(&mut self, priority: Priority, entry: StateId) {
        self.buckets.entry(priority).or_default().push_back(entry);
    }

    pub(super) fn pop(&mut self) -> Option<StateId> {
        let mut bucket = self.buckets.first_entry()?;
        let entry = bucket.get_mut().pop_front();
        if bucket.get().is_empty() {
            bucket.remove();
        }
        entry
    }
}
