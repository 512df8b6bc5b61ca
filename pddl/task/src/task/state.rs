//! States, and views of them.

use super::{FactId, FluentId, Literal};

/// A state that owns its memory, with room to change without allocating.
#[derive(Debug)]
pub struct State {
    pub(super) words: Vec<u64>,
    pub(super) fluents: usize,
    pub(super) next_key: Vec<u64>,
    pub(super) agenda: Vec<FactId>,
}

/// A view of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateRef<'s> {
    pub(super) fluents: &'s [u64],
    pub(super) bits: &'s [u64],
}

impl State {
    /// Borrows the state.
    #[inline]
    pub fn view(&self) -> StateRef<'_> {
        StateRef::new(&self.words, self.fluents)
    }
}

impl Clone for State {
    fn clone(&self) -> Self {
        let words = self.words.clone();
        let next_key = self.next_key.clone();
        Self {
            words,
            fluents: self.fluents,
            next_key,
            agenda: Vec::new(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.words.clone_from(&source.words);
        self.next_key.resize(source.next_key.len(), 0);
        self.fluents = source.fluents;
    }
}

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.words == other.words
    }
}

impl Eq for State {}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        for &word in &self.words {
            hasher.write_u64(word);
        }
    }
}

impl<'s> StateRef<'s> {
    #[inline]
    pub(super) fn new(words: &'s [u64], fluents: usize) -> Self {
        let (fluents, bits) = words.split_at(fluents);
        Self { fluents, bits }
    }

    /// Whether a fact is true.
    #[inline]
    pub fn holds(self, fact: FactId) -> bool {
        self.bits[fact.index() / 64] >> (fact.index() % 64) & 1 == 1
    }

    /// Whether a literal is true.
    #[inline]
    pub fn satisfies(self, literal: Literal) -> bool {
        self.holds(literal.fact()) == literal.value()
    }

    /// A fluent's value, if it has one.
    pub fn value(self, fluent: FluentId) -> Option<f64> {
        Some(self.raw_value(fluent)).filter(|value| !value.is_nan())
    }

    pub(super) fn raw_value(self, fluent: FluentId) -> f64 {
        f64::from_bits(self.fluents[fluent.index()])
    }

    /// The true facts, lowest id first.
    #[inline]
    pub fn facts(self) -> impl Iterator<Item = FactId> + 's {
        self.bits
            .iter()
            .enumerate()
            .flat_map(|(index, &word)| facts_in_word(index, word))
    }

    /// The facts as a bitset: fact `n` is bit `n % 64` of word `n / 64`.
    #[inline]
    pub fn fact_words(self) -> &'s [u64] {
        self.bits
    }
}

#[inline]
pub(super) fn facts_in_word(index: usize, mut word: u64) -> impl Iterator<Item = FactId> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(FactId::new(index * 64 + bit))
    })
}

#[inline]
pub(crate) fn set_literal(bits: &mut [u64], literal: Literal) {
    let word = literal.fact().index() / 64;
    let bit = literal.fact().index() % 64;
    bits[word] = bits[word] & !(1 << bit) | u64::from(literal.value()) << bit;
}
