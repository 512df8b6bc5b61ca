//! A state of a search that does not ground.

use crate::collections::bits;
use crate::lifted::GroundAtom;
use std::collections::BTreeMap;

/// A state of one [`Successors`](super::Successors). Equal states have one form, so it can be a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct LiftedState {
    /// A bit for each fact that can change and has been true. Trailing empty words are left off, so
    /// that the form stays as further facts are numbered.
    words: Vec<u64>,
    /// The bits of each value that differs from the start.
    pub(super) values: BTreeMap<GroundAtom, u64>,
}

impl LiftedState {
    #[inline]
    pub(super) fn has(&self, bit: usize) -> bool {
        self.words
            .get(bit / 64)
            .is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    pub(super) fn insert(&mut self, bit: usize) {
        self.words.resize(self.words.len().max(bit / 64 + 1), 0);
        bits::insert(&mut self.words, bit);
    }

    pub(super) fn remove(&mut self, bit: usize) {
        if self.has(bit) {
            bits::remove(&mut self.words, bit);
            while self.words.pop_if(|word| *word == 0).is_some() {}
        }
    }

    /// The facts that hold and can change, by dense numbers that all states of the generator share.
    pub fn bits(&self) -> impl Iterator<Item = usize> {
        bits::ones(self.words.iter().copied())
    }

    /// The fluents whose values differ from the start.
    pub fn changed_fluents(&self) -> impl Iterator<Item = &GroundAtom> {
        self.values.keys()
    }

    /// About the memory that it takes in a set.
    pub fn bytes(&self) -> usize {
        50 + size_of_val(&self.words[..]) + 80 * self.values.len()
    }
}
