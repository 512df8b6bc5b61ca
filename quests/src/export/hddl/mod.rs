//! A library as one HDDL task, in as plain a part of the language as it can be.

mod amounts;
mod encoder;
mod independence;
mod names;
mod numbers;
mod prune;
mod rewrite;
