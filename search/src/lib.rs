//! Algorithms that know no game: a planner, quests, Monte Carlo tree search and evolution.
//!
//! Results depend on the input and a [`Seed`] alone, never on the number of threads.
//!
//! ```
//! use questlab_pddl::{Model, ReadOptions, Source};
//! use questlab_task::{GroundOptions, Task};
//! use questlab_search::planner::{Limits, Outcome, Preset, Strategy};
//!
//! let domain = "(define (domain d) (:predicates (lit)) (:action light :effect (lit)))";
//! let problem = "(define (problem p) (:domain d) (:goal (lit)))";
//! let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
//! let model = Model::read(&domain, &problem, &ReadOptions::default())?;
//! let task = Task::ground(&model, &[], &GroundOptions::default())?;
//! let report = Strategy::new(Preset::Optimal, &task, 1).run(&task, &Limits::default(), |_| {})?;
//! assert!(matches!(report.outcome, Outcome::Solved(plan) if plan.cost == 1.0));
//! # Ok::<(), questlab_pddl::Error>(())
//! ```

pub mod best_first;
pub mod evolution;
pub mod exact;
pub mod guided;
pub mod hierarchy;
pub mod mcts;
pub mod planner;
mod registry;
mod seed;
pub mod simulator;
mod worth;

pub use registry::{Registry, StateId};
pub use seed::{Generator, Seed};

/// Collects parallel results so that the error, too, is the same on any number of threads.
pub fn in_order<T: Send>(
    results: impl rayon::iter::ParallelIterator<Item = Result<T, questlab_pddl::Error>>,
) -> Result<Vec<T>, questlab_pddl::Error> {
    results.collect::<Vec<_>>().into_iter().collect()
}
