//! Conditions and numeric expressions.

use super::ids::{Name, ObjectId, SymbolId, TypeId};
use super::number::{Arithmetic, Comparator};
use crate::input::sexpr::Span;

/// A parameter, or a variable of a quantifier.
#[derive(Clone, Debug)]
pub struct Variable {
    /// With its `?`.
    pub name: Name,
    /// The type of its values.
    pub ty: TypeId,
    /// Where it is declared.
    pub span: Span,
}

/// Renaming a variable changes nothing.
impl PartialEq for Variable {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
    }
}

/// An argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// The variable at this position of the scope.
    Variable(usize),
    /// This object.
    Object(ObjectId),
}

/// A predicate or a function, applied to terms.
#[derive(Clone, Debug, PartialEq)]
pub struct Atom {
    /// The predicate or function.
    pub symbol: SymbolId,
    /// One for each of its parameters.
    pub terms: Vec<Term>,
    /// Where it is written.
    pub span: Span,
}

/// A fact or a fluent: a predicate or a function, applied to objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroundAtom {
    /// The predicate or function.
    pub symbol: SymbolId,
    /// One for each of its parameters.
    pub objects: Vec<ObjectId>,
}

/// A number that depends on the state.
#[derive(Clone, Debug, PartialEq)]
pub enum Expression {
    /// A constant.
    Number(f64),
    /// The value of a function.
    Fluent(Atom),
    /// An operation, with its left and right operands.
    Binary(Arithmetic, Box<[Expression; 2]>),
}

/// A condition.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    /// A fact holds.
    Atom(Atom),
    /// Two terms are the same object.
    Equal([Term; 2], Span),
    /// The left side is compared with the right. If one is undefined, it is neither true nor false.
    Compare(Comparator, Box<[Expression; 2]>, Span),
    /// It is false.
    Not(Box<Formula>),
    /// All hold.
    And(Vec<Formula>),
    /// At least one holds.
    Or(Vec<Formula>),
    /// If the first holds, so does the second.
    Imply(Box<[Formula; 2]>),
    /// It holds for some values of the variables.
    Exists(Vec<Variable>, Box<Formula>),
    /// It holds for all values of the variables.
    Forall(Vec<Variable>, Box<Formula>),
}

/// A formula with free variables, to be grounded with a task. A persona's rewards are queries.
#[derive(Clone, Debug)]
pub struct Query {
    /// It has an instance for each of their values.
    pub variables: Vec<Variable>,
    /// When an instance counts.
    pub condition: Formula,
    /// What it is worth.
    pub value: Expression,
    /// Where it is written.
    pub span: Span,
}

/// How a character stands to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttitudeKind {
    /// `(intends CHARACTER GOAL)`.
    Intends,
    /// `(delegated MASTER GOAL AGENT)`.
    Delegated,
}

/// What a predicate of characters and a goal means. The character who has the attitude is its first argument.
#[derive(Clone, Debug, PartialEq)]
pub struct Attitude {
    /// Which it is.
    pub kind: AttitudeKind,
    /// Over the predicate's parameters. `None` if the second of those is itself the goal, of the type `expression`.
    pub goal: Option<Formula>,
}

impl AttitudeKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Intends => "intends",
            Self::Delegated => "delegated",
        }
    }
}

impl Query {
    /// One without variables, which always counts.
    pub fn of_value(value: Expression, span: Span) -> Self {
        Self {
            variables: Vec::new(),
            condition: Formula::constant(true),
            value,
            span,
        }
    }
}

impl Variable {
    /// One that no file declares. The name starts with `?`.
    pub fn new(name: &str, ty: TypeId) -> Self {
        Self {
            name: name.into(),
            ty,
            span: Span::default(),
        }
    }
}

impl Term {
    /// Its object, where the variables in scope have these values.
    #[inline]
    pub fn resolve(self, binding: &[ObjectId]) -> ObjectId {
        match self {
            Self::Variable(slot) => binding[slot],
            Self::Object(object) => object,
        }
    }

    /// Its position in the scope, if it is a variable.
    #[inline]
    pub fn slot(self) -> Option<usize> {
        match self {
            Self::Variable(slot) => Some(slot),
            Self::Object(_) => None,
        }
    }
}

impl Atom {
    /// One that no file has.
    pub fn new(symbol: SymbolId, terms: impl IntoIterator<Item = Term>) -> Self {
        Self {
            symbol,
            terms: terms.into_iter().collect(),
            span: Span::default(),
        }
    }

    /// What it is where the variables in scope have these values.
    #[inline]
    pub fn bind(&self, binding: &[ObjectId]) -> GroundAtom {
        let objects = self
            .terms
            .iter()
            .map(|term| term.resolve(binding))
            .collect();
        GroundAtom {
            symbol: self.symbol,
            objects,
        }
    }
}

