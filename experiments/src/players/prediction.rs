//! What a trained model sees in a log.

use super::{Log, traits};
use indexmap::IndexMap;
use questlab_pddl::Error;
use questlab_personas::behaviour::{Average, BehaviourModel, Tracker};
use questlab_personas::personality::TRAITS;
use questlab_workbench::Table;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// One player's behaviour.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Predicted {
    /// The player.
    pub player: String,
    /// The five axes in each window.
    pub windows: Vec<[f64; 5]>,
    /// Their averages, unless no window has ended.
    #[serde(flatten)]
    pub averages: IndexMap<String, f64>,
}

/// Each player's behaviour.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PredictionReport {
    /// The players.
    pub players: Vec<Predicted>,
}

impl PredictionReport {
    /// Follows each player of a log.
    pub fn of(log: &Log, model: &BehaviourModel, average: Average) -> Result<Self, Error> {
        log.check_windows(model.window_seconds())?;
        let mut players = Vec::new();
        for (player, events) in log.players() {
            let mut tracker = Tracker::new(model, average)?;
            let mut windows = Vec::new();
            for event in events {
                windows.extend(tracker.push(event, model)?);
            }
            let averages = tracker.averages().map(traits::named).unwrap_or_default();
            players.push(Predicted {
                player: player.to_owned(),
                windows,
                averages,
            });
        }
        Ok(Self { players })
    }
}

impl fmt::Display for PredictionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["player", "windows"].into_iter().chain(TRAITS));
        for Predicted {
            player,
            windows,
            averages,
        } in &self.players
        {
            table.push(
                [player.clone(), windows.len().to_string()]
                    .into_iter()
                    .chain(traits::cells(averages)),
            );
        }
        table.fmt(f)
    }
}
