//! The parts of a model.

use crate::number::{Arithmetic, Change, Comparator};

/// A variable or an object with its type, or a type with a parent.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Typed {
    /// The name.
    pub name: String,
    /// The type. The root is `object`, and `(either a b)` is the type `either--a--b`.
    pub ty: String,
}

/// A predicate, a function or an action, with its parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The name.
    pub name: String,
    /// The parameters.
    pub parameters: Vec<Typed>,
}

/// A predicate or a function, applied to objects and variables.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Atom {
    /// The predicate or function.
    pub name: String,
    /// The objects and variables.
    pub arguments: Vec<String>,
}

/// A numeric expression.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub enum Formula {
    /// A fact holds.
    Atom(Atom),
    /// Two objects or variables are the same.
    Equal([String; 2]),
    /// The left side is compared with the right.
    Compare(Comparator, Box<[Expression; 2]>),
    /// It does not hold.
    Not(Box<Formula>),
    /// All hold.
    And(Vec<Formula>),
    /// At least one holds.
    Or(Vec<Formula>),
    /// If the first holds, so does the second.
    Imply(Box<[Formula; 2]>),
    /// It holds for some values of the variables.
    Exists(Vec<Typed>, Box<Formula>),
    /// It holds for all values of the variables.
    Forall(Vec<Typed>, Box<Formula>),
}

/// What an action does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Effect {
    /// Makes a fact true.
    Add(Atom),
    /// Makes a fact false.
    Delete(Atom),
    /// Changes a fluent by, or to, a value.
    Update(Change, Atom, Expression),
    /// Happens if the condition holds before the step.
    When(Formula, Vec<Effect>),
    /// Happens for all values of the variables.
    Forall(Vec<Typed>, Vec<Effect>),
}

/// An action schema.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Action {
    /// Its name and parameters.
    pub head: Declaration,
    /// Further parameters, which a plan does not show: PDDL 1.2's `:vars`.
    pub variables: Vec<Typed>,
    /// The conditions that must all hold.
    pub precondition: Vec<Formula>,
    /// What it does.
    pub effects: Vec<Effect>,
}

/// One rule of a derived predicate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rule {
    /// The predicate and the rule's parameters.
    pub head: Declaration,
    /// When it holds.
    pub body: Formula,
}

impl Typed {
    /// A name with its type.
    pub fn new(name: &str, ty: &str) -> Self {
        Self { name: name.into(), ty: ty.into() }
    }
}

impl Declaration {
    /// Each parameter is a variable and its type.
    pub fn new<'p>(name: &str, parameters: impl IntoIterator<Item = (&'p str, &'p str)>) -> Self {
        let parameters = parameters.into_iter().map(|(name, ty)| Typed::new(name, ty)).collect();
        Self { name: name.into(), parameters }
    }
}

impl Atom {
    /// A name with its arguments.
    pub fn new<'a>(name: &str, arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self { name: name.into(), arguments: arguments.into_iter().map(String::from).collect() }
    }
}

impl Action {
    /// An action that always applies and does nothing, so far.
    pub fn new(head: Declaration) -> Self {
        Self { head, variables: Vec::new(), precondition: Vec::new(), effects: Vec::new() }
    }
}

impl Rule {
    /// The rule that `head` holds wherever `body` does.
    pub fn new(head: Declaration, body: Formula) -> Self {
        Self { head, body }
    }
}
