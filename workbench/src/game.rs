//! How a play of the Zelda-like game went.

use crate::draw::zelda::routes_svg;
use crate::table::name_of;
use questlab_domains::zelda::{Level, Prediction, ZeldaGame, ZeldaOutcome};
use questlab_pddl::{Error, PlanText};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// The end of a game.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GameReport {
    /// How long it took.
    pub ticks: usize,
    /// How it ended.
    pub outcome: ZeldaOutcome,
    /// The health that was left.
    pub hp: i32,
    /// The coins taken.
    pub coins: u32,
    /// The ghosts killed.
    pub kills: u32,
}

impl GameReport {
    /// The headings of [`Self::cells`].
    pub const COLUMNS: [&str; 5] = ["ticks", "outcome", "hp", "coins", "kills"];

    /// As the game stands.
    pub fn of(game: &ZeldaGame<'_>) -> Self {
        let ZeldaGame {
            outcome,
            hp,
            coins,
            kills,
            ..
        } = *game;
        Self {
            ticks: game.commands.len(),
            outcome,
            hp,
            coins,
            kills,
        }
    }

    /// Its part of a table's row.
    pub fn cells(&self) -> [String; 5] {
        let Self {
            ticks,
            outcome,
            hp,
            coins,
            kills,
        } = self;
        [
            ticks.to_string(),
            name_of(outcome),
            hp.to_string(),
            coins.to_string(),
            kills.to_string(),
        ]
    }
}

impl fmt::Display for GameReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [ticks, outcome, hp, coins, kills] = self.cells();
        writeln!(
            f,
            "Outcome: {outcome}. Ticks: {ticks}. Health: {hp}. Coins: {coins}. Kills: {kills}."
        )
    }
}

/// A plan for a level, in the engine and in the model.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PlannedGameReport {
    /// How it went in the engine.
    #[serde(flatten)]
    pub game: GameReport,
    /// What the model says.
    pub predicted: Prediction,
    /// The route on the level, as SVG.
    #[serde(skip)]
    pub picture: String,
}

impl PlannedGameReport {
    /// Plays a plan for the level's PDDL.
    pub fn play(level: &Level, plan: &PlanText) -> Result<Self, Error> {
        let play = level.ways().play_plan(plan)?;
        let picture = routes_svg(level, &[("The plan's route", &play.game.commands)]);
        Ok(Self {
            game: GameReport::of(&play.game),
            predicted: play.predicted,
            picture,
        })
    }
}

impl fmt::Display for PlannedGameReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.game)?;
        let Prediction {
            hp, coins, kills, ..
        } = self.predicted;
        writeln!(
            f,
            "The model predicted health {hp}, coins {coins} and kills {kills}."
        )
    }
}
