//! A state as a plain set of atoms, and the truth of formulas in it.

use crate::lifted::Costs;
use crate::lifted::{
    Atom, Expression, Formula, GroundAtom, Model, ObjectId, Stated, SymbolId, Term, TypeId,
    Variable,
};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

/// A state as the validator sees it. It is slow, and plainly right.
#[derive(Clone)]
pub struct Situation<'m> {
    pub(super) model: &'m Model,
    members: Vec<Vec<ObjectId>>,
    strata: Vec<usize>,
    pub(super) costs: Costs,
    pub(super) facts: HashSet<GroundAtom>,
    /// The facts with a given predicate and, at a given position, a given object.
    mentions: HashMap<(SymbolId, usize, ObjectId), HashSet<Vec<ObjectId>>>,
    pub(super) derived: Vec<GroundAtom>,
    pub(super) values: HashMap<GroundAtom, f64>,
}

/// Collects atoms that must be true for `formula` to have the truth value `wanted`.
pub(super) fn guards<'f>(formula: &'f Formula, wanted: bool, out: &mut Vec<&'f Atom>) {
    match (formula, wanted) {
        (Formula::Atom(atom), true) => out.push(atom),
        (Formula::Not(inner), _) => guards(inner, !wanted, out),
        (Formula::And(parts), true) | (Formula::Or(parts), false) => {
            for part in parts {
                guards(part, wanted, out);
            }
        }
        (Formula::Imply(sides), false) => {
            guards(&sides[0], true, out);
            guards(&sides[1], false, out);
        }
        _ => {}
    }
}

impl<'m> Situation<'m> {
    /// The initial state.
    pub fn initial(model: &'m Model) -> Self {
        let mut situation = Self {
            model,
            members: model.objects_by_type(),
            strata: model.strata().expect("the model was checked"),
            costs: model.step_costs(),
            facts: HashSet::new(),
            mentions: HashMap::new(),
            derived: Vec::new(),
            values: model
                .values
                .iter()
                .map(|(atom, stated)| (atom.clone(), stated.value))
                .collect(),
        };
        for fact in model.initial_facts() {
            situation.set(fact, true);
        }
        situation.derive();
        situation
    }

    /// The objects of a type, in ascending order.
    pub fn members(&self, ty: TypeId) -> &[ObjectId] {
        &self.members[ty.index()]
    }

    /// Every tuple of objects with these types.
    pub fn tuples(&self, types: Vec<TypeId>) -> impl Iterator<Item = Vec<ObjectId>> {
        let count = types.iter().fold(1, |count: usize, &ty| {
            count.saturating_mul(self.members(ty).len())
        });
        (0..count).map(move |mut number| {
            let digit = |&ty| {
                let members = self.members(ty);
                let object = members[number % members.len()];
                number /= members.len();
                object
            };
            let mut tuple: Vec<_> = types.iter().rev().map(digit).collect();
            tuple.reverse();
            tuple
        })
    }

    /// The model that starts in this situation.
    pub(crate) fn as_model(&self) -> Model {
        let mut model = self.model.clone();
        let span = Default::default();
        let derived = model.derived_predicates();
        let basic = self
            .facts
            .iter()
            .filter(|fact| !derived[fact.symbol.index()]);
        model.init = basic
            .map(|fact| (fact.clone(), Stated { value: true, span }))
            .collect();
        model.values = self
            .values
            .iter()
            .map(|(fluent, &value)| (fluent.clone(), Stated { value, span }))
            .collect();
        model.init.sort_keys();
        model.values.sort_keys();
        model
    }

    pub(super) fn set(&mut self, fact: &GroundAtom, value: bool) {
        let changed = if value {
            self.facts.insert(fact.clone())
        } else {
            self.facts.remove(fact)
        };
        for (position, &object) in fact.objects.iter().enumerate().filter(|_| changed) {
            let mentions = self
                .mentions
                .entry((fact.symbol, position, object))
                .or_default();
            if value {
                mentions.insert(fact.objects.clone());
            } else {
                mentions.remove(&fact.objects);
            }
        }
    }

    /// Recomputes the derived facts: a least fixpoint for each stratum in turn.
    pub(super) fn derive(&mut self) {
        for fact in &std::mem::take(&mut self.derived) {
            self.set(fact, false);
        }
        let mut axioms: Vec<_> = self.model.axioms.iter().collect();
        let strata = self.strata.clone();
        axioms.sort_by_key(|axiom| strata[axiom.predicate.index()]);
        let same = |a: SymbolId, b: SymbolId| strata[a.index()] == strata[b.index()];
        for stratum in axioms.chunk_by(|a, b| same(a.predicate, b.predicate)) {
            let mut known = None;
            while known.replace(self.derived.len()) != Some(self.derived.len()) {
                for axiom in stratum {
                    let found = self.consequences(axiom);
                    for fact in &found {
                        self.set(fact, true);
                    }
                    self.derived.extend(found);
                }
            }
        }
    }

    fn consequences(&self, axiom: &crate::lifted::Axiom) -> Vec<GroundAtom> {
        let mut needed = Vec::new();
        let mut found = Vec::new();
        guards(&axiom.body, true, &mut needed);
        let _ = self.each_binding(
            &axiom.parameters,
            &needed,
            &mut Vec::new(),
            &mut |binding| {
                let fact = GroundAtom {
                    symbol: axiom.predicate,
                    objects: binding.clone(),
                };
                if !self.facts.contains(&fact) && self.is(true, &axiom.body, binding) {
                    found.push(fact);
                }
                ControlFlow::Continue(())
            },
        );
        found
    }

