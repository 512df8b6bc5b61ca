//! Cross-validation by player, beside two baselines. Nothing is fitted on a held-out player.

use super::Dataset;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::behaviour::{BehaviourModel, Features, Sample, Scaling, Training};
use questlab_personas::personality::TRAITS;
use questlab_search::{Seed, parallel};
use questlab_workbench::table::{Table, fixed};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

/// Keeps the linear fit stable where features sum to a constant.
const RIDGE: f64 = 1.0;

/// How well predictions match labels, over all held-out windows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    /// Pearson's correlation. It is 0 where either side is constant.
    pub r: f64,
    /// One less the share of the labels' variance that is left as error.
    pub r2: f64,
    /// The root mean square error.
    pub rmse: f64,
}

/// The result for one length of window.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// The length of a window.
    pub seconds: f64,
    /// The number of windows.
    pub samples: usize,
    /// The network, as the mean over the traits.
    #[serde(flatten)]
    pub network: Accuracy,
    /// The network, by trait.
    pub traits: indexmap::IndexMap<String, Accuracy>,
    /// Ridge regression on the same features.
    pub linear: Accuracy,
    /// Always predicting the mean of the training labels.
    pub mean: Accuracy,
}

impl Accuracy {
    fn of(pairs: &[(f64, f64)]) -> Self {
        let mean = |of: &dyn Fn(f64, f64) -> f64| {
            pairs
                .iter()
                .map(|&(predicted, actual)| of(predicted, actual))
                .sum::<f64>()
                / pairs.len() as f64
        };
        let centre_p = mean(&|p, _| p);
        let centre_a = mean(&|_, a| a);
        let spread_p = mean(&|p, _| (p - centre_p) * (p - centre_p));
        let spread_a = mean(&|_, a| (a - centre_a) * (a - centre_a));
        let covariance = mean(&|p, a| (p - centre_p) * (a - centre_a));
        let error = mean(&|p, a| (p - a) * (p - a));
        Self {
            r: if spread_p.min(spread_a) > 1e-18 {
                covariance / (spread_p * spread_a).sqrt()
            } else {
                0.0
            },
            r2: if spread_a > 1e-18 {
                1.0 - error / spread_a
            } else {
                0.0
            },
            rmse: error.sqrt(),
        }
    }

    fn mean(all: &[Self; 5]) -> Self {
        let mean = |of: fn(&Self) -> f64| all.iter().map(of).sum::<f64>() / 5.0;
        Self {
            r: mean(|one| one.r),
            r2: mean(|one| one.r2),
            rmse: mean(|one| one.rmse),
        }
    }
}

/// Solves the normal equations by Gauss-Jordan elimination. They are positive definite, so no
/// pivoting is needed, and the fixed order of operations gives the same bits on every machine.
fn fit_linear(samples: &[Sample], means: [f64; 5]) -> impl Fn(&Features) -> [f64; 5] + use<> {
    let scaling = Scaling::fit(samples);
    let mut rows = [[0.0; 37]; 32];
    for (features, labels) in samples {
        let inputs = scaling.apply(features);
        let terms: [f64; 37] = std::array::from_fn(|at| {
            if at < 32 {
                inputs[at]
            } else {
                labels[at - 32] - means[at - 32]
            }
        });
        for (row, input) in rows.iter_mut().zip(inputs) {
            for (sum, term) in row.iter_mut().zip(terms) {
                *sum += input * term;
            }
        }
    }
    for (at, row) in rows.iter_mut().enumerate().take(32) {
        row[at] += RIDGE;
    }
    for at in 0..32 {
        let pivot = rows[at].map(|value| value / rows[at][at]);
        rows = rows.map(|row| std::array::from_fn(|column| row[column] - row[at] * pivot[column]));
        rows[at] = pivot;
    }
    move |features| {
        let inputs = scaling.apply(features);
        std::array::from_fn(|axis| {
            means[axis]
                + rows
                    .iter()
                    .zip(inputs)
                    .map(|(row, input)| row[32 + axis] * input)
                    .sum::<f64>()
        })
    }
}

impl Dataset {
    /// The same windows with the labels dealt out at random: a control in which there is nothing to learn.
    pub fn shuffled(&self, seed: Seed) -> Self {
        let mut labels: Vec<_> = self
            .players
            .iter()
            .flatten()
            .map(|sample| sample.1)
            .collect();
        labels.shuffle(&mut seed.generator());
        let mut shuffled = self.clone();
        for (sample, label) in shuffled.players.iter_mut().flatten().zip(labels) {
            sample.1 = label;
        }
        shuffled
    }

