//! Why a task has no plan, and the small changes that would give it one.
//!
//! 1. `reach` finds which facts can ever change.
//! 2. `regression` regresses an unreachable condition to what blocks its nearest achievers.
//! 3. `causes` gathers these in a graph, whose leaves are edits to the initial state. Where no one
//!    condition is to blame, `conflict` finds those that never hold together.
//! 4. `likelihood` lists the edits, those to actions too. `facts` and `values` find their signs.
//! 5. `repairs` has a planner try them, and ranks those that work.
//!
//! Where a task has constraints on its states, `constraints` first asks whether they are to blame.

mod causes;
mod conflict;
mod constraints;
mod edit;
mod explain;
mod facts;
mod likelihood;
mod need;
mod numbers;
mod pool;
mod reach;
mod regression;
mod repairs;
mod report;
mod states;
mod support;
mod trial;
mod values;
mod why_not;

pub(crate) use need::Need;
pub(crate) use reach::Reach;
pub(crate) use regression::Regressor;
pub use report::{Cause, Explanation, Repair};
pub use trial::{Effort, Trial};

pub use explain::{Survey, explain, survey};
pub use support::why;
pub use why_not::{goal_status, why_not};
