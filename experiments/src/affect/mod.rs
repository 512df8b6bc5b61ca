//! The experiment on frustration in generated levels.

mod kind;
mod manifest;
mod report;

pub(crate) use kind::KIND;
