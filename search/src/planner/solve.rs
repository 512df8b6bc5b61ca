//! One search for one plan.

use super::best_first::forward::{Detour, Forward};
use super::best_first::{self, regression};
use super::config::Config;
use super::config::check::check_costs;
use super::config::names::Direction;
use super::heuristics::Heuristic;
use super::outcome::{Limits, Report};
use super::parts::Parts;
use super::portfolio;
use questlab_pddl::{Diagnostic, Error};
use questlab_task::Task;

/// Searches for one plan. An error means that the configuration cannot be sound for this task.
pub fn solve(task: &Task, config: &Config, limits: &Limits) -> Result<Report, Error> {
    config.check(task)?;
    if config.counts_on_costs() {
        check_costs(task)?;
    }
    match config.direction {
        Direction::Forward if config.portfolio => portfolio::run(task, config, limits),
        Direction::Forward => search_forward(task, config, config.parts(task, limits)?, limits),
        Direction::Backward => best_first::search(
            regression::Regression::new(task, config),
            config,
            None,
            limits,
        ),
    }
}

/// Searches forward with these heuristics in place of the configuration's.
pub fn solve_with<'t>(
    task: &'t Task,
    config: &Config,
    heuristics: Vec<Box<dyn Heuristic + 't>>,
    limits: &Limits,
) -> Result<Report, Error> {
    solve_with_parts(
        task,
        config,
        Parts {
            heuristics,
            ..Parts::default()
        },
        limits,
    )
}

/// Searches forward with these parts in place of the configuration's.
pub fn solve_with_parts<'t>(
    task: &'t Task,
    config: &Config,
    parts: Parts<'t>,
    limits: &Limits,
) -> Result<Report, Error> {
    if parts.heuristics.is_empty() || config.direction == Direction::Backward {
        return Err(
            Diagnostic::unsupported("this search goes forward, and needs a heuristic").into(),
        );
    }
    config.check_search()?;
    // Nothing is known of these heuristics, so the search must not count on the built-in ones.
    let config = Config {
        recipes: Vec::new(),
        portfolio: false,
        ..config.clone()
    };
    search_forward(task, &config, parts, limits)
}

/// Searches forward from a state. The cost of its plan is the number of steps.
pub(crate) fn solve_detour<'t>(
    task: &'t Task,
    config: &Config,
    parts: Parts<'t>,
    detour: Detour<'t>,
    limits: &Limits,
) -> Result<Report, Error> {
    best_first::search(
        Forward::new(task, config, parts).on(detour),
        config,
        None,
        limits,
    )
}

fn search_forward<'t>(
    task: &'t Task,
    config: &Config,
    mut parts: Parts<'t>,
    limits: &Limits,
) -> Result<Report, Error> {
    config.check_parts(task, &parts)?;
    let own_list = parts.open_list.take();
    best_first::search(Forward::new(task, config, parts), config, own_list, limits)
}
