//! The language: PDDL and HDDL text to a checked, lifted [`Model`], and back. Also merging, lifted
//! successors, and the validator.

mod by_name;
mod cancellation;
mod collections;
pub mod hierarchy;
mod input;
pub mod lifted;
mod merge;
mod plan;
mod print;
mod read;
mod story;
pub mod successors;
mod validate;

/// The S-expressions and the words of the language, for editors.
pub mod syntax {
    pub use crate::input::sexpr::{Node, Shape, parse};
    pub use crate::read::words::{
        CALL_FIELDS, CONNECTIVES, FILE_KINDS, fields_of, is_numeric, is_operator, is_valid_name,
        requirements, sections_of,
    };
}

pub use cancellation::Cancellation;
pub use collections::{bits, hash};
pub use input::diagnostic::{
    Diagnostic, Error, ErrorKind, Fix, Location, Severity, counted, did_you_mean,
};
pub use input::files::{Disk, Files};
pub use input::source::{Excerpt, Mend, Source};
pub use lifted::number::tidy;
pub use lifted::{Model, Query};
pub use merge::Fragment;
pub use plan::{HierarchicalPlan, PlanText, PolicyRule, PolicyRules, Step, StoryText};
pub use print::{Printer, list};
pub use read::mend::mended;
pub use read::{QueryText, ReadOptions};
pub use validate::{
    Evaluation, Failure, MAX_EVENTS, Obstacle, PolicyVerdict, Reason, Situation, Verdict,
};
