//! The model itself: its tables, and what can be looked up in them.

use super::action::{Action, Axiom, Effect};
use super::constraint::{Constraint, Metric, Preference};
use super::formula::{Attitude, Formula, GroundAtom, Variable};
use super::ids::{ActionId, Name, ObjectId, SymbolId, TypeId};
use crate::collections::hash::{SymbolMap, SymbolSet};
use crate::input::diagnostic::{Diagnostic, Location};
use crate::input::sexpr::Span;
use crate::input::source::Source;
use bitvec::vec::BitVec;
use std::collections::HashSet;

/// A domain and its problem, ready to ground, search, validate against or print.
///
/// An id is a position in a table, so add to the tables at their ends. After changing a model,
/// [`Self::check`] says whether it is still sound.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    pub(crate) sources: Vec<Source>,
    pub(crate) warnings: Vec<Diagnostic>,
    /// The domain's name.
    pub domain_name: Name,
    /// The problem's name. It is empty for a domain alone.
    pub problem_name: Name,
    /// The flags that the files declare. Printing works out those in use.
    pub requirements: Vec<(Name, Span)>,
    /// By [`TypeId`]. The first is `object`.
    pub types: SymbolMap<Name, Type>,
    /// By [`ObjectId`], constants included.
    pub objects: SymbolMap<Name, Object>,
    /// By [`SymbolId`], derived ones included.
    pub predicates: SymbolMap<Name, Signature>,
    /// The numeric functions, by [`SymbolId`].
    pub functions: SymbolMap<Name, Signature>,
    /// By [`ActionId`].
    pub actions: Vec<Action>,
    /// The rules of the derived predicates.
    pub axioms: Vec<Axiom>,
    /// The facts that `:init` mentions. Those written with `not` are false.
    pub init: SymbolMap<GroundAtom, Stated<bool>>,
    /// The fluents that have a value at the start.
    pub values: SymbolMap<GroundAtom, Stated<f64>>,
    /// The conditions that must all hold at the end.
    pub goal: Vec<Formula>,
    /// What the states of a plan must keep to.
    pub constraints: Vec<Constraint>,
    /// Those of the goal and of `:constraints`.
    pub preferences: Vec<Preference>,
    /// Without one, each step costs 1.
    pub metric: Option<Metric>,
}

/// A value in `:init`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stated<T> {
    /// Whether the fact holds, or what the fluent is.
    pub value: T,
    /// Where it is written.
    pub span: Span,
}

/// A type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Type {
    /// `object` is the parent of all and is not listed.
    pub parents: Vec<TypeId>,
    /// Where it is declared.
    pub span: Span,
}

/// An object or a constant.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Its type.
    pub ty: TypeId,
    /// Whether the domain declares or mentions it.
    pub is_constant: bool,
    /// Whether the world lacks it. A query may name it, but no variable takes it and no fact has it.
    pub is_absent: bool,
    /// Where it is declared.
    pub span: Span,
}

/// The declaration of a predicate, a function or a compound task.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// Its parameters.
    pub parameters: Vec<Variable>,
    /// Whether this predicate stands for an object fluent, whose value is its last argument.
    pub is_function: bool,
    /// In a story, what this predicate says of a character and a goal, if it does.
    pub attitude: Option<Attitude>,
    /// Where it is declared.
    pub span: Span,
}

impl Signature {
    /// One that no file declares.
    pub fn new(parameters: Vec<Variable>) -> Self {
        Self {
            parameters,
            is_function: false,
            attitude: None,
            span: Span::default(),
        }
    }
}

fn name_at<V>(table: &SymbolMap<Name, V>, index: usize) -> &Name {
    table.get_index(index).expect("ids index their own table").0
}

