//! What other programs may count on. Each name is listed by hand, so that the crates behind it are
//! free to change.

pub mod domains;
pub mod experiments;
pub mod pddl;
pub mod personas;
pub mod search;
pub mod workbench;
