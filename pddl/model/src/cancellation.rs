//! A flag through which one thread stops the work of another.

use crate::input::diagnostic::Diagnostic;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// The error with which cancelled work ends, if that has been asked.
    pub fn check(&self) -> Result<(), Diagnostic> {
        if self.is_cancelled() {
            Err(Diagnostic::gave_up("the work was cancelled"))
        } else {
            Ok(())
        }
    }

    /// Whether that has been asked.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}