impl Expression {
    /// Its value, from those of its fluents. NaN stands for undefined.
    pub fn evaluate(&self, fluent: &impl Fn(&Atom) -> f64) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Fluent(atom) => fluent(atom),
            Self::Binary(arithmetic, sides) => {
                arithmetic.apply(sides[0].evaluate(fluent), sides[1].evaluate(fluent))
            }
        }
    }

    /// Visits the fluents that it reads, from left to right.
    pub fn for_each_fluent<'a>(&'a self, visit: &mut impl FnMut(&'a Atom)) {
        match self {
            Self::Number(_) => {}
            Self::Fluent(atom) => visit(atom),
            Self::Binary(_, sides) => {
                sides[0].for_each_fluent(visit);
                sides[1].for_each_fluent(visit);
            }
        }
    }

    pub(super) fn for_each_term_mut(&mut self, visit: &mut impl FnMut(&mut Term)) {
        match self {
            Self::Number(_) => {}
            Self::Fluent(atom) => atom.terms.iter_mut().for_each(visit),
            Self::Binary(_, sides) => {
                sides[0].for_each_term_mut(visit);
                sides[1].for_each_term_mut(visit);
            }
        }
    }
}

impl Formula {
    /// `(and)`, which always holds, or `(or)`, which never does.
    pub fn constant(holds: bool) -> Self {
        if holds {
            Self::And(Vec::new())
        } else {
            Self::Or(Vec::new())
        }
    }

    /// Its negation.
    #[must_use]
    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Flattens nested conjunctions.
    pub fn into_conjuncts(self) -> Vec<Formula> {
        match self {
            Self::And(parts) => parts.into_iter().flat_map(Self::into_conjuncts).collect(),
            other => vec![other],
        }
    }

    /// Visits this formula and all within it. The flag flips under each negation.
    pub fn walk<'a>(&'a self, positive: bool, visit: &mut impl FnMut(&'a Formula, bool)) {
        visit(self, positive);
        match self {
            Self::Atom(_) | Self::Equal(..) | Self::Compare(..) => {}
            Self::Not(inner) => inner.walk(!positive, visit),
            Self::And(parts) | Self::Or(parts) => {
                for part in parts {
                    part.walk(positive, visit);
                }
            }
            Self::Imply(sides) => {
                sides[0].walk(!positive, visit);
                sides[1].walk(positive, visit);
            }
            Self::Exists(_, body) | Self::Forall(_, body) => body.walk(positive, visit),
        }
    }

    /// Whether it compares numbers anywhere.
    pub fn has_comparison(&self) -> bool {
        let mut found = false;
        self.walk(true, &mut |part, _| {
            found |= matches!(part, Self::Compare(..))
        });
        found
    }

    /// Lets `visit` change each term, from left to right.
    pub fn for_each_term_mut(&mut self, visit: &mut impl FnMut(&mut Term)) {
        match self {
            Self::Atom(atom) => atom.terms.iter_mut().for_each(visit),
            Self::Equal(terms, _) => terms.iter_mut().for_each(visit),
            Self::Compare(_, sides, _) => {
                sides[0].for_each_term_mut(visit);
                sides[1].for_each_term_mut(visit);
            }
            Self::Not(inner) | Self::Exists(_, inner) | Self::Forall(_, inner) => {
                inner.for_each_term_mut(visit);
            }
            Self::And(parts) | Self::Or(parts) => {
                for part in parts {
                    part.for_each_term_mut(visit);
                }
            }
            Self::Imply(sides) => {
                sides[0].for_each_term_mut(visit);
                sides[1].for_each_term_mut(visit);
            }
        }
    }

    /// The objects and variables that it mentions, from left to right.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        self.clone()
            .for_each_term_mut(&mut |term| terms.push(*term));
        terms
    }

    /// The place of its first atom or comparison.
    pub fn span(&self) -> Option<Span> {
        let mut first = None;
        self.walk(true, &mut |formula, _| match formula {
            Self::Atom(Atom { span, .. }) | Self::Equal(_, span) | Self::Compare(_, _, span) => {
                first.get_or_insert(*span);
            }
            _ => {}
        });
        first
    }

    /// The same with these objects in place of the outermost variables.
    #[must_use]
    pub fn bound(&self, binding: &[ObjectId]) -> Self {
        let mut formula = self.clone();
        formula.for_each_term_mut(&mut |term| {
            if let Term::Variable(slot) = *term {
                *term = match binding.get(slot) {
                    Some(&object) => Term::Object(object),
                    None => Term::Variable(slot - binding.len()),
                };
            }
        });
        formula
    }

    /// Makes room for one more variable at this position of the scope.
    pub fn insert_slot(&mut self, position: usize) {
        self.for_each_term_mut(&mut shifting_from(position));
    }
}

/// Moves the variables from a position on up by one.
pub(super) fn shifting_from(position: usize) -> impl FnMut(&mut Term) {
    move |term| match term {
        Term::Variable(slot) if *slot >= position => *slot += 1,
        _ => {}
    }
}
