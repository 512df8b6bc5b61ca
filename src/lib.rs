//! Planning and search research around PDDL.
//!
//! Start at [`pddl::Model`] to read a domain, at [`search::planner::Strategy`] to plan, and at
//! [`personas::World`] to have personas play. With `default-features = false` the crate leaves out
//! all that only the program needs.

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod commands;
mod facade;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "cli")]
mod studio;

#[cfg(doctest)]
#[doc = include_str!("../docs/own-game.md")]
#[doc = include_str!("../docs/research.md")]
struct Manual;

pub use facade::{domains, experiments, pddl, personas, search, workbench};
#[cfg(feature = "cli")]
pub use program::main_with;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use {cli::Host, program::main_hosted};
