//! The facts that a search has met, and the truth of formulas in its states.
//!
//! A fact gets its number when it is first true. The indexes hold every fact that has ever been
//! true, so they serve all states, and a join filters their lists by the state at hand.

use super::state::LiftedState;
use crate::collections::bits;
use crate::collections::hash::BuildWordHasher;
use crate::lifted::{
    Atom, Expression, Formula, GroundAtom, Model, ObjectId, SymbolId, TypeId, Variable,
};
use bitvec::vec::BitVec;
use indexmap::IndexSet;
use std::cell::RefCell;
use std::collections::HashMap;

/// In a binding, a variable that has no value yet.
pub const UNBOUND: ObjectId = ObjectId::new(u32::MAX as usize);
/// The bit of a fact that never changes.
const FIXED: u32 = u32::MAX;

/// What all states of one search share.
pub struct Facts<'m> {
    model: &'m Model,
    known: IndexSet<GroundAtom, BuildWordHasher>,
    is_changing: BitVec,
    bit_of: Vec<u32>,
    /// The fact of each bit.
    number_of: Vec<u32>,
    by_predicate: Vec<Vec<u32>>,
    /// By predicate, position and object.
    mentions: HashMap<[u32; 3], Vec<u32>, BuildWordHasher>,
    members: Vec<Vec<ObjectId>>,
    member_sets: Vec<Vec<u64>>,
    /// Spares each lookup an allocation.
    key: RefCell<GroundAtom>,
    bytes: usize,
}

fn mention(symbol: SymbolId, position: u32, object: ObjectId) -> [u32; 3] {
    [symbol.index() as u32, position, object.index() as u32]
}

impl<'m> Facts<'m> {
    pub(super) fn new(model: &'m Model) -> Self {
        let members = model.objects_by_type();
        let as_set = |objects: &Vec<ObjectId>| {
            let mut set = vec![0; model.objects.len().div_ceil(64)];
            for object in objects {
                bits::insert(&mut set, object.index());
            }
            set
        };
        Self {
            model,
            known: IndexSet::default(),
            is_changing: model.changing_predicates(),
            bit_of: Vec::new(),
            number_of: Vec::new(),
            by_predicate: vec![Vec::new(); model.predicates.len()],
            mentions: HashMap::default(),
            member_sets: members.iter().map(as_set).collect(),
            members,
            key: RefCell::new(GroundAtom {
                symbol: SymbolId::new(0),
                objects: Vec::new(),
            }),
            bytes: 0,
        }
    }

    fn number(&mut self, fact: &GroundAtom) -> usize {
        if let Some(number) = self.known.get_index_of(fact) {
            return number;
        }
        let number = self.known.insert_full(fact.clone()).0;
        if self.is_changing[fact.symbol.index()] {
            self.bit_of.push(self.number_of.len() as u32);
            self.number_of.push(number as u32);
        } else {
            self.bit_of.push(FIXED);
        }
        self.by_predicate[fact.symbol.index()].push(number as u32);
        for (position, &object) in (0..).zip(&fact.objects) {
            let key = mention(fact.symbol, position, object);
            self.mentions.entry(key).or_default().push(number as u32);
        }
        self.bytes += 72 + 12 * fact.objects.len();
        number
    }

    pub(super) fn add(&mut self, fact: &GroundAtom, state: &mut LiftedState) {
        let number = self.number(fact);
        if self.bit_of[number] != FIXED {
            state.insert(self.bit_of[number] as usize);
        }
    }

    pub(super) fn delete(&self, fact: &GroundAtom, state: &mut LiftedState) {
        if let Some(number) = self.known.get_index_of(fact) {
            state.remove(self.bit_of[number] as usize);
        }
    }

    pub(super) fn delete_all(&self, predicate: SymbolId, state: &mut LiftedState) {
        for &number in &self.by_predicate[predicate.index()] {
            state.remove(self.bit_of[number as usize] as usize);
        }
    }

    #[inline]
    pub(super) fn is_true(&self, number: u32, state: &LiftedState) -> bool {
        let bit = self.bit_of[number as usize];
        bit == FIXED || state.has(bit as usize)
    }

    #[inline]
    pub(super) fn objects(&self, number: u32) -> &[ObjectId] {
        &self.known[number as usize].objects
    }

    /// A short list of facts, among which are all that could match the atom in any state so far.
    pub(super) fn candidates(&self, atom: &Atom, binding: &[ObjectId]) -> &[u32] {
        let objects = (0..).zip(atom.terms.iter().map(|term| term.resolve(binding)));
        let lists = objects
            .filter(|&(_, object)| object != UNBOUND)
            .map(|(position, object)| {
                self.mentions
                    .get(&mention(atom.symbol, position, object))
                    .map_or(&[][..], Vec::as_slice)
            });
        lists
            .min_by_key(|list| list.len())
            .unwrap_or(&self.by_predicate[atom.symbol.index()])
    }

