//! Fits a weighted population of agents to players, on the outcomes and the keys of their games.
//!
//! 1. MAP-Elites evolves agents, with one niche for each player: those that play most like that player.
//! 2. Each player elects the few agents nearest to them, on all the levels at once.
//! 3. Raking then shifts the weights until wins, times, coins and kills are spread as the players' are.

use super::manifest::AgentsManifest;
use super::outlook::weighted_median;
use crate::experiment::Job;
use indexmap::IndexMap;
use questlab_domains::zelda::{Level, POPULATION_PARAMETERS, ZeldaGame, ZeldaOutcome};
use questlab_pddl::{Error, tidy};
use questlab_search::evolution::{Evolution, Objective, Strategy, Variation, either};
use questlab_search::{Generator, Seed};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// A run fits several populations, so each gets at most so many generations.
const MAX_GENERATIONS: usize = 30;
const AGENTS_PER_PLAYER: usize = 6;
/// The chance that a parameter is drawn as 0. Most people lack most habits, and many never seek a fight.
const ABSENCE: f64 = 1.0 / 3.0;
const RAKING_ROUNDS: usize = 30;
/// Raking changes no weight by more than this factor, so that a few agents cannot become the population.
const MOST_SHIFT: f64 = 20.0;

/// How much each of [`Habits`] counts in a distance, in units of its spread among the players.
const IMPORTANCE: [f64; 8] = [2.0, 1.5, 1.0, 1.0, 0.5, 0.5, 0.5, 0.5];
/// A spread counts as at least this, or a trait in which the players hardly differ would outweigh all.
const LEAST_SPREAD: [f64; 8] = [0.3, 0.1, 1.0, 1.0, 10.0, 0.05, 0.05, 0.05];
/// So many of them are raked.
const OUTCOMES: usize = 4;

/// One game in numbers: won, the logarithm of its ticks, coins, kills and health, and then the shares
/// of its ticks with no direction, with a diagonal one and with an attack.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Habits([f64; 8]);

/// A player's games, one for each level that they played.
pub(super) type Player = Vec<Option<Habits>>;

impl Habits {
    pub(super) fn of(game: &ZeldaGame<'_>) -> Self {
        let ticks = game.commands.len().max(1) as f64;
        let axes = |count| {
            let with = game
                .commands
                .iter()
                .filter(|one| one.direction.iter().filter(|&&sign| sign != 0).count() == count);
            with.count() as f64 / ticks
        };
        Self([
            f64::from(game.outcome == ZeldaOutcome::Win),
            libm::log(ticks),
            game.coins.into(),
            game.kills.into(),
            game.hp.max(0).into(),
            axes(0),
            axes(2),
            game.commands.iter().filter(|one| one.attacks > 0).count() as f64 / ticks,
        ])
    }
}

/// Uniform crossover, and a mutation that often takes a habit away.
struct Temperaments {
    mutation: f64,
}

impl Variation for Temperaments {
    type Genome = Vec<u8>;

    fn random(&self, generator: &mut Generator) -> Vec<u8> {
        let draw = |_| {
            if generator.random_bool(ABSENCE) {
                0
            } else {
                generator.random_range(0..=100)
            }
        };
        POPULATION_PARAMETERS.iter().map(draw).collect()
    }

    fn breed(&self, parents: [&Vec<u8>; 2], generator: &mut Generator) -> Vec<u8> {
        let mut child = self.random(generator);
        for (at, gene) in child.iter_mut().enumerate() {
            if !generator.random_bool(self.mutation) {
                *gene = either(parents, generator)[at];
            }
        }
        child
    }
}

/// How like the players an agent is.
struct Likeness<'f> {
    settings: &'f AgentsManifest,
    levels: &'f [&'f Level],
    players: &'f [Player],
    /// For each level, the weight of each trait.
    scales: Vec<[f64; 8]>,
}

#[derive(Serialize, Deserialize)]
struct Score {
    games: Vec<Habits>,
    /// The position of the nearest player, and the distance to them.
    nearest: (usize, f64),
}

fn trait_of(players: &[Player], level: usize, at: usize) -> Vec<f64> {
    players
        .iter()
        .filter_map(|player| Some(player[level]?.0[at]))
        .collect()
}

impl Likeness<'_> {
    fn distance(&self, games: &[Habits], player: &Player) -> f64 {
        let on_level = |((game, theirs), scales): ((&Habits, &Option<Habits>), &[f64; 8])| {
            let gaps = game
                .0
                .into_iter()
                .zip((*theirs)?.0)
                .map(|(ours, theirs)| (ours - theirs).abs());
            Some(
                gaps.zip(scales)
                    .map(|(gap, scale)| gap * scale)
                    .sum::<f64>(),
            )
        };
        let levels: Vec<_> = games
            .iter()
            .zip(player)
            .zip(&self.scales)
            .filter_map(on_level)
            .collect();
        levels.iter().sum::<f64>() / levels.len() as f64
    }
}

