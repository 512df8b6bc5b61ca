//! Queues that take turns (Röger and Helmert 2010). In each, the lowest key is first, and among
//! equals the oldest.

use crate::StateId;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// The extra turns that the preferred queues get whenever a heuristic reaches a new low.
const BOOST: i64 = 1_000;

/// Two non-negative numbers, compared in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority(u64, u64);

impl Priority {
    pub(super) fn new(first: f64, second: f64) -> Self {
        // The bits of non-negative floats sort as the floats do.
        Self((first + 0.0).to_bits(), (second + 0.0).to_bits())
    }
}

/// A state, or if `edges` is not empty, its successors by those edges. They share a key, so one
/// entry serves them all.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) state: StateId,
    pub(super) edges: Range<u32>,
}

#[derive(Default)]
struct Queue {
    buckets: BTreeMap<Priority, VecDeque<Entry>>,
    turns: i64,
    is_preferred: bool,
}

#[derive(Default)]
pub(super) struct OpenList {
    queues: Vec<Queue>,
    entries: usize,
}

impl OpenList {
    /// Queues are numbered from 0 in the order that they are added.
    pub(super) fn add_queue(&mut self, is_preferred: bool) {
        self.queues.push(Queue { is_preferred, ..Queue::default() });
    }

    #[inline]
    pub(super) fn push(&mut self, queue: usize, priority: Priority, entry: Entry) {
        self.queues[queue].buckets.entry(priority).or_default().push_back(entry);
        self.entries += 1;
    }

    /// A state, perhaps with one edge to follow from it.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<(StateId, Option<u32>)> {
        let waiting = self.queues.iter_mut().filter(|queue| !queue.buckets.is_empty());
        let queue = waiting.min_by_key(|queue| queue.turns)?;
        queue.turns += 1;
        let mut bucket = queue.buckets.first_entry()?;
        let entry = bucket.get_mut().front_mut()?;
        let next = (entry.state, entry.edges.next());
        if entry.edges.is_empty() {
            self.entries -= 1;
            bucket.get_mut().pop_front();
            if bucket.get().is_empty() {
                bucket.remove();
            }
        }
        Some(next)
    }

    pub(super) fn boost_preferred(&mut self) {
        self.queues
            .iter_mut()
            .filter(|queue| queue.is_preferred)
            .for_each(|queue| queue.turns -= BOOST);
    }

    pub(super) fn bytes(&self) -> usize {
        self.entries * size_of::<Entry>()
    }
}
