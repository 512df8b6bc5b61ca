//! Hashing for states and tuples.
//!
//! Sparse bitsets collide badly under `fxhash`, whose low bits ignore the high bits of a word.
//! A folded multiply spreads every bit. `fxhash` serves symbol tables only, behind one alias.

use indexmap::{IndexMap, IndexSet};

type SymbolHasher = fxhash::FxBuildHasher;
/// A table in the order of insertion, in which a position serves as an id.
pub type SymbolMap<K, V> = IndexMap<K, V, SymbolHasher>;
/// The same as a set.
pub type SymbolSet<K> = IndexSet<K, SymbolHasher>;

const START: u64 = 0x243f_6a88_85a3_08d3;

#[inline]
fn fold(hash: u64, word: u64) -> u64 {
    let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// Hashes a sequence of words. The result is the same on every machine.
#[inline]
pub fn hash_words(words: impl IntoIterator<Item = u64>) -> u64 {
    // The last round spreads the final word as well as the others.
    fold(words.into_iter().fold(START, fold), 0)
}

/// The same mix as [`hash_words`], for the standard collections.
#[derive(Clone, Copy, Debug)]
pub struct WordHasher(u64);

/// What makes a standard collection use [`WordHasher`].
pub type BuildWordHasher = std::hash::BuildHasherDefault<WordHasher>;

impl Default for WordHasher {
    fn default() -> Self {
        Self(START)
    }
}

impl std::hash::Hasher for WordHasher {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.0 = fold(self.0, u64::from_le_bytes(word));
        }
    }

    #[inline]
    fn finish(&self) -> u64 {
        fold(self.0, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn sparse_states_fill_buckets_like_random_numbers() {
        let mut buckets = HashSet::new();
        let mut states = 0.0_f64;
        for high in 0..256 {
            for low in 0..high {
                let mut words = [0_u64; 4];
                words[high / 64] |= 1 << (high % 64);
                words[low / 64] |= 1 << (low % 64);
                buckets.insert(hash_words(words) & 0xffff);
                states += 1.0;
            }
        }
        let expected = 65536.0 * (1.0 - (-states / 65536.0).exp());
        assert!(
            buckets.len() as f64 > 0.97 * expected,
            "{} of {expected}",
            buckets.len()
        );
    }
}