    /// The facts that hold, in no order.
    pub fn facts(&self) -> impl Iterator<Item = &GroundAtom> {
        self.facts.iter()
    }

    /// The fluents that have a value, in no order.
    pub fn values(&self) -> impl Iterator<Item = (&GroundAtom, f64)> {
        self.values.iter().map(|(fluent, &value)| (fluent, value))
    }

    /// Whether a fact holds.
    pub fn holds(&self, fact: &GroundAtom) -> bool {
        self.facts.contains(fact)
    }

    /// NaN if undefined.
    pub fn value(&self, expression: &Expression, binding: &[ObjectId]) -> f64 {
        expression.evaluate(&|atom| *self.values.get(&atom.bind(binding)).unwrap_or(&f64::NAN))
    }

    /// Whether `formula` has the truth value `wanted`. A comparison of an undefined value has
    /// neither.
    pub fn is(&self, wanted: bool, formula: &Formula, binding: &mut Vec<ObjectId>) -> bool {
        match (formula, wanted) {
            (Formula::Atom(atom), _) => self.facts.contains(&atom.bind(binding)) == wanted,
            (Formula::Equal([a, b], _), _) => (a.resolve(binding) == b.resolve(binding)) == wanted,
            (Formula::Compare(comparator, sides, _), _) => {
                let [left, right] = sides.each_ref().map(|side| self.value(side, binding));
                !left.is_nan() && !right.is_nan() && comparator.holds(left, right) == wanted
            }
            (Formula::Not(inner), _) => self.is(!wanted, inner, binding),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => {
                parts.iter().all(|part| self.is(wanted, part, binding))
            }
            (Formula::And(parts), false) | (Formula::Or(parts), true) => {
                parts.iter().any(|part| self.is(wanted, part, binding))
            }
            (Formula::Imply(sides), true) => {
                self.is(false, &sides[0], binding) || self.is(true, &sides[1], binding)
            }
            (Formula::Imply(sides), false) => {
                self.is(true, &sides[0], binding) && self.is(false, &sides[1], binding)
            }
            (Formula::Exists(bound, body), true) | (Formula::Forall(bound, body), false) => self
                .find(bound, body, wanted, binding, |b| self.is(wanted, body, b))
                .is_some(),
            (Formula::Exists(bound, body), false) | (Formula::Forall(bound, body), true) => self
                .find(bound, body, !wanted, binding, |b| !self.is(wanted, body, b))
                .is_none(),
        }
    }

    /// The first binding that passes `test`, among those where `body` may be `possibly`.
    pub(super) fn find(
        &self,
        variables: &[Variable],
        body: &Formula,
        possibly: bool,
        binding: &mut Vec<ObjectId>,
        test: impl Fn(&mut Vec<ObjectId>) -> bool,
    ) -> Option<Vec<ObjectId>> {
        let mut needed = Vec::new();
        let mut found = None;
        guards(body, possibly, &mut needed);
        let _ = self.each_binding(variables, &needed, binding, &mut |binding| {
            if !test(binding) {
                return ControlFlow::Continue(());
            }
            found = Some(binding.clone());
            ControlFlow::Break(())
        });
        found
    }

    /// Extends `binding` in every way that could make all `needed` atoms true.
    pub(super) fn each_binding(
        &self,
        variables: &[Variable],
        needed: &[&Atom],
        binding: &mut Vec<ObjectId>,
        visit: &mut dyn FnMut(&mut Vec<ObjectId>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Some((variable, later)) = variables.split_first() else {
            return visit(binding);
        };
        for object in self.candidates(variable, needed, binding) {
            binding.push(object);
            let flow = self.each_binding(later, needed, binding, visit);
            binding.pop();
            flow?;
        }
        ControlFlow::Continue(())
    }

    /// The values for the next variable that agree with some fact for each needed atom.
    fn candidates(
        &self,
        variable: &Variable,
        needed: &[&Atom],
        binding: &[ObjectId],
    ) -> Vec<ObjectId> {
        let members = &self.members[variable.ty.index()];
        let known = |term: &Term| match *term {
            Term::Variable(slot) => binding.get(slot).copied(),
            Term::Object(object) => Some(object),
        };
        let mut narrowed: Option<Vec<ObjectId>> = None;
        for atom in needed {
            let this = Term::Variable(binding.len());
            let Some(position) = atom.terms.iter().position(|&term| term == this) else {
                continue;
            };
            let facts_with = |at, object| self.mentions.get(&(atom.symbol, at, object));
            let anchors = atom.terms.iter().enumerate();
            let anchors = anchors.filter_map(|(at, term)| Some(facts_with(at, known(term)?)));
            let fits = |fact: &&Vec<ObjectId>| {
                atom.terms
                    .iter()
                    .zip(*fact)
                    .all(|(term, &at)| known(term).is_none_or(|o| o == at))
            };
            let current = narrowed.as_ref().unwrap_or(members);
            narrowed = Some(
                match anchors.min_by_key(|facts| facts.map_or(0, HashSet::len)) {
                    Some(facts) => {
                        let values = facts
                            .into_iter()
                            .flatten()
                            .filter(fits)
                            .map(|fact| fact[position]);
                        let values: BTreeSet<_> = values.collect();
                        values
                            .into_iter()
                            .filter(|value| current.binary_search(value).is_ok())
                            .collect()
                    }
                    None => (current.iter().copied())
                        .filter(|&object| {
                            facts_with(position, object).is_some_and(|f| !f.is_empty())
                        })
                        .collect(),
                },
            );
        }
        narrowed.unwrap_or_else(|| members.clone())
    }
}
