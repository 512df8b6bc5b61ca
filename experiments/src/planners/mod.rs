//! A benchmark: planners by tasks, under limits, with every plan validated.

mod benchmark;
mod cell;
mod kind;
mod report;
mod scores;
mod settings;
mod tasks;

use benchmark::Benchmark;
pub(crate) use kind::KIND;
