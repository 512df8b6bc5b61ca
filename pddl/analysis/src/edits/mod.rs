//! Small edits to actions: which there are, how likely each is, and how they are written.

mod edit;
mod evidence;
mod patch;
mod patterns;
mod report;
mod vocabulary;

pub use edit::{ActionEdit, Clause, EditKind};
pub(crate) use evidence::plan_signs;
pub use patch::{Splice, patched, splices};
pub(crate) use patterns::Patterns;
pub use report::{DomainEdit, Part};
pub use vocabulary::Vocabulary;
