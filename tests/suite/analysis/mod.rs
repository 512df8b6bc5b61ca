//! Lints, explanations, repairs, differences and the tests of domains.

pub(crate) mod broken_domains;
pub(crate) mod causes;
pub(crate) mod differences;
pub(crate) mod expectations;
pub(crate) mod explanations;
pub(crate) mod permissive;
pub(crate) mod repairs;
pub(crate) mod slips;
pub(crate) mod workbench;
