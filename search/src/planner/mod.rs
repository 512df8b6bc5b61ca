//! Heuristic search for plans.
//!
//! [`solve`] runs one [`Config`], and a [`Strategy`] runs several: in turn, in a race, or to
//! improve on each other. [`solve_with`] takes your own [`Heuristic`], [`solve_with_parts`] all of
//! your own [`Parts`], and a [`Catalog`] lets a configuration's text name them.

mod abstractions;
mod best_first;
mod config;
mod contest;
mod cost_queue;
mod explain;
mod features;
mod forward;
mod heuristics;
mod lists;
mod novelty;
mod open_list;
mod optimise;
mod outcome;
mod packing;
mod parts;
mod recipe;
mod regression;
mod relaxation;
mod shorten;
mod soft_goals;
mod strategy;
mod strips;
mod stubborn;
mod turns;
mod workshop;

pub use config::{Config, Direction, HeuristicKind, Search};
pub use explain::explain;
pub use heuristics::{Combined, Growth, Heuristic, Node};
pub use open_list::{OpenList, Priority, Waiting};
pub use optimise::{Proof, optimise};
pub use outcome::{Limit, Limits, Outcome, Plan, Report, Statistics};
pub use parts::{Parts, Pruning};
pub use recipe::{Arguments, Catalog, MakeHeuristic, MakeOpenList, MakePruning, PartKind, Recipe};
pub(crate) use soft_goals::SoftGoals;
pub use strategy::{Preset, Strategy};

use forward::Forward;
use questlab_pddl::{Diagnostic, Error};
use questlab_task::{OpId, Task};
use workshop::Workshop;

fn check_costs(task: &Task) -> Result<(), Error> {
    match task.operators().iter().position(|op| op.least_cost() < 0.0) {
        Some(op) => Err(forward::negative_cost(task, OpId::new(op))),
        None => Ok(()),
    }
}

/// Searches for one plan. An error means that the configuration cannot be sound for this task.
pub fn solve(task: &Task, config: &Config, limits: &Limits) -> Result<Report, Error> {
    config.check(task)?;
    if config.counts_on_costs() {
        check_costs(task)?;
    }
    match config.direction {
        Direction::Forward if config.contest => contest::run(task, config, limits),
        Direction::Forward => search_forward(task, config, config.parts(task, limits)?, limits),
        Direction::Backward => {
            best_first::search(regression::Regression::new(task, config), config, None, limits)
        }
    }
}

/// Searches forward with these heuristics in place of the configuration's.
pub fn solve_with<'t>(
    task: &'t Task,
    config: &Config,
    heuristics: Vec<Box<dyn Heuristic + 't>>,
    limits: &Limits,
) -> Result<Report, Error> {
    solve_with_parts(task, config, Parts { heuristics, ..Parts::default() }, limits)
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
            Diagnostic::unsupported("this search goes forward, and needs a heuristic").into()
        );
    }
    config.check_search()?;
    // Nothing is known of these heuristics, so the search must not count on the built-in ones.
    let config = Config { heuristics: Vec::new(), contest: false, ..config.clone() };
    search_forward(task, &config, parts, limits)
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

impl Config {
    /// Makes its parts for a task, to add to or to try by themselves.
    pub fn parts<'t>(&self, task: &'t Task, limits: &Limits) -> Result<Parts<'t>, Error> {
        self.heuristics.iter().try_for_each(|kind| kind.check(task))?;
        let mut workshop = Workshop::new(task, limits, self.unit_costs);
        workshop.orders_plans = self.lookahead;
        self.parts_from(&workshop)
    }

    fn parts_from<'t>(&self, workshop: &Workshop<'t>) -> Result<Parts<'t>, Error> {
        let mut parts = Parts {
            heuristics: self.heuristics.iter().map(|&kind| workshop.build(kind)).collect(),
            tie_breaker: self.tie_breaker.as_ref().map(|it| it.heuristic(workshop)).transpose()?,
            ..Parts::default()
        };
        for recipe in &self.recipes {
            recipe.add_to(&mut parts, workshop)?;
        }
        Ok(parts)
    }

    fn check_parts(&self, task: &Task, parts: &Parts<'_>) -> Result<(), Error> {
        match parts.doubt(self) {
            Some(doubt) if self.must_be_optimal => Err(self.not_optimal(doubt).into()),
            Some(_) => Ok(()),
            None => check_costs(task),
        }
    }

    fn not_optimal(&self, doubt: &str) -> Diagnostic {
        let plain = Self { must_be_optimal: false, ..self.clone() };
        Diagnostic::unsupported(format!("`{plain}` cannot promise an optimal plan"))
            .with_help(doubt)
    }

    fn check_search(&self) -> Result<(), Diagnostic> {
        let reason = if !(0.0..=1e15).contains(&self.weight) {
            "the weight lies between 0 and 1e15"
        } else if (self.preferred || self.novelty || self.lookahead || self.jumps)
            && !self.is_lazy()
        {
            "preferred operators, novelty, lookahead and jumps need a lazy search"
        } else {
            return Ok(());
        };
        Err(Diagnostic::unsupported(reason))
    }

    /// Says why the configuration cannot be sound for a task, if it cannot.
    pub fn check(&self, task: &Task) -> Result<(), Error> {
        use HeuristicKind::{Blind, H2, Hadd, Hmax};
        self.check_search()?;
        let is_backward = self.direction == Direction::Backward;
        let forward_only =
            self.heuristics.iter().find(|kind| ![Blind, Hmax, Hadd, H2].contains(kind));
        let named = self.recipes.iter().chain(&self.tie_breaker).map(Recipe::to_string);
        let reason = if self.heuristics.is_empty() && !self.has_named(PartKind::Heuristic) {
            "a search needs a heuristic".to_owned()
        } else if is_backward
            && let Some(part) =
                forward_only.map(ToString::to_string).into_iter().chain(named).next()
        {
            format!("regression takes blind, hmax, hadd or h2, and not {part}")
        } else if is_backward && let Some(obstacle) = strips::obstacle(task) {
            format!("regression needs a STRIPS task, and this one has {obstacle}")
        } else if self.contest && (is_backward || self.has_named(PartKind::OpenList)) {
            "a contest goes forward, with the built-in open list".to_owned()
        } else if self.contest && !(Self { recipes: Vec::new(), ..self.clone() }).is_optimal() {
            "a contest takes astar, weight 1, and admissible heuristics".to_owned()
        } else if self.must_be_optimal && self.recipes.is_empty() && !self.is_optimal() {
            return Err(self
                .not_optimal(
                    "that takes astar, weight 1, and one of blind, hmax, h2, lmcut and scp, or `max(a,b)` of them",
                )
                .into());
        } else {
            return Ok(self.heuristics.iter().try_for_each(|kind| kind.check(task))?);
        };
        Err(Diagnostic::unsupported(reason).into())
    }
}
