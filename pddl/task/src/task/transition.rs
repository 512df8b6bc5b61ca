//! The initial state, and the steps from one state to the next.

use super::sieve::Sieve;
use super::state::set_literal;
use super::successors::{SuccessorTree, Successors};
use super::{FluentId, Literal, OpId, State, StateRef, Task};

impl Task {
    /// Replaces `out` with the applicable operators, lowest id first.
    pub fn applicable(&self, state: StateRef<'_>, out: &mut Vec<OpId>) {
        let build = || match Sieve::new(&self.operators, self.fact_count()) {
            Some(sieve) => Successors::Small(sieve),
            None => Successors::Large(SuccessorTree::new(&self.operators, &rarity_ranks(self))),
        };
        match self.successors.get_or_init(build) {
            Successors::Scan => {
                out.clear();
                let all = (0..self.operators.len()).map(OpId::new);
                out.extend(all.filter(|&op| self.operator(op).is_applicable(state)));
            }
            Successors::Small(sieve) => sieve.applicable(&self.operators, state, out),
            Successors::Large(tree) => tree.applicable(&self.operators, state, out),
        }
    }

    /// The initial state.
    pub fn initial_state(&self) -> State {
        let words = vec![0; self.fluents.len() + self.facts.len().div_ceil(64)];
        let next_key = self.initial_key.clone();
        let mut state = State {
            words,
            fluents: self.fluents.len(),
            next_key,
            agenda: Vec::new(),
        };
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

    /// The state that a plan ends in, and its cost. Each step must be applicable.
    pub fn replay(&self, steps: &[OpId]) -> (State, f64) {
        let mut state = self.initial_state();
        let mut cost = 0.0;
        for &op in steps {
            cost = questlab_pddl::lifted::sum(cost, self.operator(op).cost(state.view()));
            self.apply(&mut state, op);
        }
        (state, cost)
    }

    /// Sets basic facts and fluents from outside, as a game may.
    pub fn overwrite(&self, state: &mut State, literals: &[Literal], values: &[(FluentId, f64)]) {
        let mut key = std::mem::take(&mut state.next_key);
        self.write_key(state.view(), &mut key);
        let (fluents, bits) = key.split_at_mut(self.fluents.len());
        for &literal in literals
            .iter()
            .filter(|literal| !self.is_derived(literal.fact()))
        {
            set_literal(bits, literal);
        }
        for &(fluent, value) in values {
            fluents[fluent.index()] = (value + 0.0).to_bits();
        }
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
        for (to, from) in fluents.iter_mut().zip(state.fluents) {
            *to = *from;
        }
        for (to, from) in bits.iter_mut().zip(state.bits) {
            *to = *from;
        }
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
            self.axioms
                .derive(&mut state.words, state.fluents, &mut state.agenda);
        }
    }

    pub(crate) fn key_from(values: &[f64], basic_facts: &[bool]) -> Vec<u64> {
        let word = |facts: &[bool]| {
            facts
                .iter()
                .rev()
                .fold(0, |word, &f| word << 1 | u64::from(f))
        };
        values
            .iter()
            .map(|value| value.to_bits())
            .chain(basic_facts.chunks(64).map(word))
            .collect()
    }
}

/// Guesses how often each fact is true from the share of its predicate's facts that start so.
fn rarity_ranks(task: &Task) -> Vec<u32> {
    let mut counts = vec![(1_u64, 1_u64); task.names.predicates.len()];
    for atom in task.facts.iter() {
        counts[atom.symbol.index()].1 += 1;
    }
    for fact in task.initial_state().view().facts() {
        counts[task.facts[fact.index()].symbol.index()].0 += 1;
    }
    let share = |(initially, all): (u64, u64)| ((initially << 24) / all) as u32;
    task.facts
        .iter()
        .map(|atom| share(counts[atom.symbol.index()]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Policy;
    use questlab_pddl::{Model, ReadOptions, Source};

    #[test]
    fn the_tree_and_the_sieve_agree_with_a_scan() {
        let domain = "(define (domain d) (:predicates (on ?x) (link ?x ?y))
          (:action tie :parameters (?x ?y) :precondition (and (on ?x) (not (link ?x ?y)) (or (on ?y) (link ?y ?x)))
            :effect (and (link ?x ?y) (not (on ?x))))
          (:action cut :parameters (?x ?y ?z) :precondition (and (link ?x ?y) (on ?z)) :effect (not (link ?x ?y)))
          (:action light :parameters (?x) :precondition (not (on ?x)) :effect (on ?x)))";
        let problem = "(define (problem p) (:objects a b c d e f g h) (:goal (on a)))";
        let [domain, problem] = [domain, problem].map(|text| Source::new("pddl", text));
        let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
        let task = Task::ground(&model, &[], &Policy::Playtesting.into()).unwrap();
        let tree = SuccessorTree::new(&task.operators, &rarity_ranks(&task));
        let sieve = Sieve::new(&task.operators, task.fact_count()).unwrap();
        let mut state = task.initial_state();
        let mut by_tree = Vec::new();
        let mut by_sieve = Vec::new();
        for step in 0..2_000 {
            let all = (0..task.operators.len()).map(OpId::new);
            let scanned: Vec<_> = all
                .filter(|&op| task.operator(op).is_applicable(state.view()))
                .collect();
            tree.applicable(&task.operators, state.view(), &mut by_tree);
            sieve.applicable(&task.operators, state.view(), &mut by_sieve);
            assert_eq!((&by_tree, &by_sieve), (&scanned, &scanned));
            task.apply(
                &mut state,
                scanned[questlab_pddl::hash::hash_words([step]) as usize % scanned.len()],
            );
        }
    }
}
