//! Prints a model as standard PDDL or HDDL that other planners read.
//!
//! The requirements are those in use, objects that the domain mentions are constants, and
//! `either` is a named type.

mod ascii;
mod hddl;
mod layout;
mod pddl;
mod printer;

pub(crate) use layout::HOLE;
pub use layout::list;
pub use printer::Printer;
