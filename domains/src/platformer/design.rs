//! Levels without forks as genomes, and how well they meet a designer's target.

use super::{Level, TYPES};
use questlab_pddl::Diagnostic;
use questlab_personas::affect::{Forecast, Player};
use questlab_search::Generator;
use questlab_search::evolution::{Variation, either};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// What a designer wants of a level, for a mix of players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Target {
    /// The chance that an attempt fails, at even steps from the first challenge to the last.
    /// A curve that is empty does not count.
    pub curve: Vec<f64>,
    /// How often a player who gets there feels Expected Punishment, at even steps likewise.
    pub frustration: Vec<f64>,
    /// The most players that may give up, as a share.
    pub max_quit: f64,
}

impl Default for Target {
    fn default() -> Self {
        Self {
            curve: vec![0.05, 0.6],
            frustration: Vec::new(),
            max_quit: 0.05,
        }
    }
}

/// The levels of one length. A genome lists positions in [`TYPES`].
#[derive(Clone, Debug)]
pub struct Designs {
    start: Vec<u8>,
    /// The share of challenges that a random design does not take from the start.
    redrawn: f64,
}

impl Designs {
    /// Designs that begin as variants of a level with these types of challenge.
    pub fn around(start: &[&str]) -> Self {
        Self {
            start: start
                .iter()
                .filter_map(|name| TYPES.iter().position(|known| known == name))
                .map(|kind| kind as u8)
                .collect(),
            redrawn: 0.2,
        }
    }

    /// Designs of the same length that owe nothing to the start.
    pub fn anywhere(self) -> Self {
        Self {
            redrawn: 1.0,
            ..self
        }
    }

    /// The genome of the start.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// The types of a genome's challenges.
    pub fn types(genome: &[u8]) -> Vec<&'static str> {
        genome
            .iter()
            .map(|&kind| TYPES[usize::from(kind) % TYPES.len()])
            .collect()
    }

    /// The level of a genome.
    pub fn level(genome: &[u8]) -> Level {
        Level::straight(
            &genome
                .iter()
                .map(|kind| kind % TYPES.len() as u8)
                .collect::<Vec<_>>(),
        )
    }
}

fn redraw(kind: u8, chance: f64, generator: &mut Generator) -> u8 {
    if generator.random::<f64>() < chance {
        generator.random_range(..TYPES.len() as u8)
    } else {
        kind
    }
}

impl Variation for Designs {
    type Genome = Vec<u8>;

    fn random(&self, generator: &mut Generator) -> Vec<u8> {
        self.start
            .iter()
            .map(|&kind| redraw(kind, self.redrawn, generator))
            .collect()
    }

    fn breed(&self, parents: [&Vec<u8>; 2], generator: &mut Generator) -> Vec<u8> {
        let gene = |at: usize| {
            redraw(
                either(parents, generator)[at],
                1.5 / self.start.len() as f64,
                generator,
            )
        };
        (0..self.start.len()).map(gene).collect()
    }
}

/// A curve's value at one of so many even steps.
fn along(curve: &[f64], position: usize, steps: usize) -> Option<f64> {
    let along = position as f64 / steps.saturating_sub(1).max(1) as f64
        * curve.len().checked_sub(1)? as f64;
    let before = curve.get(along as usize)?;
    let after = curve.get(along.ceil() as usize)?;
    Some(before + (after - before) * along.fract())
}

impl Target {
    /// The wanted difficulty at one of so many challenges.
    pub fn wanted(&self, position: usize, challenges: usize) -> Option<f64> {
        along(&self.curve, position, challenges)
    }

    /// The wanted Expected Punishment there.
    pub fn wanted_frustration(&self, position: usize, challenges: usize) -> Option<f64> {
        along(&self.frustration, position, challenges)
    }

    /// The mean Expected Punishment at a challenge, among those who get there.
    pub fn felt(position: usize, forecasts: &[Forecast]) -> f64 {
        let each = forecasts
            .iter()
            .map(|forecast| forecast.parts[position].frustration());
        each.sum::<f64>() / forecasts.len() as f64
    }

    /// The mean chance that an attempt by these players fails.
    pub fn difficulty(kind: &str, players: &[Player]) -> f64 {
        players
            .iter()
            .map(|player| 1.0 - player.skills.get(kind).unwrap_or(&0.0) / 100.0)
            .sum::<f64>()
            / players.len() as f64
    }

    /// The root mean square gap to the curves, and the share of players who give up.
    pub fn assess(&self, level: &[&str], players: &[Player]) -> Result<(f64, f64), Diagnostic> {
        let forecasts = players
            .iter()
            .map(|player| player.forecast(level))
            .collect::<Result<Vec<_>, _>>()?;
        let gaps = level.iter().enumerate().flat_map(|(at, kind)| {
            [
                self.wanted(at, level.len())
                    .map(|wanted| Self::difficulty(kind, players) - wanted),
                self.wanted_frustration(at, level.len())
                    .map(|wanted| Self::felt(at, &forecasts) - wanted),
            ]
        });
        Ok((
            (gaps.flatten().map(|gap| gap * gap).sum::<f64>() / level.len().max(1) as f64).sqrt(),
            forecasts.iter().map(Forecast::quit).sum::<f64>() / players.len() as f64,
        ))
    }

    /// Higher is better. Any level under the cap beats any level over it.
    pub fn fitness(&self, level: &[&str], players: &[Player]) -> f64 {
        let (gap, quit) = self.assess(level, players).unwrap_or((1.0, 1.0));
        // A gap in Expected Punishment has no upper bound, so beyond 1/2 it is squeezed in below 1.
        let gap = if self.frustration.is_empty() || gap <= 0.5 {
            gap
        } else {
            1.0 - 0.25 / gap
        };
        if quit <= self.max_quit {
            -gap
        } else {
            -1.0 - quit
        }
    }
}
