//! Hierarchical quests, planned while they are played (Lima, Feijó and Furtado 2018).
//!
//! A [`Library`] holds the quests. A [`Manager`] takes the game's [`Input`]s and answers with
//! [`Event`]s. [`Library::check`] looks for dead ends before release.

mod actions;
mod cells;
mod check;
mod chronicle;
mod definitions;
mod explorer;
mod export;
mod findings;
mod frame;
mod hddl;
mod index;
mod keeping;
mod library;
mod manager;
mod memo;
mod messages;
mod monitor;
mod orders;
mod outline;
mod planes;
mod planning;
mod playthrough;
mod reading;
mod regions;
mod relevance;
mod saved;
mod scores;
mod situation;
mod stopwatch;
mod timing;
mod undoing;
mod world;

pub use actions::{ActionKind, LegalAction};
pub use findings::{
    CheckOptions, CheckReport, Coverage, DeadEnd, Detour, JointRegions, Outcome, Story,
};
pub use library::Library;
pub use messages::{Abandonment, Change, Event, Input, Objective, Status};
pub use outline::{GoalOrder, Opener, Outline};
pub use playthrough::Manager;
pub use saved::Saved;
pub use scores::Scores;
#[doc(hidden)]
pub use stopwatch::Stopwatch;
