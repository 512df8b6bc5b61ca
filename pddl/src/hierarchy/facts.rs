//! States for a search that does not ground. A fact gets its number when it is first true, and a
//! state is the set of the numbers of its facts that can change.

use crate::bits;
use crate::hash::BuildWordHasher;
use crate::model::{Atom, Effect, Formula, GroundAtom, Model, ObjectId, Term, Variable};
use indexmap::IndexSet;
use std::collections::HashMap;

/// In a binding, a variable that has no value yet.
pub const UNBOUND: u32 = u32::MAX;
/// The bit of a fact that never changes.
const FIXED: u32 = u32::MAX;

pub(super) fn value(term: Term, binding: &[u32]) -> u32 {
    match term {
        Term::Variable(slot) => binding[slot],
        Term::Object(object) => object.index() as u32,
    }
}

/// The predicate, and then the objects.
fn write_key(atom: &Atom, binding: &[u32], key: &mut Vec<u32>) {
    key.clear();
    key.push(atom.symbol.index() as u32);
    key.extend(atom.terms.iter().map(|&term| value(term, binding)));
}

fn ground_key(fact: &GroundAtom) -> impl Iterator<Item = u32> {
    let objects = fact.objects.iter().map(|object| object.index() as u32);
    [fact.symbol.index() as u32].into_iter().chain(objects)
}

pub(super) struct Facts {
    keys: IndexSet<Box<[u32]>, BuildWordHasher>,
    bit_of: Vec<u32>,
    bits_used: u32,
    by_predicate: Vec<Vec<u32>>,
    /// By predicate, position and object.
    mentions: HashMap<[u32; 3], Vec<u32>, BuildWordHasher>,
    /// Without their trailing empty words, so that a state has one form as facts are added.
    states: IndexSet<Box<[u64]>, BuildWordHasher>,
    /// The objects of each type, as a list and as a bitset.
    pub(super) members: Vec<(Vec<u32>, Vec<u64>)>,
    key: std::cell::RefCell<Vec<u32>>,
    pub(super) bytes: usize,
}

impl Facts {
    /// State 0 is the initial one.
    pub(super) fn new(model: &Model) -> Self {
        let members = |objects: Vec<ObjectId>| {
            let mut set = vec![0; model.objects.len().div_ceil(64)];
            objects.iter().for_each(|object| bits::insert(&mut set, object.index()));
            (objects.iter().map(|object| object.index() as u32).collect(), set)
        };
        let mut facts = Self {
            keys: IndexSet::default(),
            bit_of: Vec::new(),
            bits_used: 0,
            by_predicate: vec![Vec::new(); model.predicates.len()],
            mentions: HashMap::default(),
            states: IndexSet::default(),
            members: model.objects_by_type().into_iter().map(members).collect(),
            key: Default::default(),
            bytes: 0,
        };
        let changing = model.changing_predicates();
        let mut start = Vec::new();
        for fact in model.initial_facts() {
            let key: Vec<_> = ground_key(fact).collect();
            facts.set(&key, changing[fact.symbol.index()], &mut start);
        }
        facts.intern(start);
        facts
    }

    fn set(&mut self, key: &[u32], can_change: bool, state: &mut Vec<u64>) {
        let fact = self.keys.get_index_of(key).unwrap_or_else(|| {
            let fact = self.keys.insert_full(key.into()).0;
            self.bit_of.push(if can_change { self.bits_used } else { FIXED });
            self.bits_used += u32::from(can_change);
            self.by_predicate[key[0] as usize].push(fact as u32);
            for (position, &object) in (0..).zip(&key[1..]) {
                self.mentions.entry([key[0], position, object]).or_default().push(fact as u32);
            }
            self.bytes += 60 + 12 * key.len();
            fact
        });
        if can_change {
            let bit = self.bit_of[fact] as usize;
            state.resize(state.len().max(bit / 64 + 1), 0);
            bits::insert(state, bit);
        }
    }

    fn intern(&mut self, mut state: Vec<u64>) -> u32 {
        while state.pop_if(|word| *word == 0).is_some() {}
        let size = 50 + size_of_val(&state[..]);
        let (number, is_new) = self.states.insert_full(state.into());
        self.bytes += if is_new { size } else { 0 };
        number as u32
    }

    #[inline]
    pub(super) fn is_true(&self, fact: u32, state: u32) -> bool {
        let bit = self.bit_of[fact as usize];
        bit == FIXED
            || self.states[state as usize]
                .get(bit as usize / 64)
                .is_some_and(|word| word >> (bit % 64) & 1 == 1)
    }

    pub(super) fn objects(&self, fact: u32) -> &[u32] {
        &self.keys[fact as usize][1..]
    }

