//! The player model on users' own data: questionnaires, logs and labels.

mod answers;
mod closed_loop;
mod dataset;
mod diversity;
mod manifest;
mod prediction;
mod profiles;
mod traits;
mod validation;

pub use answers::{Ratings, read_answers, read_ratings};
use dataset::MAX_SIMULATED_SECONDS;
pub use dataset::{Dataset, Labels, Log, simulate, simulated_tables};
pub use diversity::{DiversityReport, Spread};
pub(crate) use manifest::KIND;
pub use prediction::{Predicted, PredictionReport};
pub use profiles::{ComparisonReport, OrdersReport, PlayerTraits, TraitsReport};
pub use validation::{Accuracy, Validation};
