//! Libraries as tasks for other planners.

mod excerpt;
mod hddl;
mod pddl;
