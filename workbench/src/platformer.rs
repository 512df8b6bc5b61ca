//! Levels of the platformer, and their plans in the engine.

use crate::draw::platformer::routes_svg;
use crate::is_toml;
use crate::table::name_of;
use questlab_domains::file_or_bundled_in;
use questlab_domains::platformer::{BUNDLED, Grid, Level, MAPS, Map, PlatformerPlay};
use questlab_domains::zelda::ZeldaOutcome;
use questlab_pddl::{Error, Files, PlanText};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;
use std::path::Path;

/// A level in either of its forms.
#[derive(Clone, Debug)]
pub enum AnyLevel {
    /// Tiles.
    Map(Map),
    /// A list of challenges.
    Course(Level),
}

impl AnyLevel {
    /// Reads a file, or the bundled level of that name.
    pub fn open(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        let source = file_or_bundled_in(files, path, &[BUNDLED, MAPS].concat())?;
        if !Grid::is_drawn_in(&source) && (is_toml(path) || source.text().contains("course")) {
            Level::read(&source).map(Self::Course)
        } else {
            Map::read(&source).map(Self::Map)
        }
    }

    /// The map, or the course laid out as one.
    pub fn into_map(self) -> Result<Map, Error> {
        match self {
            Self::Map(map) => Ok(map),
            Self::Course(course) => Ok(course.laid_out()?),
        }
    }

    /// Plays a plan for its PDDL. Of a course, the route that the plan takes is laid out and played.
    pub fn run(&self, plan: &PlanText) -> Result<RunReport, Error> {
        match self {
            Self::Map(map) => Ok(RunReport::of(map, &map.network().play_plan(plan)?)),
            Self::Course(course) => {
                let map = course.followed(plan)?.laid_out()?;
                Ok(RunReport::of(&map, &map.network().play_through()?))
            }
        }
    }
}

/// What the model says of a plan.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Predicted {
    /// The coins that it takes.
    pub coins: u32,
    /// Its ticks, with the mean wait for enemies.
    pub ticks: u32,
}

/// A plan in the engine.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RunReport {
    /// How it ended.
    pub outcome: ZeldaOutcome,
    /// The coins taken.
    pub coins: u32,
    /// How long it took.
    pub ticks: u32,
    /// What the model says.
    pub predicted: Predicted,
    /// The route on the map, as SVG.
    #[serde(skip)]
    pub picture: String,
}

impl RunReport {
    fn of(map: &Map, play: &PlatformerPlay<'_>) -> Self {
        let outcome = match (play.game.deaths, play.game.is_won) {
            (1.., _) => ZeldaOutcome::Death,
            (0, true) => ZeldaOutcome::Win,
            (0, false) => ZeldaOutcome::Unfinished,
        };
        Self {
            outcome,
            coins: play.game.coins(),
            ticks: play.game.ticks,
            predicted: Predicted {
                coins: play.predicted_coins,
                ticks: play.predicted_ticks,
            },
            picture: routes_svg(map, &[("The plan's route", &play.trail)]),
        }
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            outcome,
            coins,
            ticks,
            predicted,
            ..
        } = self;
        writeln!(
            f,
            "Outcome: {}. Ticks: {ticks}. Coins: {coins}.",
            name_of(outcome)
        )?;
        writeln!(
            f,
            "The model predicted ticks {} and coins {}.",
            predicted.ticks, predicted.coins
        )
    }
}
