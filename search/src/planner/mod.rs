//! Heuristic search for plans.
//!
//! [`solve`] runs one [`Config`], and a [`Strategy`] runs several: in turn, in a race, or to
//! improve on each other. [`solve_with`] takes your own [`Heuristic`], [`solve_with_parts`] all of
//! your own [`Parts`], and a [`Catalog`] lets a configuration's text name them.

mod abstractions;
mod best_first;
mod collections;
mod config;
mod explain;
mod heuristics;
mod lifted;
mod optimise;
mod outcome;
mod parts;
mod portfolio;
mod relaxation;
mod solve;
mod strategy;

pub(crate) use best_first::forward::Detour;
pub use config::Config;
pub use config::names::{Direction, HeuristicKind, Search};
pub use config::recipe::{
    Arguments, Catalog, MakeHeuristic, MakeOpenList, MakePruning, PartKind, Recipe,
};
pub use explain::{explain, trials};
pub(crate) use heuristics::ff::Ff;
pub use heuristics::{Combined, Growth, Heuristic, Node};
pub use lifted::{LiftedReport, LiftedSearch};
pub use optimise::{Proof, optimise};
pub use outcome::{Limit, Limits, Outcome, Plan, Report, Statistics};
pub use parts::open_list::{OpenList, Priority, Waiting};
pub use parts::{Parts, Pruning};
pub(crate) use relaxation::soft_goals::SoftGoals;
pub(crate) use relaxation::{Exploration, GOAL, Proposition, Relaxation, RelaxedPlan, UNREACHED};
pub(crate) use solve::solve_detour;
pub use solve::{solve, solve_with, solve_with_parts};
pub(crate) use strategy::shorten::shorten;
pub use strategy::{Preset, Strategy};
