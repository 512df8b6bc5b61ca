//! A 32-64-5 network of symmetric sigmoids, trained one sample at a time.

use super::Features;
use questlab_search::Generator;
use rand::RngExt;
use serde::{Deserialize, Serialize};

const INPUTS: usize = 32;
const HIDDEN: usize = 64;
const OUTPUTS: usize = 5;

/// Each layer has one row of weights for each of its inputs, and then one of biases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Network {
    hidden: Vec<f64>,
    output: Vec<f64>,
}

fn with_bias(inputs: &[f64]) -> impl Iterator<Item = f64> {
    inputs.iter().copied().chain([1.0])
}

fn layer<const N: usize>(weights: &[f64], inputs: &[f64]) -> [f64; N] {
    let mut sums = [0.0; N];
    for (row, input) in weights.as_chunks::<N>().0.iter().zip(with_bias(inputs)) {
        sums.iter_mut().zip(row).for_each(|(sum, weight)| *sum += weight * input);
    }
    sums.map(libm::tanh)
}

fn descend<const N: usize>(weights: &mut [f64], inputs: &[f64], deltas: &[f64; N], rate: f64) {
    for (row, input) in weights.as_chunks_mut::<N>().0.iter_mut().zip(with_bias(inputs)) {
        row.iter_mut().zip(deltas).for_each(|(weight, delta)| *weight -= rate * input * delta);
    }
}

impl Network {
    pub(super) fn new(generator: &mut Generator) -> Self {
        let mut weights = |count| (0..count).map(|_| generator.random_range(-0.1..0.1)).collect();
        Self { hidden: weights((INPUTS + 1) * HIDDEN), output: weights((HIDDEN + 1) * OUTPUTS) }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.hidden.len() == (INPUTS + 1) * HIDDEN && self.output.len() == (HIDDEN + 1) * OUTPUTS
    }

    pub(super) fn predict(&self, inputs: &Features) -> [f64; OUTPUTS] {
        layer(&self.output, &layer::<HIDDEN>(&self.hidden, inputs))
    }

    /// One step down the gradient of half the squared error.
    pub(super) fn learn(&mut self, inputs: &Features, targets: &[f64; OUTPUTS], rate: f64) {
        let hidden = layer::<HIDDEN>(&self.hidden, inputs);
        let outputs = layer::<OUTPUTS>(&self.output, &hidden);
        let output_deltas: [f64; OUTPUTS] = std::array::from_fn(|at| {
            (outputs[at] - targets[at]) * (1.0 - outputs[at] * outputs[at])
        });
        let hidden_deltas: [f64; HIDDEN] = std::array::from_fn(|at| {
            let blame: f64 = self.output[at * OUTPUTS..]
                .iter()
                .zip(&output_deltas)
                .map(|(weight, delta)| weight * delta)
                .sum();
            blame * (1.0 - hidden[at] * hidden[at])
        });
        descend(&mut self.output, &hidden, &output_deltas, rate);
        descend(&mut self.hidden, inputs, &hidden_deltas, rate);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_weight_moves_by_its_numerical_gradient() {
        let generator = &mut questlab_search::Seed::new(1).generator();
        let (network, targets) = (Network::new(generator), [0.9, -0.5, 0.1, 0.0, -1.0]);
        let inputs = std::array::from_fn(|_| generator.random_range(-2.0..2.0));
        let mut stepped = network.clone();
        stepped.learn(&inputs, &targets, 1.0);
        let weight =
            |network: &Network, at| *network.hidden.iter().chain(&network.output).nth(at).unwrap();
        for at in 0..network.hidden.len() + network.output.len() {
            let error = |nudge: f64| {
                let mut nudged = network.clone();
                *nudged.hidden.iter_mut().chain(&mut nudged.output).nth(at).unwrap() += nudge;
                nudged
                    .predict(&inputs)
                    .iter()
                    .zip(targets)
                    .map(|(output, target)| (output - target).powi(2) / 2.0)
                    .sum::<f64>()
            };
            let numerical = (error(1e-5) - error(-1e-5)) / 2e-5;
            assert!(
                (weight(&network, at) - weight(&stepped, at) - numerical).abs() < 1e-8,
                "weight {at}"
            );
        }
    }
}
