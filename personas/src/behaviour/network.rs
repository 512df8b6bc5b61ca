//! A network of symmetric sigmoids with one hidden layer, trained one sample at a time.

use super::Features;
use questlab_search::Generator;
use rand::RngExt;
use serde::{Deserialize, Serialize};

const INPUTS: usize = 32;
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

fn layer(weights: &[f64], inputs: &[f64], units: &mut [f64]) {
    for (row, input) in weights.chunks_exact(units.len()).zip(with_bias(inputs)) {
        for (sum, weight) in units.iter_mut().zip(row) {
            *sum += weight * input;
        }
    }
    for unit in units.iter_mut() {
        *unit = libm::tanh(*unit);
    }
}

fn descend(weights: &mut [f64], inputs: &[f64], deltas: &[f64], rate: f64) {
    for (row, input) in weights
        .chunks_exact_mut(deltas.len())
        .zip(with_bias(inputs))
    {
        for (weight, delta) in row.iter_mut().zip(deltas) {
            *weight -= rate * input * delta;
        }
    }
}

impl Network {
    pub(super) fn new(hidden: usize, generator: &mut Generator) -> Self {
        let mut weights = |count| {
            (0..count)
                .map(|_| generator.random_range(-0.1..0.1))
                .collect()
        };
        Self {
            hidden: weights((INPUTS + 1) * hidden),
            output: weights((hidden + 1) * OUTPUTS),
        }
    }

    fn hidden_units(&self) -> usize {
        self.hidden.len() / (INPUTS + 1)
    }

    pub(super) fn is_whole(&self) -> bool {
        let units = self.hidden_units();
        units > 0
            && self.hidden.len() == (INPUTS + 1) * units
            && self.output.len() == (units + 1) * OUTPUTS
    }

    /// The hidden units and the outputs.
    fn activations(&self, inputs: &Features) -> (Vec<f64>, [f64; OUTPUTS]) {
        let mut hidden = vec![0.0; self.hidden_units()];
        let mut outputs = [0.0; OUTPUTS];
        layer(&self.hidden, inputs, &mut hidden);
        layer(&self.output, &hidden, &mut outputs);
        (hidden, outputs)
    }

    pub(super) fn predict(&self, inputs: &Features) -> [f64; OUTPUTS] {
        self.activations(inputs).1
    }

    /// One step down the gradient of half the squared error.
    pub(super) fn learn(&mut self, inputs: &Features, targets: &[f64; OUTPUTS], rate: f64) {
        let (hidden, outputs) = self.activations(inputs);
        let output_deltas: [f64; OUTPUTS] = std::array::from_fn(|at| {
            (outputs[at] - targets[at]) * (1.0 - outputs[at] * outputs[at])
        });
        let delta = |(unit, weights): (&f64, &[f64])| {
            let blame: f64 = weights
                .iter()
                .zip(&output_deltas)
                .map(|(weight, delta)| weight * delta)
                .sum();
            blame * (1.0 - unit * unit)
        };
        let hidden_deltas: Vec<_> = hidden
            .iter()
            .zip(self.output.chunks_exact(OUTPUTS))
            .map(delta)
            .collect();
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
        let network = Network::new(7, generator);
        let targets = [0.9, -0.5, 0.1, 0.0, -1.0];
        let inputs = std::array::from_fn(|_| generator.random_range(-2.0..2.0));
        let mut stepped = network.clone();
        stepped.learn(&inputs, &targets, 1.0);
        let weight = |network: &Network, at| {
            *network
                .hidden
                .iter()
                .chain(&network.output)
                .nth(at)
                .unwrap()
        };
        for at in 0..network.hidden.len() + network.output.len() {
            let error = |nudge: f64| {
                let mut nudged = network.clone();
                *nudged
                    .hidden
                    .iter_mut()
                    .chain(&mut nudged.output)
                    .nth(at)
                    .unwrap() += nudge;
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
