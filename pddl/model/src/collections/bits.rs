//! Sets of small numbers as raw words, for hot loops.

/// Whether it has the item.
#[inline]
pub fn contains(set: &[u64], item: usize) -> bool {
    set[item / 64] >> (item % 64) & 1 == 1
}

/// Adds an item.
#[inline]
pub fn insert(set: &mut [u64], item: usize) {
    set[item / 64] |= 1 << (item % 64);
}

/// Takes an item out.
#[inline]
pub fn remove(set: &mut [u64], item: usize) {
    set[item / 64] &= !(1 << (item % 64));
}

/// Whether `of` has all of `set`.
#[inline]
pub fn is_subset(set: &[u64], of: &[u64]) -> bool {
    set.iter().zip(of).all(|(set, of)| set & !of == 0)
}

/// Adds all of `with`.
#[inline]
pub fn unite(set: &mut [u64], with: &[u64]) {
    for (set, with) in set.iter_mut().zip(with) {
        *set |= with;
    }
}

/// Keeps only what `with` has.
#[inline]
pub fn intersect(set: &mut [u64], with: &[u64]) {
    for (set, with) in set.iter_mut().zip(with) {
        *set &= with;
    }
}

/// The members, in ascending order.
#[inline]
pub fn ones(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.into_iter().enumerate().flat_map(|(index, word)| {
        let rest = |&word: &u64| Some(word & (word - 1)).filter(|&rest| rest != 0);
        let tails = std::iter::successors((word != 0).then_some(word), rest);
        tails.map(move |tail| 64 * index + tail.trailing_zeros() as usize)
    })
}
