//! Plans for hierarchical tasks, recursive and partially ordered ones included.
//!
//! A `chart` searches a total order without grounding, and is complete in any `order`. No one order
//! suits all domains, so charts take turns: two at first, and a third with a `guide` if they take
//! long. For a partial order they search one that `linearise` chooses, and `interleaving` joins them,
//! which alone can prove that there is no plan.

mod blame;
mod chart;
mod cheapest;
mod composition;
mod costs;
mod goals;
mod guide;
mod inference;
mod interleaving;
mod linearise;
mod order;
mod portfolio;
mod progression;
mod solve;
mod stepper;

pub use blame::explain;
pub use solve::{HierarchyOutcome, solve, solve_optimally};
pub use stepper::{Advice, Branch, Stepper};
