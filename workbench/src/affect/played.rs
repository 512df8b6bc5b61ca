//! Frustration from play: a player with unsteady hands on a map of the platformer.

use super::forecast::NO_CHALLENGE;
use super::forecast::caveat;
use super::{Challenge, ForecastReport};
use crate::table::Table;
use questlab_domains::platformer::{Map, Noise};
use questlab_pddl::Error;
use questlab_personas::affect::{Hurdles, Player, Record, Spike};
use questlab_search::Seed;
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// Forecasts a map from so many plays. The player's skills do not count, since the engine measures them.
pub fn forecast_map(
    map: &Map,
    player: &Player,
    noise: Noise,
    (plays, seed): (u32, Seed),
    spike: Spike,
) -> Result<ForecastReport, Error> {
    let route = map.network().challenges(noise)?;
    let level: Vec<_> = route
        .hurdles()
        .iter()
        .map(|one| Challenge::new(&one.name, &one.kind))
        .collect();
    let mut report = ForecastReport::of(&level, player.play_often(&route, plays, seed), spike);
    report.noise = Some(noise);
    for (position, expected) in report.challenges.iter_mut().enumerate() {
        expected.fails = Some(route.chance_of_failing(position));
    }
    Ok(report)
}

/// One play of a map.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NoisyPlay {
    /// Whether the player gave up before the goal.
    pub gave_up: bool,
    /// How often it died.
    pub deaths: u32,
    /// The noise that was assumed.
    pub noise: Noise,
    /// The log, as the CSV that [`super::replay_log`] reads.
    pub log: String,
    #[serde(skip)]
    records: Vec<Record>,
}

pub(crate) fn log_table(records: &[Record]) -> Table {
    let mut table = Table::new([
        "challenge",
        "type",
        "failures",
        "sent_back",
        "gave_up",
        "scores",
    ]);
    for Record {
        challenge,
        kind,
        failures,
        sent_back,
        gave_up,
        scores,
        ..
    } in records
    {
        let scores: Vec<_> = scores.iter().map(f64::to_string).collect();
        let [sent_back, gave_up] =
            [sent_back, gave_up].map(|&is_so| if is_so { "yes" } else { "no" }.to_owned());
        table.push([
            challenge.clone(),
            kind.clone(),
            failures.to_string(),
            sent_back,
            gave_up,
            scores.join(" "),
        ]);
    }
    table
}

impl NoisyPlay {
    /// Plays until the goal, or until the player gives up.
    pub fn new(map: &Map, player: &Player, noise: Noise, seed: Seed) -> Result<Self, Error> {
        let records = player.play(&map.network().challenges(noise)?, seed);
        Ok(Self {
            gave_up: records.iter().any(|record| record.gave_up),
            deaths: records.iter().map(|record| record.failures).sum(),
            noise,
            log: log_table(&records).csv(),
            records,
        })
    }
}

impl fmt::Display for NoisyPlay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.records.is_empty() {
            return writeln!(f, "{NO_CHALLENGE} The player won, and its log is empty.");
        }
        let ending = if self.gave_up { "gave up" } else { "won" };
        writeln!(
            f,
            "{}\nThe player {ending}. Deaths: {}.",
            log_table(&self.records),
            self.deaths
        )?;
        writeln!(f, "{}", caveat(self.noise))
    }
}
