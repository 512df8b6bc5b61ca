//! Queues that take turns (Röger and Helmert 2010). In each, the lowest key is first, and among
//! equals the oldest.

use crate::{Generator, Seed, StateId};
use indexmap::IndexMap;
use questlab_pddl::hash::BuildWordHasher;
use rand::RngExt;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

/// The extra turns that the preferred queues get whenever a heuristic reaches a new low.
const BOOST: i64 = 1_000;

/// Two non-negative numbers, compared in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(u64, u64);

impl Priority {
    pub(crate) fn new(first: f64, second: f64) -> Self {
        // The bits of non-negative floats sort as the floats do.
        Self((first + 0.0).to_bits(), (second + 0.0).to_bits())
    }

    /// What the search orders by: `g + weight * h`, or `h` in a greedy search.
    pub fn first(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// What breaks ties.
    pub fn second(self) -> f64 {
        f64::from_bits(self.1)
    }
}

/// A state, or if `edges` is not empty, its successors by those edges. They share a key, so one
/// entry serves them all.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) state: StateId,
    pub(crate) edges: Range<u32>,
}

#[derive(Default)]
struct Queue {
    buckets: BTreeMap<Priority, VecDeque<Entry>>,
    turns: i64,
    is_preferred: bool,
}

/// Type-based exploration (Xie, Müller, Holte and Imai 2014). States of one priority are a type, and
/// each type is as likely to come next, so a large plateau cannot take all the turns.
struct Types {
    buckets: IndexMap<Priority, Vec<Entry>, BuildWordHasher>,
    turns: i64,
    generator: Generator,
}

impl Types {
    /// Also says whether that used its entry up.
    fn pop(&mut self) -> ((Priority, StateId, Option<u32>), bool) {
        self.turns += 1;
        let number = self.generator.random_range(0..self.buckets.len());
        let (&priority, bucket) = self.buckets.get_index_mut(number).expect("it is in range");
        let position = self.generator.random_range(0..bucket.len());
        let next = (
            priority,
            bucket[position].state,
            bucket[position].edges.next(),
        );
        let is_used_up = bucket[position].edges.is_empty();
        if is_used_up {
            bucket.swap_remove(position);
        }
        if bucket.is_empty() {
            self.buckets.swap_remove_index(number);
        }
        (next, is_used_up)
    }
}

/// A state that waits in an [`OpenList`]. In a lazy search it stands for the state's successors.
#[derive(Clone, Debug)]
pub struct Waiting {
    priority: Priority,
    queue: usize,
    entry: Entry,
}

impl Waiting {
    /// Lower is better.
    pub fn priority(&self) -> Priority {
        self.priority
    }

    /// The built-in queue that it would be in: one for each heuristic, then the preferred ones,
    /// then that of novelty.
    pub fn queue(&self) -> usize {
        self.queue
    }

    /// The state's id, as heuristics see it.
    pub fn state(&self) -> StateId {
        self.entry.state
    }
}

/// Chooses the next state to expand, in place of the built-in queues.
pub trait OpenList {
    /// Takes a state. The same one may come more than once.
    fn push(&mut self, waiting: Waiting);

    /// Gives one back. If it drops some, as a beam does, the search never says "unsolvable".
    fn pop(&mut self) -> Option<Waiting>;

    /// Whether it drops nothing and always gives one with the lowest [`Priority::first`]. Only then
    /// is A*'s plan called optimal.
    fn is_best_first(&self) -> bool {
        false
    }
}

/// The lowest priority first, and among equals the newest.
#[derive(Default)]
pub(crate) struct Lifo(BTreeMap<Priority, Vec<Waiting>>);

impl OpenList for Lifo {
    fn push(&mut self, waiting: Waiting) {
        self.0.entry(waiting.priority).or_default().push(waiting);
    }

    fn pop(&mut self) -> Option<Waiting> {
        let mut bucket = self.0.first_entry()?;
        if bucket.get().len() > 1 {
            bucket.get_mut().pop()
        } else {
            bucket.remove().pop()
        }
    }

    fn is_best_first(&self) -> bool {
        true
    }
}

/// The built-in queues, or a list that was supplied.
pub(crate) struct Frontier<'t> {
    queues: Vec<Queue>,
    types: Types,
    own: Option<Box<dyn OpenList + 't>>,
    entries: usize,
}

impl<'t> Frontier<'t> {
    pub(crate) fn new(own: Option<Box<dyn OpenList + 't>>) -> Self {
        Self {
            queues: Vec::new(),
            types: Types {
                buckets: IndexMap::default(),
                turns: 0,
                generator: Seed::new(0).generator(),
            },
            own,
            entries: 0,
        }
    }

    /// Queues are numbered from 0 in the order that they are added.
    pub(crate) fn add_queue(&mut self, is_preferred: bool) {
        self.queues.push(Queue {
            is_preferred,
            ..Queue::default()
        });
    }

    pub(crate) fn is_best_first(&self) -> bool {
        self.own.as_ref().is_none_or(|own| own.is_best_first())
    }

    /// Whether all that went in has come out.
    pub(crate) fn is_drained(&self) -> bool {
        self.entries == 0
    }

    #[inline]
    pub(crate) fn push(&mut self, queue: usize, priority: Priority, entry: Entry) {
        match &mut self.own {
            None => self.queues[queue]
                .buckets
                .entry(priority)
                .or_default()
                .push_back(entry),
            Some(own) => own.push(Waiting {
                priority,
                queue,
                entry,
            }),
        }
        self.entries += 1;
    }

    /// A list that was supplied has no types.
    pub(crate) fn push_by_type(&mut self, priority: Priority, entry: Entry) {
        if self.own.is_none() {
            self.types.buckets.entry(priority).or_default().push(entry);
            self.entries += 1;
        }
    }

    /// A state, perhaps with one edge to follow from it.
    #[inline]
    pub(crate) fn pop(&mut self) -> Option<(Priority, StateId, Option<u32>)> {
        if let Some(own) = &mut self.own {
            let mut waiting = own.pop()?;
            let next = (
                waiting.priority,
                waiting.entry.state,
                waiting.entry.edges.next(),
            );
            if waiting.entry.edges.is_empty() {
                self.entries = self.entries.saturating_sub(1);
            } else {
                own.push(waiting);
            }
            return Some(next);
        }
        let waiting = self
            .queues
            .iter_mut()
            .filter(|queue| !queue.buckets.is_empty());
        let queue = waiting.min_by_key(|queue| queue.turns);
        if !self.types.buckets.is_empty()
            && queue.as_ref().is_none_or(|it| self.types.turns < it.turns)
        {
            let (next, is_used_up) = self.types.pop();
            self.entries -= usize::from(is_used_up);
            return Some(next);
        }
        let queue = queue?;
        queue.turns += 1;
        let mut bucket = queue.buckets.first_entry()?;
        let priority = *bucket.key();
        let entry = bucket.get_mut().front_mut()?;
        let next = (priority, entry.state, entry.edges.next());
        if entry.edges.is_empty() {
            self.entries -= 1;
            bucket.get_mut().pop_front();
            if bucket.get().is_empty() {
                bucket.remove();
            }
        }
        Some(next)
    }

    pub(crate) fn boost_preferred(&mut self) {
        for queue in self.queues.iter_mut().filter(|queue| queue.is_preferred) {
            queue.turns -= BOOST;
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.entries * size_of::<Entry>()
    }
}