    /// Deals the players into folds, and predicts each fold from the others.
    pub fn cross_validate(
        &self,
        folds: usize,
        training: &Training,
        seed: Seed,
    ) -> Result<Validation, Error> {
        if !(2..=self.players.len()).contains(&folds) {
            let refusal = Diagnostic::error(format!(
                "{} labelled players cannot be split into {folds} folds",
                self.players.len()
            ));
            return Err(refusal
                .with_help("there are two folds or more, and each needs a player")
                .into());
        }
        let mut players: Vec<_> = self.players.iter().collect();
        players.shuffle(&mut seed.generator());
        let predict = |fold: usize| {
            let part = |is_held: bool| -> Vec<Sample> {
                players
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| (at % folds == fold) == is_held)
                    .flat_map(|(_, samples)| samples.iter().copied())
                    .collect()
            };
            let known = part(false);
            let means = std::array::from_fn(|axis| {
                known.iter().map(|sample| sample.1[axis]).sum::<f64>() / known.len() as f64
            });
            let network = BehaviourModel::train(&known, self.seconds, training, seed.at(fold));
            let linear = fit_linear(&known, means);
            part(true)
                .iter()
                .map(|(features, labels)| {
                    (
                        [network.predict(features), linear(features), means],
                        *labels,
                    )
                })
                .collect::<Vec<_>>()
        };
        let held = parallel::map(0..folds, predict).concat();
        let [network, linear, mean] = [0, 1, 2].map(|model| {
            std::array::from_fn(|axis| {
                Accuracy::of(
                    &held
                        .iter()
                        .map(|(predicted, labels)| (predicted[model][axis], labels[axis]))
                        .collect::<Vec<_>>(),
                )
            })
        });
        Ok(Validation {
            seconds: self.seconds,
            samples: held.len(),
            network: Accuracy::mean(&network),
            traits: TRAITS.map(String::from).into_iter().zip(network).collect(),
            linear: Accuracy::mean(&linear),
            // A constant has no correlation. Pooling the folds' constants would invent a negative one.
            mean: Accuracy {
                r: 0.0,
                ..Accuracy::mean(&mean)
            },
        })
    }
}

impl Validation {
    /// The layout of the paper's Table 3: a column for each length of window.
    pub fn table(all: &[Self]) -> Table {
        let mut table = Table::new(
            ["measure".to_owned(), "of".to_owned()]
                .into_iter()
                .chain(all.iter().map(|one| format!("{} s", one.seconds))),
        );
        for (position, measure) in ["r", "R squared", "RMSE"].into_iter().enumerate() {
            for (row, name) in TRAITS
                .into_iter()
                .chain(["all five", "linear baseline", "mean baseline"])
                .enumerate()
            {
                let cell = |one: &Self| {
                    let Accuracy { r, r2, rmse } = one
                        .traits
                        .values()
                        .chain([&one.network, &one.linear, &one.mean])
                        .nth(row)
                        .copied()?;
                    Some([r, r2, rmse][position])
                };
                table.push(
                    [measure.into(), name.into()]
                        .into_iter()
                        .chain(all.iter().map(|one| fixed(cell(one), 2))),
                );
            }
        }
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_measures_match_a_worked_example() {
        // The deviations are (-1, 0, 1) and (-1, 1, 0), and the errors (0, 1, 1).
        let Accuracy { r, r2, rmse } = Accuracy::of(&[(1.0, 1.0), (2.0, 3.0), (3.0, 2.0)]);
        assert!((r - 0.5).abs() + r2.abs() + (rmse * rmse - 2.0 / 3.0).abs() < 1e-12);
    }

    #[test]
    fn the_linear_baseline_recovers_a_line() {
        let sample = |step: i32| {
            (
                std::array::from_fn(|at| f64::from(step * (at as i32 + 1) % 101)),
                [f64::from(step % 101) / 100.0; 5],
            )
        };
        let samples: Vec<Sample> = (0..1010).map(sample).collect();
        assert!((fit_linear(&samples, [0.5; 5])(&sample(80).0)[2] - 0.8).abs() < 0.01);
    }
}
