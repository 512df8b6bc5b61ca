//! The limits of a command that asks the planner several questions.

use super::{GroundLimit, parse_duration, share_of_free_memory};
use questlab_search::planner::Limits;
use questlab_workbench::Budget;
use std::time::Duration;

#[derive(clap::Args)]
pub(crate) struct BudgetFlags {
    /// The time for each search [default: a fixed amount of work, about 5s]
    #[arg(long, value_name = "TIME", value_parser = parse_duration)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    ground: GroundLimit,
}

impl BudgetFlags {
    pub(crate) fn budget(&self) -> (Budget, Limits) {
        let mut budget = Budget::default();
        budget.time = self.time_limit;
        budget.ground = self.ground.options();
        let mut limits = Limits::default();
        limits.max_memory = share_of_free_memory();
        (budget, limits)
    }
}
