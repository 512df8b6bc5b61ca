//! Regions of the scores, in each of which every condition acts alike.
//!
//! Scores that share a linear condition form a group, and are cut together. A score that is read in any
//! other way is only sampled.

use super::cells::Cutter;
use super::planes::Plane;
use crate::Scores;
use crate::library::world::Grounding;
use crate::scores::{COUNT, ScoreSet, TRAIT_SET, all_names, members, range};
use indexmap::IndexSet;
use questlab_pddl::tidy;
use questlab_task::Condition;

pub(crate) struct Group {
    pub(crate) scores: ScoreSet,
    planes: Vec<Plane>,
    /// One from each region. Those with the same traits follow each other.
    pub(crate) players: Vec<Scores>,
}

pub(crate) struct Regions {
    pub(crate) groups: Vec<Group>,
    /// The scores whose regions are not all told apart.
    pub(crate) sampled: ScoreSet,
}

/// The players who can follow on one player: a list for each group of scores that may change.
pub(crate) struct Choices<'r> {
    base: Scores,
    lists: Vec<(ScoreSet, &'r [Scores])>,
}

fn quarters(score: usize) -> [f64; 3] {
    let (low, high) = range(score).into_inner();
    [1.0, 2.0, 3.0].map(|quarter| low + (high - low) * quarter / 4.0)
}

/// The players for a score that shares no condition.
fn along(score: usize, planes: &[Plane], is_sampled: bool) -> Vec<Scores> {
    let mut cuts: Vec<_> = planes
        .iter()
        .map(|plane| tidy(-plane.constant / plane.weights[score]))
        .collect();
    if is_sampled {
        cuts.extend(quarters(score));
    }
    cuts.retain(|cut| range(score).contains(cut));
    cuts.extend([*range(score).start(), *range(score).end()]);
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    let between = cuts.windows(2).map(|pair| tidy(pair[0].midpoint(pair[1])));
    let default = Scores::default().0[score];
    let others = between
        .chain(cuts.iter().copied())
        .filter(|&value| value != default);
    let player = |value| {
        let mut player = Scores::default();
        player.0[score] = value;
        player
    };
    let mut signatures = IndexSet::<Vec<bool>>::new();
    let is_new = |player: &Scores| {
        is_sampled || signatures.insert(planes.iter().map(|plane| plane.holds(player)).collect())
    };
    [default]
        .into_iter()
        .chain(others)
        .map(player)
        .filter(is_new)
        .collect()
}

impl Regions {
    /// The regions of these conditions. The scores of `sampled` matter in further ways.
    pub(crate) fn new<'c>(
        grounding: &Grounding,
        conditions: impl IntoIterator<Item = &'c Condition>,
        mut sampled: ScoreSet,
    ) -> Self {
        let mut planes = Vec::new();
        for condition in conditions {
            condition.for_each_comparison(
                &mut |comparison| match Plane::of(comparison, grounding) {
                    Some(plane) if plane.meets_players() && !planes.contains(&plane) => {
                        planes.push(plane)
                    }
                    Some(_) => {}
                    None => sampled |= grounding.scores_read_by(comparison),
                },
            );
        }
        let mut sets: Vec<ScoreSet> = (0..COUNT).map(|score| 1 << score).collect();
        for joined in planes.iter().map(Plane::scores) {
            let union = sets.extract_if(.., |set| *set & joined != 0).sum();
            sets.push(union);
        }
        sets.sort_by_key(|set| set.trailing_zeros());
        let mut groups = Vec::new();
        for scores in sets {
            let own: Vec<_> = planes
                .iter()
                .filter(|plane| plane.scores() & scores != 0)
                .copied()
                .collect();
            let players = if scores.is_power_of_two() {
                along(
                    scores.trailing_zeros() as usize,
                    &own,
                    sampled & scores != 0,
                )
            } else {
                let samples = members(sampled & scores)
                    .flat_map(|score| quarters(score).map(|value| Plane::at(score, value)));
                let mut cutter = Cutter::new();
                let players = cutter.players(
                    scores,
                    &own.iter().copied().chain(samples).collect::<Vec<_>>(),
                );
                if !cutter.is_exact {
                    sampled |= scores;
                }
                players
            };
            groups.push(Group {
                scores,
                planes: own,
                players,
            });
        }
        groups.retain(|group| group.players.len() > 1);
        Self { groups, sampled }
    }

    /// These scores, and those that share a condition with them.
    pub(crate) fn widened(&self, read: ScoreSet) -> ScoreSet {
        self.groups_of(read)
            .fold(read, |read, group| read | group.scores)
    }

    fn groups_of(&self, read: ScoreSet) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(move |group| group.scores & read != 0)
    }

    /// `base` with the scores of `read` in any region. The traits of `settled` stay.
    pub(crate) fn choices(&self, base: Scores, read: ScoreSet, settled: ScoreSet) -> Choices<'_> {
        let mut lists = Vec::new();
        for group in self.groups_of(read) {
            let fixed = group.scores & settled & TRAIT_SET;
            let agree =
                |a: &Scores, b: &Scores| members(fixed).all(|score| a.0[score] == b.0[score]);
            let players = group
                .players
                .chunk_by(agree)
                .find(|players| agree(&players[0], &base));
            lists.extend(players.map(|players| (group.scores, players)));
        }
        Choices { base, lists }
    }

    /// What sets a player apart from the default one, in the scores of `read`.
    pub(crate) fn distinctions(&self, player: &Scores, read: ScoreSet) -> Vec<String> {
        let default = Scores::default();
        let planes = self
            .groups_of(read & !self.sampled)
            .flat_map(|group| &group.planes);
        let crossed = planes.filter(|plane| plane.holds(player) != plane.holds(&default));
        let samples =
            members(read & self.sampled).filter(|&score| player.0[score] != default.0[score]);
        crossed
            .map(|plane| plane.side_text(player))
            .chain(samples.map(|score| format!("{} = {}", all_names()[score], player.0[score])))
            .collect()
    }
}

impl Choices<'_> {
    pub(crate) fn count(&self) -> usize {
        self.lists
            .iter()
            .fold(1, |count, (_, players)| count.saturating_mul(players.len()))
    }

    /// The player with this number, which is below the count.
    pub(crate) fn player(&self, mut number: usize) -> Scores {
        let mut player = self.base;
        for &(scores, players) in &self.lists {
            for score in members(scores) {
                player.0[score] = players[number % players.len()].0[score];
            }
            number /= players.len();
        }
        player
    }
}
