//! Quest libraries, the manager and the checker.

pub(crate) mod checks;
pub(crate) mod exports;
pub(crate) mod families;
pub(crate) mod games;
pub(crate) mod manager;
pub(crate) mod plans;
pub(crate) mod recursion;
