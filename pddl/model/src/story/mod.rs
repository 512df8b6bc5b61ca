//! Stories in the lifted model.

mod attitudes;
mod expressions;

pub(crate) use attitudes::EXPRESSION;
