//! What is known of a policy.

use crate::input::diagnostic::Diagnostic;

/// Whether a policy solves the problem.
#[derive(Clone, Debug, PartialEq)]
pub enum PolicyVerdict {
    /// It is strong cyclic.
    Valid,
    /// It is not, and this names a state that shows it.
    Invalid(Diagnostic),
    /// It could be neither proved nor refuted, for this reason.
    Unknown(Diagnostic),
}
