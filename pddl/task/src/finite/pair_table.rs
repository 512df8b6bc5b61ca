//! Which values may hold together.

use super::ids::ValueId;
use questlab_pddl::bits;

/// A symmetric table of bits. A value that goes with itself can occur.
#[derive(Clone, Debug)]
pub(super) struct Pairs {
    pub(super) words: usize,
    pub(super) rows: Vec<u64>,
}

impl Pairs {
    pub(super) const MAX_VALUES: usize = 12_000;

    pub(super) fn empty(values: usize) -> Self {
        let words = values.div_ceil(64);
        Self {
            words,
            rows: vec![0; words * values],
        }
    }

    #[inline]
    pub(super) fn row(&self, value: ValueId) -> &[u64] {
        &self.rows[value.index() * self.words..][..self.words]
    }

    pub(super) fn row_mut(&mut self, value: usize) -> &mut [u64] {
        &mut self.rows[value * self.words..][..self.words]
    }

    pub(super) fn separate(&mut self, mutex_group: &[usize]) {
        let mut mask = vec![u64::MAX; self.words];
        for &value in mutex_group {
            bits::remove(&mut mask, value);
        }
        for &value in mutex_group {
            bits::intersect(self.row_mut(value), &mask);
            bits::insert(self.row_mut(value), value);
        }
    }

    /// Keeps in `set` what goes with all of `values`, and says whether those are left themselves.
    #[inline]
    pub(super) fn narrow(&self, set: &mut [u64], values: &[ValueId]) -> bool {
        for &value in values {
            bits::intersect(set, self.row(value));
        }
        values
            .iter()
            .all(|value| bits::contains(set, value.index()))
    }

    pub(super) fn count(&self) -> u64 {
        self.rows
            .iter()
            .map(|word| u64::from(word.count_ones()))
            .sum()
    }
}
