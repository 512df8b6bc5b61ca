//! What a weighted group of players comes to on a level.

use super::{Agent, Agents};
use questlab_domains::zelda::{Level, POPULATION_PARAMETERS, TILE, ZeldaGame, ZeldaOutcome};
use questlab_pddl::{Cancellation, Error, tidy};
use questlab_personas::agent::Fitting;
use questlab_search::{Seed, parallel};
use questlab_workbench::GameReport;
use rand::RngExt;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt;

/// Deaths are counted in squares of so many tiles each way.
const SQUARE: i32 = 8;
/// The text names at most so many of those.
const PLACES_SHOWN: usize = 3;

/// The share that wins, and the medians over all games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Outcomes {
    /// From 0 to 1.
    pub win_rate: f64,
    /// The length of a game, won or not.
    pub ticks: f64,
    /// The coins taken.
    pub coins: f64,
    /// The ghosts killed.
    pub kills: f64,
}

/// Where some of the players die.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct DeathPlace {
    /// The tiles to the right of the start.
    pub x: i32,
    /// The tiles below it.
    pub y: i32,
    /// The share of all players.
    pub share: f64,
}

/// What a population predicts for a level.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PopulationReport {
    /// How its games end.
    #[serde(flatten)]
    pub outcomes: Outcomes,
    /// The places of death, the deadliest first.
    pub deaths: Vec<DeathPlace>,
    /// Whether the agents were fitted as a population. If not, each just counts once.
    pub fitted: bool,
}

/// The least value that half of the weight lies at or below.
pub(super) fn weighted_median(mut values: Vec<(f64, f64)>) -> f64 {
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let is_middle = |&&(_, weight): &&(f64, f64)| {
        left -= weight;
        left < 1e-9
    };
    values
        .iter()
        .find(is_middle)
        .map_or(0.0, |&(value, _)| value)
}

impl Outcomes {
    pub(super) fn of<'g>(games: impl Iterator<Item = (&'g GameReport, f64)> + Clone) -> Self {
        let median = |of: fn(&GameReport) -> f64| {
            weighted_median(
                games
                    .clone()
                    .map(|(game, weight)| (of(game), weight))
                    .collect(),
            )
        };
        let total: f64 = games.clone().map(|(_, weight)| weight).sum();
        let won = games
            .clone()
            .filter(|(game, _)| game.outcome == ZeldaOutcome::Win);
        Self {
            win_rate: tidy(
                won.fold(0.0, |sum, (_, weight)| sum + weight) / total.max(f64::MIN_POSITIVE),
            ),
            ticks: median(|game| game.ticks as f64),
            coins: median(|game| game.coins.into()),
            kills: median(|game| game.kills.into()),
        }
    }
}

fn places_of_death(games: &[ZeldaGame<'_>], agents: &[Agent]) -> Vec<DeathPlace> {
    let total: f64 = agents.iter().map(|agent| agent.weight).sum();
    // For each square, the weight of its deaths, and of their columns and rows.
    let mut squares = BTreeMap::<_, (f64, [f64; 2])>::new();
    for (game, &Agent { weight, .. }) in games.iter().zip(agents) {
        if game.outcome == ZeldaOutcome::Death && weight > 0.0 {
            let tile = game.position.map(|pixels| pixels.div_euclid(TILE));
            let (sum, middle) = squares
                .entry(tile.map(|side| side.div_euclid(SQUARE)))
                .or_default();
            *sum += weight;
            *middle = [0, 1].map(|axis| middle[axis] + weight * f64::from(tile[axis]));
        }
    }
    let place = |(sum, middle): (f64, [f64; 2])| {
        let [x, y] = middle.map(|side| (side / sum).round() as i32);
        DeathPlace {
            x,
            y,
            share: tidy(sum / total),
        }
    };
    let mut places: Vec<_> = squares.into_values().map(place).collect();
    places.sort_by(|a, b| b.share.total_cmp(&a.share));
    places
}

pub(super) fn play_all<'l>(
    agents: &[Agent],
    level: &'l Level,
    max_ticks: usize,
) -> Result<Vec<ZeldaGame<'l>>, Error> {
    parallel::try_map(agents.iter(), |agent| agent.play_level(level, max_ticks))
}

impl PopulationReport {
    pub(super) fn of(games: &[ZeldaGame<'_>], agents: &[Agent], fitted: bool) -> Self {
        let reports: Vec<_> = games.iter().map(GameReport::of).collect();
        Self {
            outcomes: Outcomes::of(reports.iter().zip(agents.iter().map(|agent| agent.weight))),
            deaths: places_of_death(games, agents),
            fitted,
        }
    }
}

impl Agents {
    /// So many agents with random habits, for want of any that were fitted to people.
    pub fn assumed(count: usize) -> Self {
        let generator = &mut Seed::new(0).generator();
        let agent = |number| {
            let value = |&name: &&str| match name {
                "objective" | "exploration" => generator.random_range(50..=100),
                _ if generator.random() => 0,
                _ => generator.random_range(0..=70),
            };
            let values: Vec<_> = POPULATION_PARAMETERS.iter().map(value).collect();
            Agent::new(
                format!("assumed-{number}"),
                POPULATION_PARAMETERS,
                &values,
                &Fitting::default(),
            )
        };
        Self::new((1..=count).map(agent).collect())
    }

    /// What its population predicts for a level, playing for at most so many ticks.
    pub fn predict(
        &self,
        level: &Level,
        max_ticks: usize,
        cancellation: &Cancellation,
    ) -> Result<PopulationReport, Error> {
        let is_fitted = !self.population.is_empty();
        let agents = if is_fitted {
            &self.population
        } else {
            &self.agents
        };
        let play = |agent: &Agent| {
            cancellation.check()?;
            agent.play_level(level, max_ticks)
        };
        Ok(PopulationReport::of(
            &parallel::try_map(agents.iter(), play)?,
            agents,
            is_fitted,
        ))
    }
}

impl fmt::Display for PopulationReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcomes {
            win_rate,
            ticks,
            coins,
            kills,
        } = self.outcomes;
        let who = if self.fitted {
            "Of the fitted population"
        } else {
            "Of these agents"
        };
        writeln!(
            f,
            "{who}, {:.0}% win. Medians: ticks {ticks}, coins {coins}, kills {kills}.",
            100.0 * win_rate
        )?;
        for DeathPlace { x, y, share } in self
            .deaths
            .iter()
            .take(PLACES_SHOWN)
            .filter(|place| place.share >= 0.01)
        {
            writeln!(
                f,
                "{:.0}% die near x = {x}, y = {y}, in tiles from the start.",
                100.0 * share
            )?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_goes_by_weight() {
        assert_eq!(
            weighted_median(vec![(9.0, 1.0), (1.0, 1.0), (4.0, 1.0)]),
            4.0
        );
        assert_eq!(
            weighted_median(vec![(9.0, 3.0), (1.0, 1.0), (4.0, 1.0)]),
            9.0
        );
    }
}
