//! What all the runs say together: how much less personas agree in evolved worlds than in the others.

use super::lab::Winnability;
use super::measure::MeasuredWorld;
use super::run::{Arm, Run};
use crate::stats::{Interval, PairedTest};
use questlab_personas::Endings;
use serde::Serialize;

/// The agreement in one arm less that in the evolved worlds, run by run.
pub(super) struct Effect {
    /// One for each run that has worlds in both arms.
    pub(super) differences: Vec<f64>,
    pub(super) test: PairedTest,
    /// The same if every unproved answer went against the hypothesis.
    pub(super) at_worst: PairedTest,
    /// And if every one went for it.
    pub(super) at_best: PairedTest,
    /// The mean agreement over those runs, in evolved worlds and in the other arm.
    pub(super) means: [Option<f64>; 2],
}

impl Effect {
    pub(super) fn new(runs: &[Run], other: Arm, alpha: f64) -> Self {
        let pairs = |evolved_end, other_end| {
            runs.iter().filter_map(move |run| {
                let evolved = run.sample(Arm::Evolved).agreement(evolved_end)?;
                Some([evolved, run.sample(other).agreement(other_end)?])
            })
        };
        let differences = |evolved_end, other_end| -> Vec<f64> {
            pairs(evolved_end, other_end)
                .map(|[evolved, other]| other - evolved)
                .collect()
        };
        let measured = differences(|tally| tally.ratio, |tally| tally.ratio);
        let mean = |side: usize| {
            Interval::of(pairs(|tally| tally.ratio, |tally| tally.ratio).map(|pair| pair[side]))
                .mean
        };
        Self {
            test: PairedTest::new(&measured, alpha),
            at_worst: PairedTest::new(
                &differences(|tally| tally.upper, |tally| tally.lower),
                alpha,
            ),
            at_best: PairedTest::new(
                &differences(|tally| tally.lower, |tally| tally.upper),
                alpha,
            ),
            differences: measured,
            means: [0, 1].map(mean),
        }
    }
}

/// One arm over all the runs.
#[derive(Serialize)]
pub(super) struct ArmTotals {
    pub(super) worlds: usize,
    /// The worlds that were passed over.
    pub(super) unwinnable: usize,
    pub(super) unsettled: usize,
    pub(super) mean_size: Option<f64>,
    /// The mean over the runs, and the ends of its range.
    pub(super) agreement: Option<f64>,
    pub(super) agreement_lower: Option<f64>,
    pub(super) agreement_upper: Option<f64>,
    pub(super) unproved: u64,
    pub(super) endings: Endings,
}

pub(super) fn worlds(runs: &[Run], arm: Arm) -> impl Iterator<Item = &MeasuredWorld> {
    runs.iter().flat_map(move |run| &run.sample(arm).worlds)
}

impl ArmTotals {
    pub(super) fn new(runs: &[Run], arm: Arm) -> Self {
        let samples = || runs.iter().map(|run| run.sample(arm));
        let left_out = |reason: Winnability| {
            samples()
                .flat_map(|sample| &sample.left_out)
                .filter(|&&found| found == reason)
                .count()
        };
        let mean = |end| Interval::of(samples().filter_map(|sample| sample.agreement(end))).mean;
        Self {
            worlds: worlds(runs, arm).count(),
            unwinnable: left_out(Winnability::Unwinnable),
            unsettled: left_out(Winnability::Unsettled),
            mean_size: Interval::of(worlds(runs, arm).map(|world| world.size as f64)).mean,
            agreement: mean(|tally| tally.ratio),
            agreement_lower: mean(|tally| tally.lower),
            agreement_upper: mean(|tally| tally.upper),
            unproved: worlds(runs, arm)
                .map(|world| world.between_personas.unproved)
                .sum(),
            endings: worlds(runs, arm)
                .flat_map(|world| world.endings.iter().copied())
                .collect(),
        }
    }
}
