//! What a level will feel like, by playing it many times.

use super::feeling::History;
use super::{Player, Sensation};
use questlab_pddl::Diagnostic;
use questlab_search::Seed;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// The outlook for one challenge.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Part {
    /// The chance of getting this far.
    pub reached: f64,
    /// The chance that a player who does gives up here.
    pub quit: f64,
    /// How often such a player feels each of [`Sensation::ALL`] here.
    pub sensations: [f64; 6],
}

/// The outlook for a level.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// One for each challenge.
    pub parts: Vec<Part>,
}

/// When the Expected Punishment at a challenge counts as a spike.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spike {
    /// It is felt at least this often on one visit.
    pub least: f64,
    /// And at least this many times as often as at the median challenge.
    pub ratio: f64,
}

impl Default for Spike {
    fn default() -> Self {
        Self {
            least: 1.0,
            ratio: 2.0,
        }
    }
}

impl Spike {
    /// The positions of the spikes among these counts, highest first.
    pub fn find(&self, punishments: &[f64]) -> Vec<usize> {
        let mut order: Vec<_> = (0..punishments.len()).collect();
        order.sort_by(|&a, &b| punishments[b].total_cmp(&punishments[a]));
        let median = order
            .get(order.len() / 2)
            .filter(|_| order.len() > 1)
            .map_or(0.0, |&middle| punishments[middle]);
        order.retain(|&at| {
            punishments[at] > 0.0 && punishments[at] >= self.least.max(self.ratio * median)
        });
        order
    }
}

impl Part {
    /// How often a player who gets here feels Expected Punishment.
    pub fn frustration(&self) -> f64 {
        self.sensations[Sensation::ExpectedPunishment as usize]
    }
}

impl Forecast {
    /// From the counts of so many plays.
    pub(super) fn averaging(totals: Vec<Part>, plays: u32) -> Self {
        let part = |total: Part| {
            let visits = total.reached.max(1.0);
            Part {
                reached: total.reached / f64::from(plays.max(1)),
                quit: total.quit / visits,
                sensations: total.sensations.map(|count| count / visits),
            }
        };
        Self {
            parts: totals.into_iter().map(part).collect(),
        }
    }

    /// The chance of giving up anywhere.
    pub fn quit(&self) -> f64 {
        self.parts.iter().map(|part| part.reached * part.quit).sum()
    }

    /// How often Expected Punishment is felt in one play.
    pub fn frustration(&self) -> f64 {
        self.parts
            .iter()
            .map(|part| part.reached * part.frustration())
            .sum()
    }
}

impl Player {
    /// Plays challenges of these types so many times.
    pub fn simulate(
        &self,
        level: &[impl AsRef<str>],
        plays: u32,
        seed: Seed,
    ) -> Result<Forecast, Diagnostic> {
        let skills = level
            .iter()
            .map(|kind| self.skill(kind.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        let mut totals = vec![Part::default(); level.len()];
        let generator = &mut seed.generator();
        for _ in 0..plays {
            let mut histories = vec![History::default(); self.skills.len()];
            for (total, &(kind, skill)) in totals.iter_mut().zip(&skills) {
                let attempt = |_| {
                    let roll: f64 = generator.random();
                    total.sensations[self.outlook.feel(histories[kind], roll < skill) as usize] +=
                        1.0;
                    histories[kind].push(match (self.is_graded, roll < skill) {
                        (false, has_passed) => 100.0 * f64::from(has_passed),
                        (true, true) => 100.0 - 50.0 * roll / skill,
                        (true, false) => 50.0 * (1.0 - roll) / (1.0 - skill),
                    });
                    roll < skill
                };
                let has_passed = (0..self.patience).any(attempt);
                total.reached += 1.0;
                if !has_passed {
                    total.quit += 1.0;
                    break;
                }
            }
        }
        Ok(Forecast::averaging(totals, plays))
    }
}
