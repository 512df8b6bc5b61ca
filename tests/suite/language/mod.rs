//! Reading, printing, building and validating.

pub(crate) mod cases;
pub(crate) mod core_properties;
pub(crate) mod field_cases;
pub(crate) mod hostile;
pub(crate) mod lifted;
pub(crate) mod misreads;
pub(crate) mod object_fluents;
pub(crate) mod pasted;
pub(crate) mod plan_files;
pub(crate) mod reading;
pub(crate) mod rounding;
