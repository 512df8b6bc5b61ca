//! Studies, benchmarks and the runner.

pub(crate) mod aar;
pub(crate) mod benchmark;
pub(crate) mod folders;
pub(crate) mod merging;
pub(crate) mod reruns;
pub(crate) mod runner;
#[cfg(unix)]
pub(crate) mod slurm;
pub(crate) mod study;
