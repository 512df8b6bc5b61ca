//! Hierarchical quests, planned while they are played (Lima, Feijó and Furtado 2018).
//!
//! A [`Library`] holds the quests. A [`Manager`] takes the game's [`Input`]s and answers with
//! [`Event`]s. [`Library::check`] looks for dead ends before release.

mod check;
mod export;
mod library;
mod manager;
mod messages;
mod players;
mod scores;

pub use check::findings::{
    CheckOptions, CheckReport, Coverage, DeadEnd, Detour, JointRegions, Story, StoryOutcome,
    Stranding,
};
pub use library::Library;
pub use library::outline::{GoalOrder, Opener, Outline};
pub use manager::actions::{ActionKind, LegalAction};
pub use manager::playthrough::Manager;
pub use manager::saved::Saved;
pub use manager::stopwatch::Stopwatch;
pub use messages::{Abandonment, Change, Event, Input, Objective, Status};
pub use scores::Scores;
