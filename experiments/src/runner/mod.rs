//! One runner for every kind of manifest: expand it into units, do those that are missing, collect.

mod collect;
mod inputs;
mod lock;
mod ownership;
mod prepared;
mod queue;
mod record;
mod results;
mod run;
mod slurm;
mod store;

pub use collect::Findings;
pub use prepared::Prepared;
pub use run::{Run, Status};
pub use slurm::Submission;
