//! Stores each state once. Ids are dense and follow insertion order,
//! so per-state data is a plain vector and hashing never affects results.
//!
//! The table is open addressing over one word a slot. Lookups are cache misses, and unlike a
//! library's table this one lets a search start all of an expansion's misses at once.

use questlab_pddl::hash::hash_words;
use std::hint::{black_box, select_unpredictable};

/// So many states stay in the cache without help.
const CACHED_STATES: usize = 1 << 16;

/// Among so few states, looking at each is faster than hashing.
const FEW_STATES: usize = 4;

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
    count: usize,
    words: Vec<u64>,
    /// A power of two of them. 0 is empty. The bits that index the table hold an id plus one, and
    /// the others hold more of the hash, which spares most comparisons.
    slots: Vec<u32>,
}

#[inline]
pub(crate) fn hash(key: &[u64]) -> u64 {
    hash_words(key.iter().copied())
}

impl Registry {
    /// An empty registry for keys of `stride` words.
    pub fn new(stride: usize) -> Self {
        Self {
            stride,
            count: 0,
            words: Vec::new(),
            slots: vec![0; 64],
        }
    }

    /// The number of keys.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The key of a state.
    #[inline]
    pub fn key(&self, id: StateId) -> &[u64] {
        &self.words[id.index() * self.stride..][..self.stride]
    }

    #[inline]
    fn mask(&self) -> u32 {
        (self.slots.len() - 1) as u32
    }

    #[inline]
    fn tag(&self, hash: u64) -> u32 {
        (hash >> 32) as u32 & !self.mask()
    }

    /// The id of the key, or else the empty slot where it belongs.
    #[inline]
    fn probe(&self, key: impl Iterator<Item = u64> + Clone, hash: u64) -> Result<StateId, usize> {
        let mask = self.mask();
        let tag = self.tag(hash);
        let mut position = hash as u32 & mask;
        loop {
            let slot = self.slots[position as usize];
            if slot == 0 {
                return Err(position as usize);
            }
            let id = StateId((slot & mask) - 1);
            // Keys are a few words long, where a loop beats a call to memcmp.
            if slot & !mask == tag && self.key(id).iter().zip(key.clone()).all(|(a, b)| *a == b) {
                return Ok(id);
            }
            position = (position + 1) & mask;
        }
    }

    /// The id of a key, if it is stored.
    pub fn find(&self, key: &[u64]) -> Option<StateId> {
        self.probe(key.iter().copied(), hash(key)).ok()
    }

    /// The id of the key that is this one within `mask`, and 0 outside it.
    #[inline]
    pub(crate) fn find_masked(&self, key: &[u64], mask: &[u64]) -> Option<StateId> {
        let masked = || key.iter().zip(mask).map(|(word, mask)| word & mask);
        if self.count <= FEW_STATES {
            let is_it = |id: &StateId| self.key(*id).iter().zip(masked()).all(|(a, b)| *a == b);
            return (0..self.count).map(StateId::new).find(is_it);
        }
        self.probe(masked(), hash_words(masked())).ok()
    }

    /// Brings the slots and the likely keys for these hashes into the cache. Nothing here branches
    /// on what it loads, so the misses overlap.
    #[inline]
    pub(crate) fn warm(&self, hashes: impl Iterator<Item = u64> + Clone) {
        if self.count < CACHED_STATES {
            return;
        }
        let mask = self.mask();
        let slot =
            |hash: u64, offset| self.slots[((hash as u32).wrapping_add(offset) & mask) as usize];
        black_box(hashes.clone().fold(0, |all, hash| all ^ slot(hash, 0)));
        let first_word = |hash: u64| {
            let is_match = |slot: u32| slot & !mask == self.tag(hash);
            let [a, b] = [0, 1]
                .map(|offset| slot(hash, offset))
                .map(|slot| select_unpredictable(is_match(slot), slot & mask, 0));
            self.words[a.max(b).saturating_sub(1) as usize * self.stride]
        };
        black_box(hashes.fold(0, |all, hash| all ^ first_word(hash)));
    }

    /// The id of a key, and whether it is new.
    #[inline]
    pub fn insert(&mut self, key: &[u64]) -> (StateId, bool) {
        self.insert_hashed(key, hash(key))
    }

    #[inline]
    pub(crate) fn insert_hashed(&mut self, key: &[u64], hash: u64) -> (StateId, bool) {
        let position = match self.probe(key.iter().copied(), hash) {
            Ok(known) => return (known, false),
            Err(position) => position,
        };
        self.count += 1;
        self.slots[position] = self.tag(hash) | self.count as u32;
        self.words.extend(key.iter().copied());
        if 8 * self.count > 5 * self.slots.len() {
            self.grow();
        }
        (StateId::new(self.count - 1), true)
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; size];
        for id in 0..self.count {
            let hash = hash(self.key(StateId::new(id)));
            let mut position = hash as usize & (size - 1);
            while self.slots[position] != 0 {
                position = (position + 1) & (size - 1);
            }
            self.slots[position] = self.tag(hash) | (id as u32 + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn it_numbers_keys_as_an_index_set_does() {
        let mut registry = Registry::new(2);
        let mut twin = indexmap::IndexSet::new();
        let mut generator = crate::Seed::new(1).generator();
        for _ in 0..20_000 {
            let key = [
                1 << generator.random_range(0..64),
                generator.random_range(0..100),
            ];
            assert_eq!(
                registry.find(&key),
                twin.get_index_of(&key).map(StateId::new)
            );
            let (index, is_new) = twin.insert_full(key);
            assert_eq!(registry.insert(&key), (StateId::new(index), is_new));
        }
    }
}
