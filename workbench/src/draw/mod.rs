//! Pictures as SVG: maps, quests and charts. Only what the crate's root exports is for other programs.

pub mod canvas;
pub mod chart;
pub(crate) mod diagram;
mod map;
pub mod platformer;
mod policy;
mod quests;
pub(crate) mod tiles;
pub mod zelda;

pub use map::{Replay, Stage, Track, WorldMap};
pub use policy::PolicyGraph;
pub use quests::{hierarchy_svg, story_svg};
pub use tiles::tile_colour;

use serde::{Deserialize, Serialize};

/// Markup in which all users' text is already escaped.
#[derive(Serialize, Deserialize)]
pub struct Svg(pub String);
