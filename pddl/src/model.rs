//! The checked, lifted model of a domain with its problem.
//!
//! Every name is resolved to an id. A variable is its position in the scope, counted from the
//! action's first parameter. `(either a b)` is a type of its own, a parent of `a` and `b`, so
//! everything has exactly one type.

use crate::diagnostic::{Diagnostic, Location};
use crate::hash::{SymbolMap, SymbolSet};
use crate::id::index_type;
use crate::number::{Arithmetic, Change, Comparator};
use crate::sexpr::Span;
use crate::source::Source;
use bitvec::vec::BitVec;
use std::sync::Arc;

pub(crate) type Name = Arc<str>;

index_type!(pub(crate) TypeId);
index_type!(pub(crate) ObjectId);
index_type!(
    /// A predicate or a function, as the context says.
    pub(crate) SymbolId
);

impl TypeId {
    pub(crate) const OBJECT: Self = Self::new(0);
}

pub(crate) const TOTAL_COST: &str = "total-cost";

/// A domain and its problem, checked and ready to ground, validate against or print.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub(crate) sources: Vec<Source>,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) domain_name: Name,
    pub(crate) problem_name: Name,
    pub(crate) requirements: Vec<(Name, Span)>,
    pub(crate) types: SymbolMap<Name, Type>,
    pub(crate) objects: SymbolMap<Name, Object>,
    pub(crate) predicates: SymbolMap<Name, Signature>,
    pub(crate) functions: SymbolMap<Name, Signature>,
    pub(crate) actions: Vec<Action>,
    pub(crate) axioms: Vec<Axiom>,
    /// The facts that `:init` mentions. Those written with `not` are false.
    pub(crate) init: SymbolMap<GroundAtom, Stated<bool>>,
    pub(crate) values: SymbolMap<GroundAtom, Stated<f64>>,
    pub(crate) goal: Vec<Formula>,
    pub(crate) constraints: Vec<Constraint>,
    /// Those of the goal and of `:constraints`.
    pub(crate) preferences: Vec<Preference>,
    pub(crate) metric: Option<Metric>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stated<T> {
    pub(crate) value: T,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Type {
    /// `object` is the parent of all and is not listed.
    pub(crate) parents: Vec<TypeId>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Object {
    pub(crate) ty: TypeId,
    /// Whether the domain declares or mentions it.
    pub(crate) is_constant: bool,
    /// Whether the world lacks it. A query may name it, but no variable takes it and no fact has it.
    pub(crate) is_absent: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Signature {
    pub(crate) parameters: Vec<Variable>,
    /// Whether this predicate stands for an object fluent, whose value is its last argument.
    pub(crate) is_function: bool,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub(crate) name: Name,
    pub(crate) ty: TypeId,
    pub(crate) span: Span,
}

/// Renaming a variable changes nothing.
impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Variable(usize),
    Object(ObjectId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Atom {
    pub(crate) symbol: SymbolId,
    pub(crate) terms: Vec<Term>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroundAtom {
    pub(crate) symbol: SymbolId,
    pub(crate) objects: Vec<ObjectId>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expression {
    Number(f64),
    Fluent(Atom),
    Binary(Arithmetic, Box<[Expression; 2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    Atom(Atom),
    Equal([Term; 2], Span),
    Compare(Comparator, Box<[Expression; 2]>, Span),
    Not(Box<Formula>),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Imply(Box<[Formula; 2]>),
    Exists(Vec<Variable>, Box<Formula>),
    Forall(Vec<Variable>, Box<Formula>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Effect {
    Add(Atom),
    Delete(Atom),
    Update(Change, Atom, Expression),
    When(Formula, Vec<Effect>),
    Forall(Vec<Variable>, Vec<Effect>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Action {
    pub(crate) name: Name,
    /// With those of `:vars` at the end.
    pub(crate) parameters: Vec<Variable>,
    /// How many of them a plan shows.
    pub(crate) shown: usize,
    /// A conjunction.
    pub(crate) precondition: Vec<Formula>,
    pub(crate) wishes: Vec<Wish>,
    pub(crate) effects: Vec<Effect>,
    pub(crate) span: Span,
}

/// One rule of a derived predicate.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axiom {
    pub(crate) predicate: SymbolId,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) body: Formula,
    pub(crate) span: Span,
}

/// How a constraint's formulas must hold over the states of a plan (PDDL 3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Modality {
    AtEnd,
    Always,
    Sometime,
    AtMostOnce,
    SometimeAfter,
    SometimeBefore,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constraint {
    /// It must hold for all their values. In a preference, they follow the preference's own.
    pub(crate) variables: Vec<Variable>,
    pub(crate) modality: Modality,
    /// As many as the modality takes.
    pub(crate) formulas: Vec<Formula>,
    pub(crate) span: Span,
}

/// Violated once for each binding of its variables under which one of its constraints fails.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Preference {
    /// Empty if it has none.
    pub(crate) name: Name,
    pub(crate) variables: Vec<Variable>,
    pub(crate) constraints: Vec<Constraint>,
}

/// A preference in a precondition. Each step violates it once for each binding under which it does not hold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Wish {
    pub(crate) name: Name,
    pub(crate) variables: Vec<Variable>,
    pub(crate) formula: Formula,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Metric {
    pub(crate) is_maximised: bool,
    pub(crate) measure: Measure,
    pub(crate) span: Span,
}

/// A number that a whole plan has.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Measure {
    Number(f64),
    /// Its value in the final state.
    Fluent(GroundAtom),
    Steps,
    Violations(Name),
    Binary(Arithmetic, Box<[Measure; 2]>),
}

/// A formula with free variables, to be grounded with a task. See [`Model::read_query`].
#[derive(Clone, Debug)]
pub struct Query {
    pub(crate) variables: Vec<Variable>,
    pub(crate) condition: Formula,
    pub(crate) value: Expression,
    pub(crate) span: Span,
}

impl Modality {
    pub(crate) const ALL: [Self; 6] = [
        Self::AtEnd,
        Self::Always,
        Self::Sometime,
        Self::AtMostOnce,
        Self::SometimeAfter,
        Self::SometimeBefore,
    ];

    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::AtEnd => "at end",
            Self::Always => "always",
            Self::Sometime => "sometime",
            Self::AtMostOnce => "at-most-once",
            Self::SometimeAfter => "sometime-after",
            Self::SometimeBefore => "sometime-before",
        }
    }
}

impl Measure {
    pub(crate) fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Binary(_, sides) => sides.iter().for_each(|side| side.for_each_leaf(visit)),
            leaf => visit(leaf),
        }
    }
}

impl Query {
    pub(crate) fn of_value(value: Expression, span: Span) -> Self {
        Self { variables: Vec::new(), condition: Formula::And(Vec::new()), value, span }
    }
}

impl Term {
    pub(crate) fn resolve(self, binding: &[ObjectId]) -> ObjectId {
        match self {
            Self::Variable(slot) => binding[slot],
            Self::Object(object) => object,
        }
    }
}

impl Atom {
    pub(crate) fn bind(&self, binding: &[ObjectId]) -> GroundAtom {
        let objects = self.terms.iter().map(|term| term.resolve(binding)).collect();
        GroundAtom { symbol: self.symbol, objects }
    }
}

impl Formula {
    /// Flattens nested conjunctions.
    pub(crate) fn into_conjuncts(self) -> Vec<Formula> {
        match self {
            Self::And(parts) => parts.into_iter().flat_map(Self::into_conjuncts).collect(),
            other => vec![other],
        }
    }

    /// Visits this formula and all within it. The flag is false under an odd number of negations.
    pub(crate) fn walk<'a>(&'a self, positive: bool, visit: &mut impl FnMut(&'a Formula, bool)) {
        visit(self, positive);
        match self {
            Self::Atom(_) | Self::Equal(..) | Self::Compare(..) => {}
            Self::Not(inner) => inner.walk(!positive, visit),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.walk(positive, visit));
            }
            Self::Imply(sides) => {
                sides[0].walk(!positive, visit);
                sides[1].walk(positive, visit);
            }
            Self::Exists(_, body) | Self::Forall(_, body) => body.walk(positive, visit),
        }
    }
}

impl Expression {
    pub(crate) fn for_each_fluent<'a>(&'a self, visit: &mut impl FnMut(&'a Atom)) {
        match self {
            Self::Number(_) => {}
            Self::Fluent(atom) => visit(atom),
            Self::Binary(_, sides) => sides.iter().for_each(|side| side.for_each_fluent(visit)),
        }
    }
}

impl Effect {
    /// Visits this effect and all within it.
    pub(crate) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Effect)) {
        visit(self);
        if let Self::When(_, inner) | Self::Forall(_, inner) = self {
            inner.iter().for_each(|effect| effect.walk(visit));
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

    pub(crate) fn preference_names(&self) -> impl Iterator<Item = &str> {
        let wishes = self.actions.iter().flat_map(|action| &action.wishes).map(|wish| &*wish.name);
        self.preferences.iter().map(|preference| &*preference.name).chain(wishes)
    }

    /// The formulas of its constraints and preferences.
    pub(crate) fn watched_formulas(&self) -> impl Iterator<Item = &Formula> {
        let preferred = self.preferences.iter().flat_map(|preference| &preference.constraints);
        let wishes =
            self.actions.iter().flat_map(|action| &action.wishes).map(|wish| &wish.formula);
        self.constraints
            .iter()
            .chain(preferred)
            .flat_map(|constraint| &constraint.formulas)
            .chain(wishes)
    }

    pub(crate) fn locate(&self, span: Span) -> Location {
        self.sources[span.file as usize].locate(span.range())
    }

    pub(crate) fn type_name(&self, ty: TypeId) -> &Name {
        name_at(&self.types, ty.index())
    }

    pub(crate) fn object_name(&self, object: ObjectId) -> &Name {
        name_at(&self.objects, object.index())
    }

    pub(crate) fn predicate_name(&self, predicate: SymbolId) -> &Name {
        name_at(&self.predicates, predicate.index())
    }

    pub(crate) fn function_name(&self, function: SymbolId) -> &Name {
        name_at(&self.functions, function.index())
    }

    pub(crate) fn initial_facts(&self) -> impl Iterator<Item = &GroundAtom> {
        self.init.iter().filter(|(_, stated)| stated.value).map(|(atom, _)| atom)
    }

    /// The types above `ty`, except `object`. It holds `ty` itself only in a cycle.
    pub(crate) fn ancestors(&self, ty: TypeId) -> SymbolSet<TypeId> {
        let mut found: SymbolSet<_> = self.types[ty.index()].parents.iter().copied().collect();
        let mut next = 0;
        while let Some(&ancestor) = found.get_index(next) {
            found.extend(&self.types[ancestor.index()].parents);
            next += 1;
        }
        found
    }

    pub(crate) fn is_subtype(&self, ty: TypeId, of: TypeId) -> bool {
        ty == of || of == TypeId::OBJECT || self.ancestors(ty).contains(&of)
    }

    /// The objects of each type, in the order of their declaration.
    pub(crate) fn objects_by_type(&self) -> Vec<Vec<ObjectId>> {
        let mut members = vec![Vec::new(); self.types.len()];
        let mut above = vec![None; self.types.len()];
        for (index, object) in self.objects.values().enumerate().filter(|(_, one)| !one.is_absent) {
            let types = above[object.ty.index()].get_or_insert_with(|| {
                let mut types = self.ancestors(object.ty);
                types.extend([object.ty, TypeId::OBJECT]);
                types
            });
            types.iter().for_each(|ty| members[ty.index()].push(ObjectId::new(index)));
        }
        members
    }

    pub(crate) fn for_each_effect<'a>(&'a self, mut visit: impl FnMut(&'a Effect)) {
        let effects = self.actions.iter().flat_map(|action| &action.effects);
        effects.for_each(|effect| effect.walk(&mut visit));
    }

    /// Visits every formula of the actions, the axioms, the goal and the constraints, with its polarity.
    pub(crate) fn for_each_formula<'a>(&'a self, mut visit: impl FnMut(&'a Formula, bool)) {
        let preconditions = self.actions.iter().flat_map(|action| &action.precondition);
        let bodies = self.axioms.iter().map(|axiom| &axiom.body);
        for formula in preconditions.chain(bodies).chain(&self.goal).chain(self.watched_formulas())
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
    pub(crate) fn derived_predicates(&self) -> BitVec {
        let mut derived = BitVec::repeat(false, self.predicates.len());
        self.axioms.iter().for_each(|axiom| derived.set(axiom.predicate.index(), true));
        derived
    }

    pub(crate) fn added_predicates(&self) -> std::collections::HashSet<SymbolId> {
        let mut added = std::collections::HashSet::new();
        self.for_each_effect(|effect| {
            if let Effect::Add(atom) = effect {
                added.insert(atom.symbol);
            }
        });
        added
    }

    /// For each predicate, whether an effect or a rule can change it.
    pub(crate) fn changing_predicates(&self) -> BitVec {
        let mut changing = self.derived_predicates();
        self.for_each_effect(|effect| {
            if let Effect::Add(atom) | Effect::Delete(atom) = effect {
                changing.set(atom.symbol.index(), true);
            }
        });
        changing
    }
}