    /// About the memory that the facts take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The objects of a type, in the order of their declaration.
    #[inline]
    pub fn members(&self, ty: TypeId) -> &[ObjectId] {
        &self.members[ty.index()]
    }

    /// The same as a bitset.
    #[inline]
    pub fn member_set(&self, ty: TypeId) -> &[u64] {
        &self.member_sets[ty.index()]
    }

    /// Whether an object has a type.
    #[inline]
    pub fn has_type(&self, object: ObjectId, ty: TypeId) -> bool {
        bits::contains(self.member_set(ty), object.index())
    }

    /// Whether a fact holds in a state.
    #[inline]
    pub fn holds(&self, fact: &GroundAtom, state: &LiftedState) -> bool {
        self.known
            .get_index_of(fact)
            .is_some_and(|number| self.is_true(number as u32, state))
    }

    /// The facts that hold in a state, derived ones and those that never change included.
    pub fn of(&self, state: &LiftedState) -> impl Iterator<Item = &GroundAtom> {
        let numbered = (0..).zip(&self.known);
        numbered
            .filter(|&(number, _)| self.is_true(number, state))
            .map(|(_, fact)| fact)
    }

    /// The fact that one of [`LiftedState::bits`] stands for.
    pub fn of_bit(&self, bit: usize) -> &GroundAtom {
        &self.known[self.number_of[bit] as usize]
    }

    /// NaN if it is undefined.
    pub(super) fn value(&self, fluent: &GroundAtom, state: &LiftedState) -> f64 {
        let changed = state.values.get(fluent).map(|&bits| f64::from_bits(bits));
        changed.unwrap_or_else(|| self.model.start_value(fluent))
    }

    pub(super) fn evaluate(
        &self,
        expression: &Expression,
        binding: &[ObjectId],
        state: &LiftedState,
    ) -> f64 {
        expression.evaluate(&|atom| self.value(&atom.bind(binding), state))
    }

    /// Whether the test passes for some values of further variables.
    pub(super) fn exists(
        &self,
        variables: &[Variable],
        binding: &mut Vec<ObjectId>,
        test: &mut dyn FnMut(&mut Vec<ObjectId>) -> bool,
    ) -> bool {
        let Some((variable, later)) = variables.split_first() else {
            return test(binding);
        };
        self.members(variable.ty).iter().any(|&object| {
            binding.push(object);
            let is_found = self.exists(later, binding, test);
            binding.pop();
            is_found
        })
    }

    /// Whether a formula is true. `binding` has an entry for each variable in scope, and those that
    /// the formula reads must be bound.
    #[inline]
    pub fn satisfies(
        &self,
        formula: &Formula,
        binding: &mut Vec<ObjectId>,
        state: &LiftedState,
    ) -> bool {
        self.is(true, formula, binding, state)
    }

    /// Whether it has the truth value `wanted`. A comparison of an undefined value has neither.
    fn is(
        &self,
        wanted: bool,
        formula: &Formula,
        binding: &mut Vec<ObjectId>,
        state: &LiftedState,
    ) -> bool {
        match (formula, wanted) {
            (Formula::Atom(atom), _) => {
                let key = &mut *self.key.borrow_mut();
                key.symbol = atom.symbol;
                key.objects.clear();
                key.objects
                    .extend(atom.terms.iter().map(|term| term.resolve(binding)));
                self.holds(key, state) == wanted
            }
            (Formula::Equal([left, right], _), _) => {
                (left.resolve(binding) == right.resolve(binding)) == wanted
            }
            (Formula::Compare(comparator, sides, _), _) => {
                let [left, right] = sides.each_ref().map(|it| self.evaluate(it, binding, state));
                !left.is_nan() && !right.is_nan() && comparator.holds(left, right) == wanted
            }
            (Formula::Not(inner), _) => self.is(!wanted, inner, binding, state),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => parts
                .iter()
                .all(|part| self.is(wanted, part, binding, state)),
            (Formula::And(parts), false) | (Formula::Or(parts), true) => parts
                .iter()
                .any(|part| self.is(wanted, part, binding, state)),
            (Formula::Imply(sides), true) => {
                self.is(false, &sides[0], binding, state)
                    || self.is(true, &sides[1], binding, state)
            }
            (Formula::Imply(sides), false) => {
                self.is(true, &sides[0], binding, state)
                    && self.is(false, &sides[1], binding, state)
            }
            (Formula::Exists(bound, body), true) | (Formula::Forall(bound, body), false) => self
                .exists(bound, binding, &mut |binding| {
                    self.is(wanted, body, binding, state)
                }),
            (Formula::Exists(bound, body), false) | (Formula::Forall(bound, body), true) => !self
                .exists(bound, binding, &mut |binding| {
                    !self.is(wanted, body, binding, state)
                }),
        }
    }
}
