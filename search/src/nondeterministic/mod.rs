//! Policies for tasks with chance.
//!
//! [`solve`] finds a strong cyclic policy as PRP and PR2 do (Muise, McIlraith and Beck 2012 and 2024). It plans as
//! if it could pick the outcomes, keeps of each state only what the rest of the plan needs, and plans again
//! for each outcome that no such partial state covers. Dead ends are learned, and the steps into them forbidden.
//!
//! With probabilities, the other functions list the states and give exact values.

mod chain;
mod controller;
mod dead_ends;
mod partial;
mod policy;
mod solve;
mod values;
mod weak;

pub use chain::{Row, totals};
pub use partial::PartialState;
pub(crate) use partial::Regression;
pub use policy::{Rule, StrongCyclicPolicy};
pub use solve::{PolicyOutcome, solve};
pub use values::{Estimate, cheapest, expected_cost, goal_probability};
