//! Heuristic search for plans.

mod best_first;
mod config;
mod forward;
mod heuristics;
mod open_list;
mod outcome;
mod relaxation;

pub use config::{Config, HeuristicKind, Search};
pub use heuristics::{Heuristic, Node};
pub use outcome::{Limit, Limits, Outcome, Plan, Report};

use questlab_pddl::{Error, Task};

/// Searches for one plan. An error means that the configuration cannot be sound for this task.
pub fn solve(task: &Task, config: &Config, limits: &Limits) -> Result<Report, Error> {
    let heuristics = heuristics::build(task, config);
    best_first::search(forward::Forward::new(task, heuristics), config, limits)
}
