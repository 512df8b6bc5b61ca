//! The runner.
mod job;
pub(crate) use job::Job;
