//! Whether the engine plays each recorded trace as it was recorded.

use questlab_domains::zelda::{Recording, Study, ZeldaGame};
use questlab_pddl::Diagnostic;
use questlab_workbench::{GameReport, Table};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// One trace in the engine.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Replayed {
    /// Its level.
    pub level: u32,
    /// Its player.
    pub player: String,
    /// Whether the engine gives the recorded position on every tick.
    pub positions_match: bool,
    /// The first tick on which it does not.
    pub first_mismatch: Option<usize>,
    /// How the game ended.
    #[serde(flatten)]
    pub game: GameReport,
}

/// A study's traces in the engine.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ReplayReport {
    /// The traces that could be read.
    pub traces: Vec<Replayed>,
    /// What is wrong with the others.
    pub damaged: Vec<Diagnostic>,
}

impl ReplayReport {
    /// Replays every trace.
    pub fn of(study: &Study) -> Self {
        let replay = |recording: &Recording| {
            let (positions, game) =
                ZeldaGame::replay(&study.levels[&recording.level], &recording.commands);
            let first_mismatch = (0..recording.positions.len())
                .find(|&tick| positions.get(tick) != Some(&recording.positions[tick]));
            Replayed {
                level: recording.level,
                player: recording.player.clone(),
                positions_match: first_mismatch.is_none(),
                first_mismatch,
                game: GameReport::of(&game),
            }
        };
        Self {
            traces: study.recordings.iter().map(replay).collect(),
            damaged: study.damaged.clone(),
        }
    }

    /// How many traces match on every tick.
    pub fn matching(&self) -> usize {
        self.traces
            .iter()
            .filter(|trace| trace.positions_match)
            .count()
    }
}

impl fmt::Display for ReplayReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(
            ["level", "player"]
                .into_iter()
                .chain(GameReport::COLUMNS)
                .chain(["positions"]),
        );
        for trace in &self.traces {
            let head = [trace.level.to_string(), trace.player.clone()];
            let verdict = trace
                .first_mismatch
                .map_or("match".into(), |tick| format!("differ from tick {tick}"));
            table.push(head.into_iter().chain(trace.game.cells()).chain([verdict]));
        }
        writeln!(
            f,
            "{table}\n{} of {} traces match on every tick.",
            self.matching(),
            self.traces.len()
        )
    }
}
