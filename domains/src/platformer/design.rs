//! Levels without forks as genomes, and how well they meet a designer's target.

use super::{Level, TYPES};
use questlab_pddl::Diagnostic;
use questlab_personas::affect::Player;
use questlab_search::Generator;
use questlab_search::evolution::Variation;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// What a designer wants of a level, for a mix of players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Target {
    /// The chance that an attempt fails, at even steps from the first challenge to the last.
    /// If empty, only the cap counts.
    pub curve: Vec<f64>,
    /// The most players that may give up, as a share.
    pub max_quit: f64,
}

impl Default for Target {
    fn default() -> Self {
        Self { curve: vec![0.05, 0.6], max_quit: 0.05 }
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
        Self { redrawn: 1.0, ..self }
    }

    /// The genome of the start.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// The types of a genome's challenges.
    pub fn types(genome: &[u8]) -> Vec<&'static str> {
        genome.iter().map(|&kind| TYPES[usize::from(kind) % TYPES.len()]).collect()
    }

    /// The level of a genome.
    pub fn level(genome: &[u8]) -> Level {
        Level::straight(&genome.iter().map(|kind| kind % TYPES.len() as u8).collect::<Vec<_>>())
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
        self.start.iter().map(|&kind| redraw(kind, self.redrawn, generator)).collect()
    }

    fn breed(&self, parents: [&Vec<u8>; 2], generator: &mut Generator) -> Vec<u8> {
        let gene = |at: usize| {
            redraw(
                parents[usize::from(generator.random::<bool>())][at],
                1.5 / self.start.len() as f64,
                generator,
            )
        };
        (0..self.start.len()).map(gene).collect()
    }
}

impl Target {
    /// The wanted difficulty at one of so many challenges.
    pub fn wanted(&self, position: usize, challenges: usize) -> Option<f64> {
        let along = position as f64 / challenges.saturating_sub(1).max(1) as f64
            * self.curve.len().checked_sub(1)? as f64;
        let (before, after) =
            (self.curve.get(along as usize)?, self.curve.get(along.ceil() as usize)?);
        Some(before + (after - before) * along.fract())
    }

    /// The mean chance that an attempt by these players fails.
    pub fn difficulty(kind: &str, players: &[Player]) -> f64 {
        players
            .iter()
            .map(|player| 1.0 - player.skills.get(kind).unwrap_or(&0.0) / 100.0)
            .sum::<f64>()
            / players.len() as f64
    }

    /// The root mean square gap to the curve, and the share of players who give up.
    pub fn assess(&self, level: &[&str], players: &[Player]) -> Result<(f64, f64), Diagnostic> {
        let gaps = level.iter().enumerate().filter_map(|(at, kind)| {
            Some(Self::difficulty(kind, players) - self.wanted(at, level.len())?)
        });
        let quits = players
            .iter()
            .map(|player| Ok(player.forecast(level)?.quit()))
            .sum::<Result<f64, Diagnostic>>()?;
        Ok((
            (gaps.map(|gap| gap * gap).sum::<f64>() / level.len().max(1) as f64).sqrt(),
            quits / players.len() as f64,
        ))
    }

    /// Higher is better. Any level under the cap beats any level over it.
    pub fn fitness(&self, level: &[&str], players: &[Player]) -> f64 {
        let (gap, quit) = self.assess(level, players).unwrap_or((1.0, 1.0));
        if quit <= self.max_quit { -gap } else { -1.0 - quit }
    }
}
