//! How a run tells its caller how far it has come.

use questlab_pddl::Diagnostic;

/// Hears how far a run has come. It is called from any thread.
pub trait Progress: Sync {
    /// A stage of so many units of work begins.
    fn start(&self, stage: &str, units: usize);
    /// One unit is done.
    fn advance(&self);
    /// An input has a slip that does not stop the run.
    fn warn(&self, _warning: &Diagnostic) {}
}

/// Hears nothing.
impl Progress for () {
    fn start(&self, _: &str, _: usize) {}
    fn advance(&self) {}
}
