//! The Zelda-like game of Fernandes, Lopes and Prada (2023), exact to the tick.
//!
//! Units are pixels, with y downwards and the origin at the start tile.

mod agent;
mod controller;
mod edits;
mod field;
mod game;
mod legs;
mod level;
mod pddl;
mod pilot;
mod pursuits;
mod study;
mod tactics;
mod terrain;
mod ways;

pub use agent::{EXTENDED_PARAMETERS, PAPER_PARAMETERS, POPULATION_PARAMETERS};
pub use controller::{Prediction, ZeldaPlay};
pub use game::{Command, ZeldaGame, ZeldaOutcome};
pub use level::{BUNDLED, Kind, Level, TILE};
pub use study::{Recording, Study};
pub use ways::Ways;
