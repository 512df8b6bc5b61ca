//! The scores of the International Planning Competition, and ratios against the first planner.

use super::Benchmark;
use super::cell::{Cell, Status};

/// Start-up alone takes about this long, and it keeps ratios finite.
pub(super) const LEAST_SECONDS: f64 = 0.001;
/// A task is slow for a planner that needs this long.
pub(super) const SLOW_SECONDS: f64 = 2.0;

#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct Score {
    pub(super) name: String,
    pub(super) solved: usize,
    pub(super) invalid: usize,
    pub(super) agile: f64,
    pub(super) quality: f64,
    /// Geometric means of this planner's figure over the first's, on the tasks that both solve.
    pub(super) time_ratio: Option<f64>,
    pub(super) time_ratio_when_slow: Option<f64>,
    pub(super) cost_ratio: Option<f64>,
}

/// 1 within a second, and falling with the logarithm of the time to 0 at the limit.
fn agile(seconds: f64, limit: f64) -> f64 {
    if seconds <= 1.0 || limit <= 1.0 { 1.0 } else { (1.0 - seconds.ln() / limit.ln()).max(0.0) }
}

fn quality(cost: f64, best: f64) -> f64 {
    if cost <= best { 1.0 } else { best / cost }
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = ratios.map(f64::ln).filter(|logarithm| logarithm.is_finite());
    crate::stats::Interval::of(logarithms).mean.map(f64::exp)
}

impl Cell {
    pub(super) fn seconds(&self) -> f64 {
        self.usage.cpu_seconds.max(LEAST_SECONDS)
    }
}

impl Benchmark<'_> {
    pub(super) fn scores(&self) -> Vec<Score> {
        let score = |(planner, name): (usize, &String)| {
            let solved = || {
                self.rows
                    .iter()
                    .filter_map(|(_, cells)| Some((cells, &cells[planner], cells[planner].cost?)))
            };
            let best = |cells: &[Cell]| {
                cells.iter().filter_map(|cell| cell.cost).fold(f64::INFINITY, f64::min)
            };
            let time_ratio = |from: f64| {
                let both = solved()
                    .filter(|(cells, own, _)| cells[0].cost.is_some() && own.seconds() >= from);
                geometric_mean(both.map(|(cells, own, _)| own.seconds() / cells[0].seconds()))
            };
            Score {
                name: name.clone(),
                solved: solved().count(),
                invalid: self
                    .rows
                    .iter()
                    .filter(|(_, cells)| cells[planner].status == Status::Invalid)
                    .count(),
                agile: solved().fold(0.0, |sum, (_, own, _)| {
                    sum + agile(own.seconds(), self.settings.seconds())
                }),
                quality: solved()
                    .fold(0.0, |sum, (cells, _, cost)| sum + quality(cost, best(cells))),
                time_ratio: time_ratio(0.0),
                time_ratio_when_slow: time_ratio(SLOW_SECONDS),
                cost_ratio: geometric_mean(
                    solved().filter_map(|(cells, _, cost)| Some(cost / cells[0].cost?)),
                ),
            }
        };
        self.planners.iter().enumerate().map(score).collect()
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
