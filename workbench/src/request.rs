//! What a caller asks of the planner.

use crate::plan_report::Wanted;
use crate::search_choice::SearchChoice;
use questlab_task::GroundOptions;
use std::time::Duration;

/// The time for an explanation, unless a request says otherwise.
pub(crate) const EXPLAIN_FOR: Duration = Duration::from_secs(5);

/// What to plan with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlanRequest {
    /// The search.
    pub search: SearchChoice,
    /// The limits of grounding.
    pub ground: GroundOptions,
    /// How long to spend on explaining an unsolvable task, if at all.
    pub explain_for: Option<Duration>,
    /// How many plans.
    pub wanted: Wanted,
    /// Whether to give the plan's partial order.
    pub wants_partial_order: bool,
}

impl Default for PlanRequest {
    fn default() -> Self {
        Self {
            search: SearchChoice::default(),
            ground: GroundOptions::default(),
            explain_for: Some(EXPLAIN_FOR),
            wanted: Wanted::One,
            wants_partial_order: false,
        }
    }
}
