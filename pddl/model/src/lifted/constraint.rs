//! What PDDL 3 asks of a whole plan (Gerevini and Long 2005), and the metric that ranks plans.

use super::formula::{Formula, GroundAtom, Variable};
use super::ids::Name;
use super::number::Arithmetic;
use crate::input::sexpr::Span;

/// How a constraint's formulas must hold over the states of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modality {
    /// In the last state.
    AtEnd,
    /// In every state.
    Always,
    /// In some state.
    Sometime,
    /// In at most one unbroken run of states.
    AtMostOnce,
    /// Whenever the first holds, the second does then or later.
    SometimeAfter,
    /// Whenever the first holds, the second did earlier.
    SometimeBefore,
}

/// A condition on the states of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// It must hold for all their values. In a preference, they follow the preference's own.
    pub variables: Vec<Variable>,
    /// How its formulas must hold.
    pub modality: Modality,
    /// As many as the modality takes.
    pub formulas: Vec<Formula>,
    /// Where it is written.
    pub span: Span,
}

/// Violated once for each binding of its variables under which one of its constraints fails.
#[derive(Clone, Debug, PartialEq)]
pub struct Preference {
    /// Empty if it has none.
    pub name: Name,
    /// Those of a `forall` around it.
    pub variables: Vec<Variable>,
    /// What should hold.
    pub constraints: Vec<Constraint>,
}

/// What makes one plan better than another.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// Whether more is better.
    pub is_maximised: bool,
    /// What is measured.
    pub measure: Measure,
    /// Where it is written.
    pub span: Span,
}

/// A number that a whole plan has.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// A constant.
    Number(f64),
    /// Its value in the final state.
    Fluent(GroundAtom),
    /// `(total-time)`: the number of steps.
    Steps,
    /// How often the preferences of this name are violated.
    Violations(Name),
    /// An operation, with its left and right operands.
    Binary(Arithmetic, Box<[Measure; 2]>),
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

    /// As PDDL writes it.
    pub fn keyword(self) -> &'static str {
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
    /// Visits all its parts but the operations.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::Binary(_, sides) => {
                for side in sides.iter() {
                    side.for_each_leaf(visit);
                }
            }
            leaf => visit(leaf),
        }
    }
}
