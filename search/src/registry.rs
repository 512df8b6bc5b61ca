//! Stores each state once. Ids are dense and follow insertion order,
//! so per-state data is a plain vector and hashing never affects results.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use questlab_pddl::hash::hash_words;

/// A state in a [`Registry`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

impl StateId {
    /// The id of the state that was stored at this position.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// The number of states that were stored before it.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of keys of one length, side by side in one block of memory.
#[derive(Clone, Debug)]
pub struct Registry {
    stride: usize,
    words: Vec<u64>,
    ids: HashTable<StateId>,
}

/// Keys are a few words long, where a loop beats a call to memcmp.
#[inline]
fn same(left: &[u64], right: &[u64]) -> bool {
    left.iter().zip(right).all(|(a, b)| a == b)
}

impl Registry {
    /// An empty registry for keys of `stride` words.
    pub fn new(stride: usize) -> Self {
        Self { stride, words: Vec::new(), ids: HashTable::new() }
    }

    /// The number of keys.
    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// The key of a state.
    #[inline]
    pub fn key(&self, id: StateId) -> &[u64] {
        &self.words[id.index() * self.stride..][..self.stride]
    }

    /// The id of a key, if it is stored.
    pub fn find(&self, key: &[u64]) -> Option<StateId> {
        self.ids.find(hash_words(key.iter().copied()), |&id| same(self.key(id), key)).copied()
    }

    /// The id of a key, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &[u64]) -> (StateId, bool) {
        let next = StateId::new(self.ids.len());
        let stored = |id: &StateId| &self.words[id.index() * self.stride..][..self.stride];
        let hash = |key: &[u64]| hash_words(key.iter().copied());
        match self.ids.entry(hash(key), |id| same(stored(id), key), |id| hash(stored(id))) {
            Entry::Occupied(known) => (*known.get(), false),
            Entry::Vacant(vacant) => {
                vacant.insert(next);
                self.words.extend_from_slice(key);
                (next, true)
            }
        }
    }
}
