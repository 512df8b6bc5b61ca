//! From a model's ids to names.

use super::syntax::{Action, Atom, Declaration, Effect, Expression, Formula, Rule, Typed};
use crate::hash::SymbolMap;
use crate::model::{self, Model, Name, ObjectId, Signature, Term, TypeId, Variable};

/// Names the formulas and effects within a scope.
pub(crate) struct Lifter<'m> {
    model: &'m Model,
    /// The text for each variable in scope.
    scope: Vec<Name>,
}

impl<'m> Lifter<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self::bound(model, &[])
    }

    /// One that puts objects in place of the outermost variables.
    pub(crate) fn bound(model: &'m Model, binding: &[ObjectId]) -> Self {
        Self { model, scope: binding.iter().map(|&id| model.object_name(id).clone()).collect() }
    }

    /// Brings variables into scope. Merging can make one shadow another, so names are made unique.
    pub(crate) fn declare(&mut self, variables: &[Variable]) -> Vec<Typed> {
        let declare = |variable: &Variable| {
            let mut name = variable.name.clone();
            while self.scope.contains(&name) {
                name = format!("{name}-{}", self.scope.len()).into();
            }
            self.scope.push(name.clone());
            Typed::new(&name, self.model.type_name(variable.ty))
        };
        variables.iter().map(declare).collect()
    }

    fn head(&mut self, name: &str, parameters: &[Variable]) -> Declaration {
        Declaration { name: name.into(), parameters: self.declare(parameters) }
    }

    pub(crate) fn within<T>(
        &mut self,
        variables: &[Variable],
        body: impl FnOnce(&mut Self) -> T,
    ) -> (Vec<Typed>, T) {
        let outer = self.scope.len();
        let declared = self.declare(variables);
        let body = body(self);
        self.scope.truncate(outer);
        (declared, body)
    }

    fn term(&self, term: Term) -> &str {
        match term {
            Term::Variable(slot) => &self.scope[slot],
            Term::Object(object) => self.model.object_name(object),
        }
    }

    pub(crate) fn atom(&self, atom: &model::Atom) -> Atom {
        Atom::new(
            self.model.predicate_name(atom.symbol),
            atom.terms.iter().map(|&term| self.term(term)),
        )
    }

    fn fluent(&self, atom: &model::Atom) -> Atom {
        Atom::new(
            self.model.function_name(atom.symbol),
            atom.terms.iter().map(|&term| self.term(term)),
        )
    }

    fn sides(&self, sides: &[model::Expression; 2]) -> Box<[Expression; 2]> {
        Box::new(sides.each_ref().map(|side| self.expression(side)))
    }

    pub(crate) fn expression(&self, expression: &model::Expression) -> Expression {
        match expression {
            model::Expression::Number(value) => Expression::Number(*value),
            model::Expression::Fluent(atom) => Expression::Fluent(self.fluent(atom)),
            model::Expression::Binary(arithmetic, sides) => {
                Expression::Binary(*arithmetic, self.sides(sides))
            }
        }
    }

    fn formulas(&mut self, parts: &[model::Formula]) -> Vec<Formula> {
        parts.iter().map(|part| self.formula(part)).collect()
    }

    pub(crate) fn formula(&mut self, formula: &model::Formula) -> Formula {
        match formula {
            model::Formula::Atom(atom) => Formula::Atom(self.atom(atom)),
            model::Formula::Equal(terms, _) => {
                Formula::Equal(terms.map(|term| self.term(term).into()))
            }
            model::Formula::Compare(comparator, sides, _) => {
                Formula::Compare(*comparator, self.sides(sides))
            }
            model::Formula::Not(inner) => Formula::Not(Box::new(self.formula(inner))),
            model::Formula::And(parts) => Formula::And(self.formulas(parts)),
            model::Formula::Or(parts) => Formula::Or(self.formulas(parts)),
            model::Formula::Imply(sides) => {
                Formula::Imply(Box::new(sides.each_ref().map(|side| self.formula(side))))
            }
            model::Formula::Exists(bound, body) => {
                let (bound, body) = self.within(bound, |lifter| lifter.formula(body));
                Formula::Exists(bound, Box::new(body))
            }
            model::Formula::Forall(bound, body) => {
                let (bound, body) = self.within(bound, |lifter| lifter.formula(body));
                Formula::Forall(bound, Box::new(body))
            }
        }
    }

    fn effects(&mut self, effects: &[model::Effect]) -> Vec<Effect> {
        effects.iter().map(|effect| self.effect(effect)).collect()
    }

    pub(crate) fn effect(&mut self, effect: &model::Effect) -> Effect {
        match effect {
            model::Effect::Add(atom) => Effect::Add(self.atom(atom)),
            model::Effect::Delete(atom) => Effect::Delete(self.atom(atom)),
            model::Effect::Update(change, fluent, value) => {
                Effect::Update(*change, self.fluent(fluent), self.expression(value))
            }
            model::Effect::When(condition, inner) => {
                Effect::When(self.formula(condition), self.effects(inner))
            }
            model::Effect::Forall(bound, inner) => {
                let (bound, inner) = self.within(bound, |lifter| lifter.effects(inner));
                Effect::Forall(bound, inner)
            }
        }
    }
}

