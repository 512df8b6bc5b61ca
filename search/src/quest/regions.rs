//! The thresholds on a score cut its range into regions in which every condition acts alike.

use super::scores::{COUNT, range};
use super::world::{Grounding, World};
use super::{Library, Scores};
use questlab_pddl::task::{Comparison, Condition, FluentId};
use questlab_pddl::{Diagnostic, Error, OpId, tidy};
use std::ops::Range;
use std::sync::Arc;

/// A set of scores, one bit each.
pub(super) type ScoreSet = u16;

pub(super) struct Regions {
    /// For each score, one value from each region.
    pub(super) values: [Vec<f64>; COUNT],
    /// False if some comparison is no plain threshold, so that its scores are only sampled.
    pub(super) is_exact: bool,
}

impl Grounding {
    fn scores_read_by(&self, comparison: &Comparison) -> ScoreSet {
        self.scores_among(&comparison.fluents())
    }

    /// The scores that flow into other numbers, where no threshold shows what they do.
    pub(super) fn scores_in_effects(&self) -> ScoreSet {
        let effects = self.task.operators().iter().flat_map(|operator| operator.effects());
        effects.fold(0, |read, effect| read | self.scores_among(&effect.operands()))
    }

    fn scores_among(&self, fluents: &[FluentId]) -> ScoreSet {
        (0..COUNT)
            .filter(|&score| self.scores[score].is_some_and(|fluent| fluents.contains(&fluent)))
            .map(|score| 1 << score)
            .sum()
    }

    pub(super) fn scores_read<'c>(
        &self,
        conditions: impl IntoIterator<Item = &'c Condition>,
    ) -> ScoreSet {
        let mut read = 0;
        conditions.into_iter().for_each(|condition| {
            condition.for_each_comparison(&mut |comparison| read |= self.scores_read_by(comparison))
        });
        read
    }

    pub(super) fn conditions_of(&self, op: OpId) -> impl Iterator<Item = &Condition> {
        let operator = self.task.operator(op);
        operator.effects().iter().map(|effect| effect.condition()).chain([operator.precondition()])
    }

    pub(super) fn instances_of(&self, query: usize) -> impl Iterator<Item = &Condition> {
        self.task.queries()[query].iter().map(|instance| instance.condition())
    }
}

impl Regions {
    pub(super) fn new<'c>(
        grounding: &Arc<Grounding>,
        conditions: impl IntoIterator<Item = &'c Condition>,
        sampled: ScoreSet,
    ) -> Self {
        let mut comparisons = Vec::new();
        conditions.into_iter().for_each(|condition| {
            condition.for_each_comparison(&mut |comparison| comparisons.push(comparison))
        });
        let mut is_exact = true;
        let values = std::array::from_fn(|score| {
            let relevant: Vec<_> = comparisons
                .iter()
                .filter(|found| grounding.scores_read_by(found) >> score & 1 == 1)
                .collect();
            let (low, high) = range(score).into_inner();
            let mut cuts: Vec<_> =
                relevant.iter().filter_map(|found| Some(found.threshold()?.1)).collect();
            let is_sampled = cuts.len() < relevant.len() || sampled >> score & 1 == 1;
            cuts.extend(
                (1..4)
                    .filter(|_| is_sampled)
                    .map(|quarter| low + (high - low) * f64::from(quarter) / 4.0),
            );
            cuts.retain(|cut| range(score).contains(cut));
            cuts.extend([low, high]);
            cuts.sort_by(f64::total_cmp);
            cuts.dedup();
            let between = cuts.windows(2).map(|pair| tidy(pair[0].midpoint(pair[1])));
            let mut signatures = indexmap::IndexSet::new();
            let is_new = |&value: &f64| {
                let mut scores = Scores::default();
                scores.0[score] = value;
                let world = World::new(Arc::clone(grounding), scores);
                signatures.insert(
                    relevant
                        .iter()
                        .map(|found| found.holds(world.state.view()))
                        .collect::<Vec<_>>(),
                ) || is_sampled
            };
            is_exact &= !is_sampled;
            [Scores::default().0[score]]
                .into_iter()
                .chain(between)
                .chain(cuts.iter().copied())
                .filter(is_new)
                .collect()
        });
        Self { values, is_exact }
    }

    /// The number of ways to choose a region for each of `varied`.
    pub(super) fn count(&self, varied: ScoreSet) -> usize {
        let scores = (0..COUNT).filter(|score| varied >> score & 1 == 1);
        scores.fold(1, |count, score| count.saturating_mul(self.values[score].len()))
    }

    /// `base` with the scores of `varied` in the combinations of regions that have these numbers.
    pub(super) fn combinations(
        &self,
        base: Scores,
        varied: ScoreSet,
        numbers: Range<usize>,
    ) -> impl Iterator<Item = Scores> {
        let numbers = numbers.start..numbers.end.min(self.count(varied));
        let varied = move || (0..COUNT).filter(move |score| varied >> score & 1 == 1);
        numbers.map(move |mut number| {
            let mut scores = base;
            for score in varied() {
                scores.0[score] = self.values[score][number % self.values[score].len()];
                number /= self.values[score].len();
            }
            scores
        })
    }
}

impl Library {
    /// Every player must have a goal order in every quest.
    pub(super) fn check_orders(&self) -> Result<(), Error> {
        let (grounding, mut errors) = (&self.grounding, Vec::new());
        for (name, quest) in &self.definitions.quests {
            let conditions = || {
                quest
                    .orders
                    .iter()
                    .filter_map(|order| order.condition)
                    .flat_map(|query| grounding.instances_of(query))
            };
            let mut is_about_player = true;
            for condition in conditions() {
                condition.for_each_literal(&mut |_| is_about_player = false);
                condition.for_each_comparison(&mut |found| {
                    is_about_player &=
                        found.threshold().is_some() && grounding.scores_read_by(found) != 0
                });
            }
            let uncovered = || {
                let (regions, read) =
                    (Regions::new(grounding, conditions(), 0), grounding.scores_read(conditions()));
                let has_no_order = |scores: &Scores| {
                    grounding
                        .order_in(
                            &quest.orders,
                            World::new(Arc::clone(grounding), *scores).state.view(),
                        )
                        .is_none()
                };
                let player = regions
                    .combinations(Scores::default(), read, 0..1_000_000)
                    .find(has_no_order)?;
                let named = player
                    .named()
                    .into_iter()
                    .enumerate()
                    .filter(|(score, _)| read >> score & 1 == 1);
                Some(
                    named
                        .map(|(_, (name, value))| format!("{name} {value}"))
                        .collect::<Vec<_>>()
                        .join(" and "),
                )
            };
            let fault = if !is_about_player {
                Diagnostic::error(format!(
                    "an order of `{name}` must only compare the player's scores with numbers"
                ))
            } else if quest.orders.iter().all(|order| order.condition.is_some())
                && let Some(player) = uncovered()
            {
                Diagnostic::error(format!("`{name}` has no goal order for a player with {player}"))
                    .with_help("add a last order without `when`")
            } else {
                continue;
            };
            errors.push(fault.at(self.definitions.source.locate(quest.span.clone())));
        }
        Error::check(errors).map(drop)
    }
}
