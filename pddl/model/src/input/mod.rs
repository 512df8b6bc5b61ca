//! Files as text, places in them, and what is said about those places. Nothing here knows PDDL's
//! meaning.

pub(crate) mod diagnostic;
pub(crate) mod files;
mod look_alike;
mod settings;
pub(crate) mod sexpr;
pub(crate) mod source;