impl Model {
    /// Each type but `object`, once with each of its parents.
    pub fn types(&self) -> Vec<Typed> {
        let mut types = Vec::new();
        for (name, ty) in self.types.iter().skip(1) {
            let parents = if ty.parents.is_empty() { &[TypeId::OBJECT] } else { &ty.parents[..] };
            let first = types.len();
            types.extend(parents.iter().map(|&parent| Typed::new(name, self.type_name(parent))));
            types[first..].sort_by(|a, b| a.ty.cmp(&b.ty));
        }
        types
    }

    /// The constants and the objects.
    pub fn objects(&self) -> Vec<Typed> {
        let present = self.objects.iter().filter(|(_, object)| !object.is_absent);
        present.map(|(name, object)| Typed::new(name, self.type_name(object.ty))).collect()
    }

    fn declarations(&self, table: &SymbolMap<Name, Signature>) -> Vec<Declaration> {
        table
            .iter()
            .map(|(name, signature)| Lifter::new(self).head(name, &signature.parameters))
            .collect()
    }

    /// The predicates, derived ones included.
    pub fn predicates(&self) -> Vec<Declaration> {
        self.declarations(&self.predicates)
    }

    /// The numeric functions.
    pub fn functions(&self) -> Vec<Declaration> {
        self.declarations(&self.functions)
    }

    /// The actions, as declared.
    pub fn actions(&self) -> Vec<Action> {
        let lift = |action: &model::Action| {
            let mut lifter = Lifter::new(self);
            let (shown, hidden) = action.parameters.split_at(action.shown);
            Action {
                head: lifter.head(&action.name, shown),
                variables: lifter.declare(hidden),
                precondition: lifter.formulas(&action.precondition),
                effects: lifter.effects(&action.effects),
            }
        };
        self.actions.iter().map(lift).collect()
    }

    /// The rules of the derived predicates.
    pub fn rules(&self) -> Vec<Rule> {
        let lift = |axiom: &model::Axiom| {
            let mut lifter = Lifter::new(self);
            let head = lifter.head(self.predicate_name(axiom.predicate), &axiom.parameters);
            Rule::new(head, lifter.formula(&axiom.body))
        };
        self.axioms.iter().map(lift).collect()
    }

    /// The conditions that must all hold at the end.
    pub fn goal(&self) -> Vec<Formula> {
        Lifter::new(self).formulas(&self.goal)
    }

    fn named_atom(&self, name: &str, objects: &[ObjectId]) -> Atom {
        Atom::new(name, objects.iter().map(|&object| &**self.object_name(object)))
    }

    /// The facts that hold at the start.
    pub fn initial_atoms(&self) -> Vec<Atom> {
        self.initial_facts()
            .map(|fact| self.named_atom(self.predicate_name(fact.symbol), &fact.objects))
            .collect()
    }

    /// The fluents that have a value at the start.
    pub fn initial_values(&self) -> Vec<(Atom, f64)> {
        let named = |fluent: &model::GroundAtom| {
            self.named_atom(self.function_name(fluent.symbol), &fluent.objects)
        };
        self.values.iter().map(|(fluent, stated)| (named(fluent), stated.value)).collect()
    }
}
