//! Independent random streams from one seed.
//!
//! Each unit of work derives its stream from what it is, never from when it runs.

use questlab_pddl::hash::hash_words;
use rand::SeedableRng;

/// The random number generator. Its output is the same on every machine.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// A point in a tree of random streams: `Seed::new(1).named("evolution").at(generation)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed(u64);

impl Seed {
    /// The root.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// The stream for a named purpose or unit.
    pub fn named(self, name: &str) -> Self {
        Self(hash_words(
            [self.0, 0].into_iter().chain(name.bytes().map(u64::from)),
        ))
    }

    /// The stream for a numbered unit.
    pub fn at(self, index: usize) -> Self {
        Self(hash_words([self.0, 1, index as u64]))
    }

    /// A generator for this stream.
    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}
