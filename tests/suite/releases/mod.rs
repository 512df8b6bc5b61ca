//! What users have written and stored, and the manual.

#[cfg(unix)]
pub(crate) mod manual;
pub(crate) mod released;
pub(crate) mod stored;
