//! Actions and the rules of derived predicates.

use super::formula::{Atom, Expression, Formula, Term, Variable, shifting_from};
use super::ids::{ActionId, Name, ObjectId, SymbolId};
use super::number::Change;
use crate::input::sexpr::Span;

/// What an action does. Every part reads the state before the step, and an add beats a delete.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Makes a fact true.
    Add(Atom),
    /// Makes a fact false.
    Delete(Atom),
    /// Changes a fluent by, or to, a value.
    Update(Change, Atom, Expression),
    /// Happens if the condition holds.
    When(Formula, Vec<Effect>),
    /// Happens for all values of the variables.
    Forall(Vec<Variable>, Vec<Effect>),
    /// Exactly one of the branches happens: `oneof` or `probabilistic`. Each such effect, under each
    /// binding of a `forall` around it, is decided on its own.
    Chance(Vec<Branch>),
}

/// One way in which an effect of chance can turn out.
#[derive(Clone, Debug, PartialEq)]
pub struct Branch {
    /// Above 0, and with the other branches 1 in all. `oneof` gives none.
    pub probability: Option<f64>,
    /// What then happens.
    pub effects: Vec<Effect>,
}

/// An action schema.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    /// Its name.
    pub name: Name,
    /// With those of `:vars` at the end.
    pub parameters: Vec<Variable>,
    /// How many of them a plan shows.
    pub shown: usize,
    /// The conditions that must all hold.
    pub precondition: Vec<Formula>,
    /// The preferences among them.
    pub preferences: Vec<ActionPreference>,
    /// What it does.
    pub effects: Vec<Effect>,
    /// In a story, the characters who must consent to it.
    pub agents: Vec<Term>,
    /// Where its name is written.
    pub span: Span,
}

/// An action with an object for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroundAction {
    /// The action.
    pub action: ActionId,
    /// The values of its parameters. Those of `:vars` may be left off.
    pub arguments: Vec<ObjectId>,
}

/// A preference in a precondition. A step violates it once for each binding under which it fails.
#[derive(Clone, Debug, PartialEq)]
pub struct ActionPreference {
    /// Empty if it has none.
    pub name: Name,
    /// Those of a `forall` around it.
    pub variables: Vec<Variable>,
    /// What should hold.
    pub formula: Formula,
}

/// One rule of a derived predicate.
#[derive(Clone, Debug, PartialEq)]
pub struct Axiom {
    /// What it derives.
    pub predicate: SymbolId,
    /// One for each of the predicate's.
    pub parameters: Vec<Variable>,
    /// When the predicate holds of them.
    pub body: Formula,
    /// Where its head is written.
    pub span: Span,
}

impl Effect {
    /// Visits this effect and all within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Effect)) {
        visit(self);
        match self {
            Self::When(_, inner) | Self::Forall(_, inner) => {
                inner.iter().for_each(|effect| effect.walk(visit));
            }
            Self::Chance(branches) => {
                let inner = branches.iter().flat_map(|branch| &branch.effects);
                inner.for_each(|effect| effect.walk(visit));
            }
            Self::Add(_) | Self::Delete(_) | Self::Update(..) => {}
        }
    }

    fn for_each_term_mut(&mut self, visit: &mut impl FnMut(&mut Term)) {
        match self {
            Self::Add(atom) | Self::Delete(atom) => atom.terms.iter_mut().for_each(&mut *visit),
            Self::Update(_, fluent, operand) => {
                fluent.terms.iter_mut().for_each(&mut *visit);
                operand.for_each_term_mut(visit);
            }
            Self::When(condition, _) => condition.for_each_term_mut(visit),
            Self::Forall(..) => {}
            Self::Chance(branches) => {
                for effect in branches.iter_mut().flat_map(|branch| &mut branch.effects) {
                    effect.for_each_term_mut(visit);
                }
            }
        }
        if let Self::When(_, inner) | Self::Forall(_, inner) = self {
            for effect in inner {
                effect.for_each_term_mut(visit);
            }
        }
    }
}

impl Action {
    /// An action that always applies and does nothing, so far.
    pub fn new(name: &str, parameters: Vec<Variable>) -> Self {
        Self {
            name: name.into(),
            shown: parameters.len(),
            parameters,
            precondition: Vec::new(),
            preferences: Vec::new(),
            effects: Vec::new(),
            agents: Vec::new(),
            span: Span::default(),
        }
    }

    /// Lets `visit` change each term.
    pub fn for_each_term_mut(&mut self, visit: &mut impl FnMut(&mut Term)) {
        let preferred = self
            .preferences
            .iter_mut()
            .map(|preference| &mut preference.formula);
        for formula in self.precondition.iter_mut().chain(preferred) {
            formula.for_each_term_mut(visit);
        }
        for effect in &mut self.effects {
            effect.for_each_term_mut(visit);
        }
        self.agents.iter_mut().for_each(visit);
    }

    /// Adds a last parameter that plans show. The variables of quantifiers move up to make room.
    pub fn add_parameter(&mut self, parameter: Variable) -> Term {
        let slot = self.shown;
        self.for_each_term_mut(&mut shifting_from(slot));
        self.parameters.insert(slot, parameter);
        self.shown += 1;
        Term::Variable(slot)
    }
}
