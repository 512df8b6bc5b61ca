//! What a person does with one world, as typed calls that any front end can make.
//!
//! Each use takes a request and gives a report, whose JSON is that of the command. Long work takes
//! the planner's `Limits`, through which another thread can cancel it, and an observer.
//!
//! ```
//! use questlab_pddl::{Model, ReadOptions, Source};
//! use questlab_search::planner::Limits;
//! use questlab_workbench::{PlanRequest, PlanStatus, Planner};
//!
//! let domain = "(define (domain d) (:predicates (lit)) (:action light :effect (lit)))";
//! let problem = "(define (problem p) (:domain d) (:goal (lit)))";
//! let [domain, problem] = [domain, problem].map(|text| Source::new("text", text));
//! let model = Model::read(&domain, &problem, &ReadOptions::default())?;
//! let report = Planner::new(&model, PlanRequest::default())?.run(&Limits::default(), |_| {})?;
//! assert_eq!((report.status, report.cost), (PlanStatus::Solved, Some(1.0)));
//! # Ok::<(), questlab_pddl::Error>(())
//! ```

pub mod affect;
mod check;
mod clock;
mod comparison;
mod fit;
mod game;
mod hierarchy;
mod plan;
pub mod platformer;
mod playtest;
mod recorded;
mod search_choice;
mod server;
mod session;
mod statistics;
mod story;
mod subject;
mod units;
mod validate;

// The `experiments` crate shares these. Only what is exported below is promised to other programs.
#[doc(hidden)]
pub mod agreement;
#[doc(hidden)]
pub mod draw;
#[doc(hidden)]
pub mod editor;
#[doc(hidden)]
pub mod interval;
#[doc(hidden)]
pub mod screen;
#[doc(hidden)]
pub mod table;
#[doc(hidden)]
pub mod web;
#[doc(hidden)]
pub mod writing;

pub use agreement::{AgreementRequest, AgreementTable, agreement};
pub use check::{CheckReport, CheckRequest, Phase, Subject, check};
pub use comparison::{Comparison, Divergence, compare};
pub use draw::{WorldMap, hierarchy_svg, story_svg};
pub use fit::FitReport;
pub use game::{GameReport, PlannedGameReport};
pub use hierarchy::{plan_hierarchical, validate_hierarchical};
pub use plan::{PlanReport, PlanRequest, PlanStatus, Planner};
pub use playtest::{PersonaReport, PlaytestReport, PlaytestRequest, playtest};
pub use recorded::RecordedPlay;
pub use search_choice::SearchChoice;
pub use server::{Details, Mishap, QuestServer, Reply, SavedGame, StoryEnding, scenes_of};
pub use session::{Changes, Hint, PlayReport, PlaySession};
pub use statistics::PlanStatistics;
pub use story::{Choice, StoryReport, StorySession, story_tasks};
pub use subject::is_toml;
pub use table::Table;
pub use units::{parse_bytes, parse_duration};
pub use validate::{ValidateReport, validate};
pub use writing::write_atomically;
