//! What a kind of player will feel in a level.

use super::{Challenge, WorstParts, emotion_graph};
use crate::table::{Table, name_of};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::affect::{Forecast, Player, Sensation, Spike};
use questlab_search::Seed;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// How to forecast.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Method {
    /// Compute the expected values.
    Exact,
    /// Average so many plays.
    Plays(u32, Seed),
}

/// The forecast for one challenge.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Expected {
    /// Its name.
    pub challenge: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// The share of players who get there.
    pub reached: f64,
    /// The share who give up there.
    pub quit: f64,
    /// How often each sensation is felt there in one play.
    pub sensations: IndexMap<String, f64>,
}

/// The forecast for a level.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ForecastReport {
    /// The challenges, in order.
    pub challenges: Vec<Expected>,
    /// The share of players who give up.
    pub quit: f64,
    /// Whether it was computed, and not sampled.
    pub exact: bool,
    /// Where it will go worst.
    #[serde(flatten)]
    pub worst: WorstParts,
    #[serde(skip)]
    forecast: Forecast,
}

/// Forecasts a player's way through these challenges.
pub fn forecast(
    level: &[Challenge],
    player: &Player,
    method: Method,
    spike: Spike,
) -> Result<ForecastReport, Error> {
    if level.is_empty() {
        return Err(Diagnostic::error("the route has no challenge").into());
    }
    let kinds: Vec<_> = level.iter().map(|challenge| &challenge.kind).collect();
    let forecast = match method {
        Method::Exact => player.forecast(&kinds)?,
        Method::Plays(plays, seed) => player.simulate(&kinds, plays, seed)?,
    };
    let challenges = level.iter().zip(&forecast.parts).map(|(challenge, part)| Expected {
        challenge: challenge.name.clone(),
        kind: challenge.kind.clone(),
        reached: part.reached,
        quit: part.quit,
        sensations: Sensation::ALL.iter().map(name_of).zip(part.sensations).collect(),
    });
    let punishments: Vec<_> = forecast.parts.iter().map(|part| part.frustration()).collect();
    Ok(ForecastReport {
        challenges: challenges.collect(),
        quit: forecast.quit(),
        exact: matches!(method, Method::Exact),
        worst: WorstParts::find(level, &punishments, spike),
        forecast,
    })
}

impl ForecastReport {
    /// Its emotion graph, as SVG.
    pub fn graph(&self) -> String {
        emotion_graph(&self.forecast)
    }
}

impl fmt::Display for ForecastReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new([
            "challenge",
            "type",
            "reach it",
            "give up there",
            "tries",
            "expected punishment",
        ]);
        for (one, part) in self.challenges.iter().zip(&self.forecast.parts) {
            table.push([
                one.challenge.clone(),
                one.kind.clone(),
                format!("{:.1}%", 100.0 * part.reached),
                format!("{:.1}%", 100.0 * part.quit),
                format!("{:.2}", part.sensations.iter().sum::<f64>()),
                format!("{:.2}", part.frustration()),
            ]);
        }
        writeln!(f, "{table}\n{}In all, {:.1}% give up.", self.worst, 100.0 * self.quit)
    }
}
