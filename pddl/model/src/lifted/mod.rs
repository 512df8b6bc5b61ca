//! A domain and its problem before grounding, to read, to build and to change.
//!
//! Every name is resolved to an id, which is a position in one of the [`Model`]'s tables. A variable
//! is its position in the scope, counted from the action's first parameter; a quantifier's variables
//! follow those around it. `(either a b)` is a type of its own, a parent of `a` and `b`, so
//! everything has exactly one type.

mod action;
mod build;
mod chance;
mod check;
mod constraint;
mod formula;
mod ids;
mod metric;
mod model;
pub(crate) mod number;
mod strata;
mod uses;

pub use crate::input::sexpr::Span;
pub use action::{Action, ActionPreference, Axiom, Branch, Effect, GroundAction};
pub use constraint::{Constraint, Measure, Metric, Modality, Preference};
pub use formula::{
    Atom, Attitude, AttitudeKind, Expression, Formula, GroundAtom, Query, Term, Variable,
};
pub use ids::{ActionId, Name, ObjectId, SymbolId, TypeId};
pub use metric::{Costs, TOTAL_COST};
pub use model::{Model, Object, Signature, Stated, Type};
pub use number::{Arithmetic, Change, Comparator, sum};
pub use uses::Uses;
