//! A library as one totally ordered HDDL task, in as plain a part of the language as it can be.

mod amounts;
mod encoder;
mod names;
mod numbers;
mod prune;
mod rewrite;
