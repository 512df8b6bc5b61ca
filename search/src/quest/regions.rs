//! The thresholds on a score cut its range into regions in which every condition acts alike.

use super::Scores;
use super::scores::{COUNT, ScoreSet, range};
use super::world::{Grounding, World};
use questlab_pddl::task::Condition;
use questlab_pddl::tidy;
use std::ops::Range;
use std::sync::Arc;

pub(super) struct Regions {
    /// For each score, one value from each region.
    pub(super) values: [Vec<f64>; COUNT],
    /// False if some comparison is no plain threshold, so that its scores are only sampled.
    pub(super) is_exact: bool,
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
