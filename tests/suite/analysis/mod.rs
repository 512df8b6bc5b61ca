//! Lints, explanations and repairs.

pub(crate) mod causes;
pub(crate) mod slips;
pub(crate) mod workbench;