impl Model {
    /// The slips that were forgiven and the repairs that were made while reading.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The names of the actions, as declared.
    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        self.actions.iter().map(|action| &*action.name)
    }

    /// The files that it was read from, some perhaps several times.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Whether the problem has a metric. Without one, each step costs 1.
    pub fn has_metric(&self) -> bool {
        self.metric.is_some()
    }

    /// Whether it restricts or judges the states that a plan passes through.
    pub fn has_constraints(&self) -> bool {
        !self.constraints.is_empty() || self.preference_names().next().is_some()
    }

    /// The name of each preference, some perhaps several times.
    pub fn preference_names(&self) -> impl Iterator<Item = &str> {
        let of_actions = self.actions.iter().flat_map(|action| &action.preferences);
        let of_plans = self.preferences.iter().map(|preference| &*preference.name);
        of_plans.chain(of_actions.map(|preference| &*preference.name))
    }

    /// The formulas of its constraints and preferences.
    pub fn watched_formulas(&self) -> impl Iterator<Item = &Formula> {
        let preferred = self
            .preferences
            .iter()
            .flat_map(|preference| &preference.constraints);
        let of_actions = self.actions.iter().flat_map(|action| &action.preferences);
        self.constraints
            .iter()
            .chain(preferred)
            .flat_map(|constraint| &constraint.formulas)
            .chain(of_actions.map(|preference| &preference.formula))
    }

    /// The file, line and column of a span. What a program has built lies at the start of the domain.
    pub fn locate(&self, span: Span) -> Location {
        match self.sources.get(span.file as usize) {
            Some(source) => source.locate(span.range()),
            None => Source::new(&*self.domain_name, "").locate(0..0),
        }
    }

    /// The type of this name.
    pub fn type_named(&self, name: &str) -> Option<TypeId> {
        self.types.get_index_of(name).map(TypeId::new)
    }

    /// The object of this name.
    pub fn object_named(&self, name: &str) -> Option<ObjectId> {
        self.objects.get_index_of(name).map(ObjectId::new)
    }

    /// The predicate of this name.
    pub fn predicate_named(&self, name: &str) -> Option<SymbolId> {
        self.predicates.get_index_of(name).map(SymbolId::new)
    }

    /// The function of this name.
    pub fn function_named(&self, name: &str) -> Option<SymbolId> {
        self.functions.get_index_of(name).map(SymbolId::new)
    }

    /// The first action of this name.
    pub fn action_named(&self, name: &str) -> Option<ActionId> {
        self.action_names()
            .position(|own| own == name)
            .map(ActionId::new)
    }

    /// A type's name.
    pub fn type_name(&self, ty: TypeId) -> &Name {
        name_at(&self.types, ty.index())
    }

    /// An object's name.
    pub fn object_name(&self, object: ObjectId) -> &Name {
        name_at(&self.objects, object.index())
    }

    /// A predicate's name.
    pub fn predicate_name(&self, predicate: SymbolId) -> &Name {
        name_at(&self.predicates, predicate.index())
    }

    /// A function's name.
    pub fn function_name(&self, function: SymbolId) -> &Name {
        name_at(&self.functions, function.index())
    }

    /// The facts that hold at the start.
    pub fn initial_facts(&self) -> impl Iterator<Item = &GroundAtom> {
        self.init
            .iter()
            .filter(|(_, stated)| stated.value)
            .map(|(atom, _)| atom)
    }

    /// The types above `ty`, except `object`. It holds `ty` itself only in a cycle.
    pub fn ancestors(&self, ty: TypeId) -> SymbolSet<TypeId> {
        let mut found: SymbolSet<_> = self.types[ty.index()].parents.iter().copied().collect();
        let mut next = 0;
        while let Some(&ancestor) = found.get_index(next) {
            found.extend(&self.types[ancestor.index()].parents);
            next += 1;
        }
        found
    }

    /// Whether `ty` is `of`, or lies below it.
    pub fn is_subtype(&self, ty: TypeId, of: TypeId) -> bool {
        ty == of || of == TypeId::OBJECT || self.ancestors(ty).contains(&of)
    }

    /// The objects of each type, in the order of their declaration.
    pub fn objects_by_type(&self) -> Vec<Vec<ObjectId>> {
        let mut members = vec![Vec::new(); self.types.len()];
        let mut above = vec![None; self.types.len()];
        for (index, object) in self
            .objects
            .values()
            .enumerate()
            .filter(|(_, one)| !one.is_absent)
        {
            let types = above[object.ty.index()].get_or_insert_with(|| {
                let mut types = self.ancestors(object.ty);
                types.extend([object.ty, TypeId::OBJECT]);
                types
            });
            for ty in types.iter() {
                members[ty.index()].push(ObjectId::new(index));
            }
        }
        members
    }

    /// Visits every effect of every action, nested ones included.
    pub fn for_each_effect<'a>(&'a self, mut visit: impl FnMut(&'a Effect)) {
        let effects = self.actions.iter().flat_map(|action| &action.effects);
        for effect in effects {
            effect.walk(&mut visit);
        }
    }

    /// Visits every formula of the actions, the axioms, the goal and the constraints, with its polarity.
    pub fn for_each_formula<'a>(&'a self, mut visit: impl FnMut(&'a Formula, bool)) {
        let preconditions = self.actions.iter().flat_map(|action| &action.precondition);
        let bodies = self.axioms.iter().map(|axiom| &axiom.body);
        for formula in preconditions
            .chain(bodies)
            .chain(&self.goal)
            .chain(self.watched_formulas())
        {
            formula.walk(true, &mut visit);
        }
        self.for_each_effect(|effect| {
            if let Effect::When(condition, _) = effect {
                condition.walk(true, &mut visit);
            }
        });
    }

    /// For each predicate, whether rules define it.
    pub fn derived_predicates(&self) -> BitVec {
        let mut derived = BitVec::repeat(false, self.predicates.len());
        for axiom in &self.axioms {
            derived.set(axiom.predicate.index(), true);
        }
        derived
    }

    /// The predicates that some effect makes true.
    pub fn added_predicates(&self) -> HashSet<SymbolId> {
        let mut added = HashSet::new();
        self.for_each_effect(|effect| {
            if let Effect::Add(atom) = effect {
                added.insert(atom.symbol);
            }
        });
        added
    }

    /// For each predicate, whether an effect or a rule can change it.
    pub fn changing_predicates(&self) -> BitVec {
        let mut changing = self.derived_predicates();
        self.for_each_effect(|effect| {
            if let Effect::Add(atom) | Effect::Delete(atom) = effect {
                changing.set(atom.symbol.index(), true);
            }
        });
        changing
    }
}
