//! What a kind of player will feel in a level.

use super::{Challenge, WorstParts, emotion_graph};
use crate::table::{Table, name_of};
use indexmap::IndexMap;
use questlab_domains::platformer::Noise;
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
    /// On a map, the chance that one attempt fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fails: Option<f64>,
    /// How often each sensation is felt there in one play.
    pub sensations: IndexMap<String, f64>,
}

/// The forecast for a level.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ForecastReport {
    /// The challenges, in order.
    pub challenges: Vec<Expected>,
    /// The share of players who give up.
    pub quit: f64,
    /// Whether it was computed, and not sampled.
    pub exact: bool,
    /// On a map, the noise that was assumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<Noise>,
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
    Ok(ForecastReport {
        exact: matches!(method, Method::Exact),
        ..ForecastReport::of(level, forecast, spike)
    })
}

impl ForecastReport {
    pub(super) fn of(level: &[Challenge], forecast: Forecast, spike: Spike) -> Self {
        let challenges = level
            .iter()
            .zip(&forecast.parts)
            .map(|(challenge, part)| Expected {
                challenge: challenge.name.clone(),
                kind: challenge.kind.clone(),
                reached: part.reached,
                quit: part.quit,
                fails: None,
                sensations: Sensation::ALL
                    .iter()
                    .map(name_of)
                    .zip(part.sensations)
                    .collect(),
            });
        let punishments: Vec<_> = forecast
            .parts
            .iter()
            .map(|part| part.frustration())
            .collect();
        Self {
            challenges: challenges.collect(),
            // An empty sum would be -0.
            quit: 0.0 + forecast.quit(),
            exact: false,
            noise: None,
            worst: WorstParts::find(level, &punishments, spike),
            forecast,
        }
    }

    /// Its emotion graph, as SVG.
    pub fn graph(&self) -> String {
        emotion_graph(&self.forecast)
    }
}

impl fmt::Display for ForecastReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.challenges.is_empty() {
            return writeln!(f, "{NO_CHALLENGE}");
        }
        let columns = [
            "challenge",
            "type",
            "reach it",
            "give up there",
            "tries",
            "expected punishment",
        ];
        let mut table = Table::new(
            columns
                .into_iter()
                .chain(self.noise.map(|_| "an attempt fails")),
        );
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        for (one, part) in self.challenges.iter().zip(&self.forecast.parts) {
            let cells = [
                one.challenge.clone(),
                one.kind.clone(),
                percent(part.reached),
                percent(part.quit),
                format!("{:.2}", part.sensations.iter().sum::<f64>()),
                format!("{:.2}", part.frustration()),
            ];
            table.push(cells.into_iter().chain(one.fails.map(percent)));
        }
        writeln!(
            f,
            "{table}\n{}In all, {} give up.",
            self.worst,
            percent(self.quit)
        )?;
        self.noise
            .map_or(Ok(()), |noise| writeln!(f, "{}", caveat(noise)))
    }
}

pub(super) const NO_CHALLENGE: &str = "The level has a route on which the player cannot die.";

pub(super) fn caveat(
    Noise {
        timing, reaction, ..
    }: Noise,
) -> String {
    format!(
        "The noise, {timing} ticks in timing and {reaction} in reaction, is assumed. It was not measured on people."
    )
}
