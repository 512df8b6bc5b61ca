//! A trained network with the scaling of its inputs.

use super::Features;
use super::network::Network;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::Seed;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// An input further than this many deviations from its mean counts as this far.
const MAX_DEVIATIONS: f64 = 5.0;

/// One window with its five labels.
pub type Sample = (Features, [f64; 5]);

/// How to train.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    /// The passes over the samples.
    pub epochs: u32,
    /// The first learning rate. It falls evenly to 0.
    pub rate: f64,
    /// The units of the hidden layer. The paper has 64.
    pub hidden: u16,
}

impl Training {
    /// The most hidden units that commands and manifests take.
    pub const MAX_HIDDEN: u16 = 4096;
}

impl Default for Training {
    fn default() -> Self {
        Self {
            epochs: 30,
            rate: 0.01,
            hidden: 64,
        }
    }
}

/// Brings each feature to mean 0 and deviation 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaling {
    means: Features,
    deviations: Features,
}

/// Maps the features of a window to the five axes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BehaviourModel {
    format: u32,
    window_seconds: f64,
    scaling: Scaling,
    network: Network,
}

impl Scaling {
    /// The scaling for these samples.
    pub fn fit(samples: &[Sample]) -> Self {
        let mean = |of: &dyn Fn(&Features) -> f64| {
            samples.iter().map(|sample| of(&sample.0)).sum::<f64>() / samples.len().max(1) as f64
        };
        let means: Features = std::array::from_fn(|at| mean(&|features| features[at]));
        Self {
            means,
            deviations: std::array::from_fn(|at| {
                mean(&|features| (features[at] - means[at]) * (features[at] - means[at])).sqrt()
            }),
        }
    }

    /// The scaled features. One that never varied is 0.
    pub fn apply(&self, features: &Features) -> Features {
        std::array::from_fn(|at| match self.deviations[at] {
            deviation if deviation > 1e-9 => {
                ((features[at] - self.means[at]) / deviation).clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS)
            }
            _ => 0.0,
        })
    }
}

impl BehaviourModel {
    /// Trains on windows of so many seconds, by incremental back-propagation.
    pub fn train(samples: &[Sample], window_seconds: f64, training: &Training, seed: Seed) -> Self {
        let scaling = Scaling::fit(samples);
        let generator = &mut seed.generator();
        let mut scaled: Vec<_> = samples
            .iter()
            .map(|(features, labels)| (scaling.apply(features), labels))
            .collect();
        let mut network = Network::new(training.hidden.max(1).into(), generator);
        for epoch in 0..training.epochs {
            let rate =
                training.rate * f64::from(training.epochs - epoch) / f64::from(training.epochs);
            scaled.shuffle(generator);
            for (inputs, labels) in &scaled {
                network.learn(inputs, labels, rate);
            }
        }
        Self {
            format: FORMAT,
            window_seconds,
            scaling,
            network,
        }
    }

    /// Reads a model that was saved as JSON.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let model: Self = source.parse_json(FORMAT)?;
        if !model.network.is_whole() {
            return Err(Diagnostic::error(
                "the weights do not make a network of 32 inputs, one hidden layer and 5 outputs",
            )
            .in_file(source.name())
            .into());
        }
        Ok(model)
    }

    /// The length of the windows that it was trained on.
    pub fn window_seconds(&self) -> f64 {
        self.window_seconds
    }

    /// The five axes, each in -1..1.
    pub fn predict(&self, features: &Features) -> [f64; 5] {
        self.network.predict(&self.scaling.apply(features))
    }
}
