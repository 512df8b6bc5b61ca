//! Heuristic search for plans.
//!
//! [`solve`] runs one [`Config`], and a [`Strategy`] runs several: in turn, in a race, or to
//! improve on each other. [`solve_with`] takes your own [`Heuristic`].

mod best_first;
mod config;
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
mod regression;
mod relaxation;
mod shorten;
mod soft_goals;
mod strategy;
mod strips;
mod turns;

pub use config::{Config, Direction, HeuristicKind, Search};
pub use explain::explain;
pub use heuristics::{Heuristic, Node};
pub use optimise::{Proof, optimise};
pub use outcome::{Limit, Limits, Outcome, Plan, Report};
pub(crate) use soft_goals::SoftGoals;
pub use strategy::{Preset, Strategy};

use forward::Forward;
use heuristics::h2::H2;
use questlab_pddl::{Diagnostic, Error, OpId, Task};

/// Searches for one plan. An error means that the configuration cannot be sound for this task.
pub fn solve(task: &Task, config: &Config, limits: &Limits) -> Result<Report, Error> {
    config.check(task)?;
    if config.counts_on_costs()
        && let Some(op) = task.operators().iter().position(|op| op.least_cost() < 0.0)
    {
        return Err(forward::negative_cost(task, OpId::new(op)));
    }
    match config.direction {
        Direction::Forward => best_first::search(
            Forward::new(task, config, heuristics::build(task, config)),
            config,
            limits,
        ),
        Direction::Backward => {
            best_first::search(regression::Regression::new(task, config), config, limits)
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
    if heuristics.is_empty() || config.direction == Direction::Backward {
        return Err(
            Diagnostic::unsupported("this search goes forward, and needs a heuristic").into()
        );
    }
    config.check_search()?;
    // Nothing is known of these heuristics, so the search must not count on the built-in ones.
    let config = Config { heuristics: Vec::new(), ..config.clone() };
    best_first::search(Forward::new(task, &config, heuristics), &config, limits)
}

/// A cost that has a condition is no such effect.
fn has_conditional_effects(task: &Task) -> bool {
    let mut effects = task.operators().iter().flat_map(|operator| operator.effects());
    effects.any(|effect| {
        !(effect.condition().is_trivial()
            || effect.literals().is_empty() && effect.updates().is_empty())
    })
}

impl Config {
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
        use HeuristicKind::{Distance, Ff, H2 as Pairs, Landmarks, LmCut, Supplies};
        self.check_search()?;
        let (is_backward, uses) =
            (self.direction == Direction::Backward, |kind| self.heuristics.contains(&kind));
        let reason = if self.heuristics.is_empty() {
            "a search needs a heuristic".to_owned()
        } else if let Some(kind) = [Ff, Landmarks, LmCut, Distance, Supplies]
            .into_iter()
            .find(|&kind| is_backward && uses(kind))
        {
            format!("regression takes blind, hmax, hadd or h2, and not {kind}")
        } else if (is_backward || uses(Pairs))
            && let Some(obstacle) = strips::obstacle(task)
        {
            let method = if is_backward { "regression" } else { "h2" };
            format!("{method} needs a STRIPS task, and this one has {obstacle}")
        } else if uses(Pairs) && task.fact_count() > H2::MAX_FACTS {
            format!(
                "h2 takes at most {} facts, and this task has {}",
                H2::MAX_FACTS,
                task.fact_count()
            )
        } else if uses(LmCut) && has_conditional_effects(task) {
            "lmcut does not take conditional effects".to_owned()
        } else {
            return Ok(());
        };
        Err(Diagnostic::unsupported(reason).into())
    }
}