impl Objective<Vec<u8>> for Likeness<'_> {
    type Score = Score;
    type Error = Error;

    fn evaluate(&self, parameters: &Vec<u8>) -> Result<Score, Error> {
        let play = |level: &&Level| Habits::of(&self.settings.play(level, parameters));
        let games: Vec<_> = self.levels.iter().map(play).collect();
        let distances = self
            .players
            .iter()
            .map(|player| self.distance(&games, player))
            .enumerate();
        let nearest = distances
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap_or_default();
        Ok(Score { games, nearest })
    }

    fn fitness(&self, score: &Score) -> f64 {
        -score.nearest.1
    }

    fn niche(&self, score: &Score) -> Vec<i64> {
        vec![score.nearest.0 as i64]
    }
}

/// Scales the weights, in turn for each group of agents, until each group has its wanted share.
fn rake(weights: &mut [f64], groups: &[(Vec<bool>, f64)]) {
    let first = weights.to_vec();
    for (is_in, wanted) in groups.iter().cycle().take(RAKING_ROUNDS * groups.len()) {
        let inside: f64 = weights
            .iter()
            .zip(is_in)
            .filter(|one| *one.1)
            .map(|one| one.0)
            .sum();
        let share = inside / weights.iter().sum::<f64>();
        if is_in.contains(&true) && is_in.contains(&false) {
            for ((weight, &is_in), first) in weights.iter_mut().zip(is_in).zip(&first) {
                let factor = if is_in {
                    wanted / share
                } else {
                    (1.0 - wanted) / (1.0 - share)
                };
                *weight = (*weight * factor).clamp(first / MOST_SHIFT, first * MOST_SHIFT);
            }
        }
    }
}

/// For each outcome, the agents at or below the players' least value, their median, and the median of
/// each half, with the share of the players there.
fn groups(players: &[Player], agents: &[&Score]) -> Vec<(Vec<bool>, f64)> {
    let median =
        |values: &[f64]| weighted_median(values.iter().map(|&value| (value, 1.0)).collect());
    let mut groups = Vec::new();
    for level in 0..players.first().map_or(0, Vec::len) {
        for at in 0..OUTCOMES {
            let mut values = trait_of(players, level, at);
            values.sort_by(f64::total_cmp);
            let (low, high) = values.split_at(values.len() / 2);
            let cuts = values.first().copied().into_iter().chain([
                median(low),
                median(high),
                median(&values),
            ]);
            for cut in cuts.filter(|_| !low.is_empty()) {
                let share =
                    values.partition_point(|&value| value <= cut) as f64 / values.len() as f64;
                groups.push((
                    agents
                        .iter()
                        .map(|agent| agent.games[level].0[at] <= cut)
                        .collect(),
                    share,
                ));
            }
        }
    }
    groups
}

/// The parameters of each agent, with weights that add up to 1. `name` keys the work in the journal.
pub(super) fn fit(
    settings: &AgentsManifest,
    levels: &[&Level],
    players: &[Player],
    name: &str,
    job: &Job<'_>,
) -> Result<Vec<(Vec<u8>, f64)>, Error> {
    let scale = |level, at: usize| {
        let values = trait_of(players, level, at);
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f64>()
            / count;
        IMPORTANCE[at] / variance.sqrt().max(LEAST_SPREAD[at])
    };
    let scales = (0..levels.len())
        .map(|level| std::array::from_fn(|at| scale(level, at)))
        .collect();
    let space = Temperaments {
        mutation: settings.evolution.mutation,
    };
    let mut config = settings.evolution.search(POPULATION_PARAMETERS.len()).1;
    config.strategy = Strategy::MapElites;
    let likeness = Likeness {
        settings,
        levels,
        players,
        scales,
    };
    let mut evolution = Evolution::new(
        space,
        likeness,
        config,
        Seed::new(settings.seed).named(name),
    );
    for generation in 0..=settings.evolution.generations.min(MAX_GENERATIONS) {
        job.step(name, generation, &mut evolution)?;
    }

    let mut votes = IndexMap::<usize, f64>::new();
    for player in players {
        let distance = |at| {
            evolution
                .objective()
                .distance(&evolution.member(at).1.games, player)
        };
        let mut ranked: Vec<_> = (0..evolution.evaluated())
            .map(|at| (distance(at), at))
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &(_, at) in ranked.iter().take(AGENTS_PER_PLAYER) {
            *votes.entry(at).or_default() += 1.0;
        }
    }
    let (parameters, scores): (Vec<_>, Vec<_>) =
        votes.keys().map(|&at| evolution.member(at)).unzip();
    let mut weights: Vec<_> = votes.into_values().collect();
    rake(&mut weights, &groups(players, &scores));
    let total: f64 = weights.iter().sum();
    Ok(parameters
        .into_iter()
        .cloned()
        .zip(weights.iter().map(|weight| tidy(weight / total)))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raking_meets_two_shares_at_once() {
        let mut weights = [1.0; 4];
        rake(
            &mut weights,
            &[
                (vec![true, true, false, false], 0.7),
                (vec![true, false, true, false], 0.4),
            ],
        );
        let total: f64 = weights.iter().sum();
        for (weight, product) in weights.into_iter().zip([0.28, 0.42, 0.12, 0.18]) {
            assert!((weight / total - product).abs() < 1e-9, "{weights:?}");
        }
    }
}
