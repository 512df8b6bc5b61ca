//! A model before grounding, as plain values.
//!
//! Everything goes by name, and a variable's name starts with `?`. As text each value is PDDL.

mod syntax;
mod text;
mod view;

pub use syntax::{Action, Atom, Declaration, Effect, Expression, Formula, Rule, Typed};
pub(crate) use view::Lifter;
