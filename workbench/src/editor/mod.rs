//! What an editor does with PDDL, HDDL and fragments, whatever protocol it speaks.

mod document;
mod project;
mod workspace;

pub use document::{Document, Edit, Place, Position};
pub use project::Project;
pub use workspace::Workspace;
