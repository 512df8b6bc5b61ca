//! The scores of the International Planning Competition, and ratios against the first planner.

use super::benchmark::{Benchmark, Cell, Row};
use super::verdict::Status;
use indexmap::IndexSet;

/// Start-up alone takes about this long, and it keeps ratios finite.
pub(super) const LEAST_SECONDS: f64 = 0.001;
/// A task is slow for a planner that needs this long.
pub(super) const SLOW_SECONDS: f64 = 2.0;

#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct Score {
    pub(super) name: String,
    /// This and the scores leave out the void domains.
    pub(super) solved: usize,
    pub(super) invalid: usize,
    pub(super) wrong: usize,
    /// Those in which it wrote an invalid plan, or called a plan optimal that is not.
    pub(super) void_domains: IndexSet<String>,
    pub(super) agile: f64,
    pub(super) quality: f64,
    /// Geometric means of this planner's figure over the first's, on the tasks that both solve.
    pub(super) time_ratio: Option<f64>,
    pub(super) time_ratio_when_slow: Option<f64>,
    pub(super) cost_ratio: Option<f64>,
}

/// 1 within a second, and falling with the logarithm of the time to 0 at the limit.
fn agile(seconds: f64, limit: f64) -> f64 {
    if seconds <= 1.0 || limit <= 1.0 {
        1.0
    } else {
        (1.0 - seconds.ln() / limit.ln()).max(0.0)
    }
}

fn quality(loss: f64, best: f64) -> f64 {
    if loss <= best {
        1.0
    } else if loss <= 0.0 {
        loss / best
    } else {
        (best / loss).clamp(0.0, 1.0)
    }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = ratios
        .map(f64::ln)
        .filter(|logarithm| logarithm.is_finite());
    crate::stats::Interval::of(logarithms).mean.map(f64::exp)
}

impl Cell {
    pub(super) fn seconds(&self) -> f64 {
        self.outcome.usage.cpu_seconds.max(LEAST_SECONDS)
    }

    fn voids_its_domain(&self) -> bool {
        self.outcome.status == Status::Invalid
            || self.outcome.status == Status::Wrong && self.outcome.cost.is_some()
    }
}

impl Score {
    pub(super) fn counts(&self, row: &Row, planner: usize) -> bool {
        row.cells[planner].is_solved() && !self.void_domains.contains(&row.task.domain)
    }
}

impl Benchmark<'_> {
    fn score(&self, planner: usize) -> Score {
        let count = |status| {
            self.rows
                .iter()
                .filter(|row| row.cells[planner].outcome.status == status)
                .count()
        };
        let voiding = self
            .rows
            .iter()
            .filter(|row| row.cells[planner].voids_its_domain());
        let both = || {
            let pairs = self
                .rows
                .iter()
                .map(|row| (&row.cells[planner], &row.cells[0]));
            pairs.filter(|(own, first)| own.is_solved() && first.is_solved())
        };
        let time_ratio = |from: f64| {
            let slow = both().filter(|(own, _)| own.seconds() >= from);
            geometric_mean(slow.map(|(own, first)| own.seconds() / first.seconds()))
        };
        let mut score = Score {
            name: self.planners[planner].clone(),
            solved: 0,
            invalid: count(Status::Invalid),
            wrong: count(Status::Wrong),
            void_domains: voiding.map(|row| row.task.domain.clone()).collect(),
            agile: 0.0,
            quality: 0.0,
            time_ratio: time_ratio(0.0),
            time_ratio_when_slow: time_ratio(SLOW_SECONDS),
            cost_ratio: geometric_mean(
                both()
                    .filter(|(own, _)| own.outcome.is_cost_decisive)
                    .filter_map(|(own, first)| Some(own.outcome.cost? / first.outcome.cost?)),
            ),
        };
        for row in &self.rows {
            let outcome = &row.cells[planner].outcome;
            let Some(loss) = outcome.loss().filter(|_| score.counts(row, planner)) else {
                continue;
            };
            let reference = row.reference_cost.map(|figure| outcome.loss_at(figure));
            let known = row
                .best()
                .map(|(best, _)| best)
                .into_iter()
                .chain(reference);
            let first_plan = outcome
                .usage
                .first_plan_seconds
                .unwrap_or(outcome.usage.cpu_seconds);
            score.solved += 1;
            score.agile += agile(first_plan, self.settings.seconds());
            score.quality += quality(loss, known.fold(loss, f64::min));
        }
        score
    }

    pub(super) fn scores(&self) -> Vec<Score> {
        (0..self.planners.len())
            .map(|planner| self.score(planner))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_follow_the_competitions_definitions() {
        assert_eq!(
            [0.2, 1.0, 10.0, 100.0].map(|seconds| agile(seconds, 100.0)),
            [1.0, 1.0, 0.5, 0.0]
        );
        assert_eq!([quality(8.0, 6.0), quality(0.0, 0.0)], [0.75, 1.0]);
        assert!((geometric_mean([2.0, 8.0].into_iter()).unwrap() - 4.0).abs() < 1e-12);
    }
}
