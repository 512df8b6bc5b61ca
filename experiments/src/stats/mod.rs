//! The statistics of the Action Agreement Ratio.

mod analysis;
mod counts;
mod interval;
mod permutation;
mod proportions;

pub use analysis::AarAnalysis;
pub(crate) use analysis::CUMULATIVE;
pub use counts::AarCounts;
pub(crate) use counts::{Group, WorldCounts, mean_self_agreement};
pub(crate) use interval::Interval;
pub use permutation::PermutationTest;
pub use proportions::ProportionTest;

/// Rounds to 10 significant digits. Distributions go through the system's `exp` and `ln`, whose
/// last bits differ between machines, and a summary must not.
fn portable(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}
