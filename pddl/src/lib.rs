//! PDDL text to a checked [`Model`] to a ground [`Task`] with bitset states.
//!
//! The validator works on the model and shares no logic with the grounder, so each checks the
//! other.
//!
//! ```
//! use questlab_pddl::{GroundOptions, Model, ReadOptions, Source, Task};
//!
//! let domain = Source::new(
//!     "domain.pddl",
//!     "(define (domain lamp) (:predicates (lit))
//!        (:action light :precondition (not (lit)) :effect (lit)))",
//! );
//! let problem =
//!     Source::new("problem.pddl", "(define (problem dark) (:domain lamp) (:goal (lit)))");
//! let model = Model::read(&domain, &problem, &ReadOptions::default())?;
//! let task = Task::ground(&model, &[], &GroundOptions::default())?;
//!
//! let mut state = task.initial_state();
//! let mut applicable = Vec::new();
//! task.applicable(state.view(), &mut applicable);
//! assert_eq!(task.operator_name(applicable[0]), "(light)");
//! task.apply(&mut state, applicable[0]);
//! assert!(task.goal().holds(state.view()));
//! # Ok::<(), questlab_pddl::Error>(())
//! ```

#[doc(hidden)]
#[allow(missing_docs)]
pub mod bits;
mod cancellation;
mod diagnose;
mod diagnostic;
#[doc(hidden)]
pub mod editing;
mod excerpt;
mod files;
pub mod finite;
mod ground;
pub mod hash;
pub mod hierarchy;
mod id;
pub mod lifted;
mod lint;
mod look_alike;
mod merge;
mod number;
mod plan;
mod print;
mod read;
mod restart;
mod settings;
mod sexpr;
mod source;
pub mod successors;
pub mod task;
mod validate;

pub use cancellation::Cancellation;
pub use diagnose::{Cause, Effort, Explanation, Repair, Trial};
pub use diagnostic::{Diagnostic, Error, ErrorKind, Fix, Location, Severity, did_you_mean};
pub use files::{Disk, Files};
pub use ground::{GroundOptions, Objective, Policy};
pub use lifted::{Model, Query};
pub use merge::Fragment;
pub use number::tidy;
pub use plan::{PlanText, Step};
pub use print::{Printer, list};
pub use read::{QueryText, ReadOptions};
pub use source::{Excerpt, Source};
pub use task::{FactId, OpId, State, StateRef, Task};
pub use validate::{Evaluation, Failure, Verdict};