    #[inline]
    pub(super) fn has_type(&self, object: u32, variable: &Variable) -> bool {
        bits::contains(&self.members[variable.ty.index()].1, object as usize)
    }

    pub(super) fn holds(&self, atom: &Atom, binding: &[u32], state: u32) -> bool {
        let key = &mut *self.key.borrow_mut();
        write_key(atom, binding, key);
        self.keys.get_index_of(&key[..]).is_some_and(|fact| self.is_true(fact as u32, state))
    }

    pub(super) fn has(&self, fact: &GroundAtom, state: u32) -> bool {
        let key = &mut *self.key.borrow_mut();
        key.clear();
        key.extend(ground_key(fact));
        self.keys.get_index_of(&key[..]).is_some_and(|fact| self.is_true(fact as u32, state))
    }

    /// A short list of facts, among which are all that could match the atom in any state so far.
    pub(super) fn candidates(&self, atom: &Atom, binding: &[u32]) -> &[u32] {
        let known = (0..)
            .zip(&atom.terms)
            .map(|(position, &term)| [atom.symbol.index() as u32, position, value(term, binding)]);
        let lists = known
            .filter(|key| key[2] != UNBOUND)
            .map(|key| self.mentions.get(&key).map_or(&[][..], Vec::as_slice));
        lists.min_by_key(|list| list.len()).unwrap_or(&self.by_predicate[atom.symbol.index()])
    }

    /// Whether the test passes for some values of further variables.
    fn exists(
        &self,
        variables: &[Variable],
        binding: &mut Vec<u32>,
        test: &mut dyn FnMut(&mut Vec<u32>) -> bool,
    ) -> bool {
        let Some((variable, later)) = variables.split_first() else { return test(binding) };
        self.members[variable.ty.index()].0.iter().any(|&object| {
            binding.push(object);
            let is_found = self.exists(later, binding, test);
            binding.pop();
            is_found
        })
    }

    /// The variables that it reads must be bound, and it must compare no numbers.
    pub(super) fn satisfies(&self, formula: &Formula, binding: &mut Vec<u32>, state: u32) -> bool {
        match formula {
            Formula::Atom(atom) => self.holds(atom, binding, state),
            Formula::Equal([left, right], _) => value(*left, binding) == value(*right, binding),
            Formula::Compare(..) => unreachable!("a task with comparisons is refused"),
            Formula::Not(inner) => !self.satisfies(inner, binding, state),
            Formula::And(parts) => parts.iter().all(|part| self.satisfies(part, binding, state)),
            Formula::Or(parts) => parts.iter().any(|part| self.satisfies(part, binding, state)),
            Formula::Imply(sides) => {
                !self.satisfies(&sides[0], binding, state)
                    || self.satisfies(&sides[1], binding, state)
            }
            Formula::Exists(bound, body) => {
                self.exists(bound, binding, &mut |binding| self.satisfies(body, binding, state))
            }
            Formula::Forall(bound, body) => {
                !self.exists(bound, binding, &mut |binding| !self.satisfies(body, binding, state))
            }
        }
    }

    fn collect(
        &self,
        effects: &[Effect],
        binding: &mut Vec<u32>,
        state: u32,
        changes: &mut Vec<(bool, Vec<u32>)>,
    ) {
        for effect in effects {
            match effect {
                Effect::Add(atom) | Effect::Delete(atom) => {
                    let mut key = Vec::new();
                    write_key(atom, binding, &mut key);
                    changes.push((matches!(effect, Effect::Add(_)), key));
                }
                Effect::When(condition, inner) if self.satisfies(condition, binding, state) => {
                    self.collect(inner, binding, state, changes)
                }
                Effect::Forall(bound, inner) => {
                    self.exists(bound, binding, &mut |binding| {
                        self.collect(inner, binding, state, changes);
                        false
                    });
                }
                Effect::When(..) | Effect::Update(..) => {}
            }
        }
    }

    /// The state after some effects. An add beats a delete.
    pub(super) fn after(&mut self, effects: &[Effect], binding: &mut Vec<u32>, state: u32) -> u32 {
        let mut changes = Vec::new();
        self.collect(effects, binding, state, &mut changes);
        if changes.is_empty() {
            return state;
        }
        changes.sort_by_key(|&(is_added, _)| is_added);
        let mut next = self.states[state as usize].to_vec();
        for (is_added, key) in changes {
            if is_added {
                self.set(&key, true, &mut next);
            } else if let Some(fact) =
                self.keys.get_index_of(&key[..]).filter(|&it| self.is_true(it as u32, state))
            {
                bits::remove(&mut next, self.bit_of[fact] as usize);
            }
        }
        self.intern(next)
    }
}
