//! Goal orders from how players rate a quest's outcomes.
//!
//! The players are split at the threshold on a trait that best separates their ratings. A split
//! stands only if it beats the best split of shuffled players, so noise proposes nothing.

use super::TRAITS;
use questlab_search::Seed;
use rand::seq::SliceRandom;
use serde::Serialize;

const LEAST_GROUP: usize = 5;
/// Below this, even a strong preference is more often missed than found.
const ENOUGH_PLAYERS: usize = 20;
const SHUFFLES: usize = 999;
const ALPHA: f64 = 0.05;
const MAX_CONDITIONS: usize = 2;

/// An order of goals, for the players who meet its conditions.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct GoalOrder {
    /// PDDL conditions that must all hold.
    pub when: Vec<String>,
    /// The goals, best liked first.
    pub goals: Vec<String>,
    /// The players that it rests on.
    pub players: usize,
    /// The chance that noise gives as clear a split as its last condition.
    pub p_value: Option<f64>,
}

/// Orders that cover every player.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Proposal {
    /// The orders.
    pub orders: Vec<GoalOrder>,
    /// Whether there are too few players to rely on them.
    pub too_small: bool,
}

/// A player's traits, and a rating for each goal.
type Rater<'a> = (&'a [f64; 5], &'a [f64]);

fn ranking(raters: &[Rater<'_>], goals: &[String]) -> Vec<String> {
    let total = |goal: usize| raters.iter().map(|rater| rater.1[goal]).sum::<f64>();
    let mut order: Vec<_> = (0..goals.len()).collect();
    order.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
    order.into_iter().map(|goal| goals[goal].clone()).collect()
}

/// The variance between the groups, the trait and the threshold.
fn best_split(raters: &[Rater<'_>]) -> Option<(f64, usize, f64)> {
    let count = raters.len();
    let goals = raters.first()?.1.len();
    let totals: Vec<f64> = (0..goals)
        .map(|goal| raters.iter().map(|rater| rater.1[goal]).sum())
        .collect();
    let mut sorted = raters.to_vec();
    let mut best = None::<(f64, usize, f64)>;
    for axis in 0..TRAITS.len() {
        sorted.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let mut sums = vec![0.0; goals];
        for (below, pair) in (1..).zip(sorted.windows(2)) {
            for (sum, rating) in sums.iter_mut().zip(pair[0].1) {
                *sum += rating;
            }
            let excess = sums
                .iter()
                .zip(&totals)
                .map(|(sum, total)| sum - total * below as f64 / count as f64);
            let gain = excess.map(|excess| excess * excess).sum::<f64>()
                / (below * (count - below)) as f64;
            if below.min(count - below) >= LEAST_GROUP
                && pair[0].0[axis] < pair[1].0[axis]
                && best.is_none_or(|best| gain > best.0)
            {
                best = Some((gain, axis, pair[0].0[axis].midpoint(pair[1].0[axis])));
            }
        }
    }
    best
}

fn split(raters: &[Rater<'_>], order: GoalOrder, seed: Seed, out: &mut Vec<GoalOrder>) {
    if let Some((gain, axis, threshold)) =
        best_split(raters).filter(|_| order.when.len() < MAX_CONDITIONS)
    {
        let generator = &mut seed.generator();
        let mut ratings = raters.iter().map(|rater| rater.1).collect::<Vec<_>>();
        let is_matched = |_: &usize| {
            ratings.shuffle(generator);
            let shuffled: Vec<_> = raters
                .iter()
                .map(|rater| rater.0)
                .zip(ratings.iter().copied())
                .collect();
            best_split(&shuffled).is_some_and(|best| best.0 >= gain - 1e-12)
        };
        let p_value = (1 + (0..SHUFFLES).filter(is_matched).count()) as f64 / (1 + SHUFFLES) as f64;
        let (high, low): (Vec<_>, Vec<_>) =
            raters.iter().partition(|rater| rater.0[axis] >= threshold);
        if p_value <= ALPHA && ranking(&high, &order.goals) != ranking(&low, &order.goals) {
            for (sign, group) in [(">=", high), ("<", low)] {
                let when = [
                    &order.when[..],
                    &[format!("({sign} ({}) {threshold})", TRAITS[axis])],
                ]
                .concat();
                split(
                    &group,
                    GoalOrder {
                        when,
                        p_value: Some(p_value),
                        ..order.clone()
                    },
                    seed.named(sign),
                    out,
                );
            }
            return;
        }
    }
    out.push(GoalOrder {
        goals: ranking(raters, &order.goals),
        players: raters.len(),
        ..order
    });
}

/// Proposes orders from each player's traits and ratings, which follow the order of `goals`.
/// Players with another number of ratings are left out.
pub fn propose_orders(goals: &[String], players: &[([f64; 5], Vec<f64>)], seed: Seed) -> Proposal {
    let players: Vec<_> = players
        .iter()
        .filter(|(_, ratings)| ratings.len() == goals.len())
        .collect();
    // Some people rate everything high, which says nothing about order.
    let centred = |ratings: &[f64]| {
        ratings
            .iter()
            .map(|rating| rating - ratings.iter().sum::<f64>() / ratings.len() as f64)
            .collect()
    };
    let ratings: Vec<Vec<f64>> = players
        .iter()
        .map(|(_, ratings)| centred(ratings))
        .collect();
    let raters: Vec<_> = players
        .iter()
        .zip(&ratings)
        .map(|((traits, _), ratings)| (traits, &ratings[..]))
        .collect();
    let mut orders = Vec::new();
    split(
        &raters,
        GoalOrder {
            when: Vec::new(),
            goals: goals.to_vec(),
            players: 0,
            p_value: None,
        },
        seed,
        &mut orders,
    );
    Proposal {
        orders,
        too_small: players.len() < ENOUGH_PLAYERS,
    }
}
