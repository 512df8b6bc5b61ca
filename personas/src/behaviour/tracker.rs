//! A player's average behaviour so far, in constant time and memory.

use super::{BehaviourModel, Extractor, GameEvent};
use questlab_pddl::Diagnostic;
use serde::{Deserialize, Serialize};

/// Medians are taken over predictions rounded to this many steps in a unit.
const STEPS: f64 = 200.0;

/// How windows are averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Average {
    /// The mean, as in the paper.
    #[default]
    Mean,
    /// The median, to the nearest 0.005. An odd window sways it less.
    Median,
}

/// Follows one player. It can be saved with serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracker {
    extractor: Extractor,
    average: Average,
    windows: u32,
    sums: [f64; 5],
    histograms: [Vec<(i16, u32)>; 5],
}

/// Refuses events that would end more windows than can be held.
pub fn check_window_count(windows: usize, most: usize) -> Result<(), Diagnostic> {
    if windows <= most {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "these events span {windows} windows, and the limit is {most}"
    ))
    .with_help("times are seconds since the start of play"))
}

impl Tracker {
    /// The most windows that one call of [`Self::push_all`] may end.
    pub const MAX_WINDOWS: usize = 100_000;

    /// For the windows that this model reads.
    pub fn new(model: &BehaviourModel, average: Average) -> Result<Self, Diagnostic> {
        Ok(Self {
            extractor: Extractor::new(model.window_seconds())?,
            average,
            windows: 0,
            sums: [0.0; 5],
            histograms: Default::default(),
        })
    }

    /// Takes the next event, and gives a prediction for each window that has ended.
    pub fn push(
        &mut self,
        event: &GameEvent,
        model: &BehaviourModel,
    ) -> Result<Vec<[f64; 5]>, Diagnostic> {
        let predictions: Vec<_> = self
            .extractor
            .push(event)?
            .iter()
            .map(|features| model.predict(features))
            .collect();
        for prediction in &predictions {
            self.add(prediction);
        }
        Ok(predictions)
    }

    /// The same for several events, of which it takes all or none.
    pub fn push_all(
        &mut self,
        events: &[GameEvent],
        model: &BehaviourModel,
    ) -> Result<Vec<[f64; 5]>, Diagnostic> {
        check_window_count(self.extractor.check(events)?, Self::MAX_WINDOWS)?;
        let mut predictions = Vec::new();
        for event in events {
            predictions.extend(self.push(event, model)?);
        }
        Ok(predictions)
    }

    fn add(&mut self, prediction: &[f64; 5]) {
        self.windows = self.windows.saturating_add(1);
        for ((sum, histogram), value) in self
            .sums
            .iter_mut()
            .zip(&mut self.histograms)
            .zip(prediction)
        {
            *sum += value;
            let step = (value * STEPS).round() as i16;
            match histogram.binary_search_by_key(&step, |bin| bin.0) {
                Ok(at) => histogram[at].1 = histogram[at].1.saturating_add(1),
                Err(at) => histogram.insert(at, (step, 1)),
            }
        }
    }

    /// The average on each axis. `None` until a window has ended.
    pub fn averages(&self) -> Option<[f64; 5]> {
        let ranked = |axis: usize, rank: u32| {
            let mut passed = 0_u64;
            let bin = self.histograms[axis].iter().find(|bin| {
                passed += u64::from(bin.1);
                passed > rank.into()
            });
            bin.map_or(0.0, |bin| f64::from(bin.0) / STEPS)
        };
        (self.windows > 0).then(|| {
            std::array::from_fn(|axis| match self.average {
                Average::Mean => self.sums[axis] / f64::from(self.windows),
                Average::Median => {
                    ranked(axis, (self.windows - 1) / 2).midpoint(ranked(axis, self.windows / 2))
                }
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outlier_moves_the_mean_and_not_the_median() {
        let model = BehaviourModel::train(
            &[],
            10.0,
            &Default::default(),
            questlab_search::Seed::new(1),
        );
        for (average, expected) in [(Average::Mean, 0.25), (Average::Median, 0.625)] {
            let mut tracker = Tracker::new(&model, average).unwrap();
            assert_eq!(tracker.averages(), None);
            for &value in &[0.75, -1.0, 0.5, 0.75] {
                tracker.add(&[value; 5]);
            }
            assert_eq!(tracker.averages(), Some([expected; 5]));
        }
    }
}
