//! What an editor does with PDDL, HDDL and fragments, whatever protocol it speaks.

mod complete;
mod declare;
mod document;
mod navigate;
mod project;
mod repair;
mod review;
mod settings;
pub mod syntax;
mod workspace;

pub use complete::Completion;
pub use document::{Document, Edit, Place, Position};
pub use navigate::Heading;
pub use project::Project;
pub use repair::QuickFix;
pub use review::{Finding, Gravity};
pub use workspace::Workspace;
