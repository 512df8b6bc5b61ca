//! The statistics of the Action Agreement Ratio.

mod analysis;
mod counts;
mod paired;
mod permutation;
mod proportions;

pub use analysis::AarAnalysis;
pub use counts::AarCounts;
pub(crate) use counts::{CUMULATIVE, Group, WorldCounts, mean_self_agreement};
pub(crate) use paired::{PairedTest, Sensitivity, fewest_pairs};
pub use permutation::PermutationTest;
pub use proportions::ProportionTest;
pub(crate) use questlab_workbench::interval::Interval;
use questlab_workbench::interval::portable;
