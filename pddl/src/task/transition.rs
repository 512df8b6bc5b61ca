//! The initial state, and the steps from one state to the next.

use super::state::set_literal;
use super::{FluentId, Literal, OpId, State, StateRef, Task};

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
