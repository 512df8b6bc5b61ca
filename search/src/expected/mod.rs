//! Players who maximise their expected utility, in a task whose outcomes have probabilities.
//!
//! The [`Solver`] searches an AND/OR graph depth first, as Improved LAO* does (Hansen and Zilberstein 2001). Each
//! node has a bound from above and from below, and where they meet the policy is proved. [`ChanceUct`] samples.
//! [`forecast`] works out what either's policy is worth.

mod forecast;
mod graph;
mod layout;
mod options;
mod solver;
mod uct;

pub use forecast::{Decider, Dice, Forecast, Question, forecast, play};
pub use solver::{Bracket, Solver};
pub use uct::ChanceUct;
