//! What a person does with one world, as typed calls that any front end can make.
//!
//! Each use takes a request and gives a report, whose JSON is that of the command. Long work takes
//! the planner's `Limits`, through which another thread can cancel it, and an observer.

pub mod affect;
mod check;
mod clock;
mod comparison;
mod difference;
mod fit;
mod game;
mod ground_planner;
mod hierarchy;
mod lifted_planner;
mod partial_order;
mod plan;
mod plan_report;
pub mod platformer;
mod playtest;
mod policy;
mod question;
mod reasons;
mod recorded;
mod repair;
mod request;
mod search_choice;
mod server;
mod session;
mod statistics;
mod story;
mod story_search;
mod subject;
mod testing;
mod tile_world;
mod units;
mod unsolvable;
mod validate;

pub mod agreement;
#[allow(missing_docs)]
pub mod draw;
pub mod editor;
#[allow(missing_docs)]
pub mod interval;
pub mod screen;
#[allow(missing_docs)]
pub mod table;
pub mod web;
#[allow(missing_docs)]
pub mod writing;

pub use agreement::{AgreementRequest, AgreementTable, agreement};
pub use check::{CheckReport, CheckRequest, Phase, Subject, check};
pub use comparison::{Comparison, Divergence, compare};
pub use difference::{DiffReport, DiffRequest, Witness, diff};
pub use draw::{PolicyGraph, WorldMap, hierarchy_svg, story_svg};
pub use fit::FitReport;
pub use game::{GameReport, PlannedGameReport};
pub use hierarchy::{plan_hierarchical, validate_hierarchical};
pub use partial_order::{CausalLink, PlanOrder};
pub use plan::Planner;
pub use plan_report::{Alternative, PlanReport, PlanStatus, Wanted};
pub use playtest::{PersonaReport, PlaytestReport, PlaytestRequest, Spread, playtest};
pub use question::Budget;
pub use reasons::{MissingMotive, StepReason, motive_lines};
pub use recorded::RecordedPlay;
pub use repair::{DomainRepair, RepairReport, RepairRequest, RepairStatus, repair};
pub use request::PlanRequest;
pub use search_choice::SearchChoice;
pub use server::{Details, Mishap, QuestServer, Reply, SavedGame, StoryEnding, scenes_of};
pub use session::{Changes, Hint, PlayReport, PlaySession};
pub use statistics::PlanStatistics;
pub use story::{Choice, StoryReport, StorySession, story_tasks};
pub use subject::is_toml;
pub use table::Table;
pub use testing::{TestReport, TestResult, TestStatus, TestSuite, test};
pub use tile_world::TileWorld;
pub use units::{parse_bytes, parse_duration};
pub use validate::{ValidateReport, validate, validate_file, validate_policy, validate_story};
pub use writing::write_atomically;
