//! States, their keys, and transitions between them.

use super::{FactId, FluentId, Literal, OpId, Task};

/// A state that owns its memory, with room to change without allocating.
#[derive(Debug)]
pub struct State {
    words: Vec<u64>,
    fluents: usize,
    next_key: Vec<u64>,
    agenda: Vec<FactId>,
}

/// A view of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateRef<'s> {
    fluents: &'s [u64],
    bits: &'s [u64],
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
        let (words, next_key) = (self.words.clone(), self.next_key.clone());
        Self { words, fluents: self.fluents, next_key, agenda: Vec::new() }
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
        self.words.iter().for_each(|&word| hasher.write_u64(word));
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
        self.bits.iter().enumerate().flat_map(|(index, &word)| facts_in_word(index, word))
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
    let (word, bit) = (literal.fact().index() / 64, literal.fact().index() % 64);
    bits[word] = bits[word] & !(1 << bit) | u64::from(literal.value()) << bit;
}

impl Task {
    /// The initial state.
    pub fn initial_state(&self) -> State {
        let words = vec![0; self.fluents.len() + self.facts.len().div_ceil(64)];
        let next_key = self.initial_key.clone();
        let mut state = State { words, fluents: self.fluents.len(), next_key, agenda: Vec::new() };
        self.restore(&self.initial_key, &mut state);
        state
    }

    /// Changes `state` by an operator that is applicable in it.
    pub fn apply(&self, state: &mut State, op: OpId) {
        let mut key = std::mem::take(&mut state.next_key);
        self.write_successor_key(state.view(), op, &mut key);
        self.restore(&key, state);
        state.next_key = key;
    }

    /// Sets basic facts and fluents from outside, as a game may.
    pub fn overwrite(&self, state: &mut State, literals: &[Literal], values: &[(FluentId, f64)]) {
        let mut key = std::mem::take(&mut state.next_key);
        self.write_key(state.view(), &mut key);
        let (fluents, bits) = key.split_at_mut(self.fluents.len());
        literals
            .iter()
            .filter(|literal| !self.is_derived(literal.fact()))
            .for_each(|&literal| set_literal(bits, literal));
        values
            .iter()
            .for_each(|&(fluent, value)| fluents[fluent.index()] = crate::tidy(value).to_bits());
        self.restore(&key, state);
        state.next_key = key;
    }

    /// The length of a key in words. Two states are equal exactly when their keys are.
    pub fn key_words(&self) -> usize {
        self.initial_key.len()
    }

    /// Writes the key of a state. `key` has [`Self::key_words`] words.
    #[inline]
    pub fn write_key(&self, state: StateRef<'_>, key: &mut [u64]) {
        let (fluents, bits) = key.split_at_mut(state.fluents.len());
        // Keys are a few words long, where a loop beats a call to memcpy.
        fluents.iter_mut().zip(state.fluents).for_each(|(to, from)| *to = *from);
        bits.iter_mut().zip(state.bits).for_each(|(to, from)| *to = *from);
        if let Some(shared_with_derived) = bits.get_mut(self.basic_facts / 64) {
            *shared_with_derived &= (1 << (self.basic_facts % 64)) - 1;
        }
    }

    /// Writes the key of the state that an applicable operator leads to.
    #[inline]
    pub fn write_successor_key(&self, state: StateRef<'_>, op: OpId, key: &mut [u64]) {
        self.write_key(state, key);
        let (fluents, bits) = key.split_at_mut(state.fluents.len());
        self.operator(op).change(state, fluents, bits);
    }

    /// Turns `state`, which is any state of this task, into the one that has `key`.
    #[inline]
    pub fn restore(&self, key: &[u64], state: &mut State) {
        let (keyed, derived) = state.words.split_at_mut(key.len());
        keyed.copy_from_slice(key);
        if self.facts.len() > self.basic_facts {
            derived.fill(0);
            self.axioms.derive(&mut state.words, state.fluents, &mut state.agenda);
        }
    }

    pub(crate) fn key_from(values: &[f64], basic_facts: &[bool]) -> Vec<u64> {
        let word = |facts: &[bool]| facts.iter().rev().fold(0, |word, &f| word << 1 | u64::from(f));
        values.iter().map(|value| value.to_bits()).chain(basic_facts.chunks(64).map(word)).collect()
    }
}
