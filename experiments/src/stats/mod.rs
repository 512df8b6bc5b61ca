//! The statistics of the Action Agreement Ratio.

mod analysis;
mod counts;
mod permutation;
mod proportions;

pub use analysis::AarAnalysis;
pub use counts::AarCounts;
pub(crate) use counts::{CUMULATIVE, Group, WorldCounts, mean_self_agreement};
pub use permutation::PermutationTest;
pub use proportions::ProportionTest;
pub(crate) use questlab_workbench::interval::Interval;
use questlab_workbench::interval::portable;
