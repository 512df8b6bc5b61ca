//! A conditional logit model (McFadden 1974): of the repairs that work, which is the right one?

use questlab_analysis::ranking::{Sign, Signs};

/// Draws each weight towards 0, as a normal prior with a deviation of 3 does.
const RIDGE: f64 = 1.0 / 9.0;
const ROUNDS: usize = 600;
const STEP: f64 = 0.5;

/// The repairs that were found for one slip.
pub(crate) struct Case {
    pub(crate) repairs: Vec<Signs>,
    /// The position of the one that undoes it, if that was found.
    pub(crate) right: Option<usize>,
}

impl Case {
    fn costs(&self, weights: &[f64]) -> Vec<f64> {
        let cost = |signs: &Signs| {
            signs
                .iter()
                .map(|(sign, degree)| weights[sign as usize] * degree)
                .sum()
        };
        self.repairs.iter().map(cost).collect()
    }

    /// The right repair's place, from 0. A tie counts against it.
    pub(crate) fn place(&self, weights: &[f64]) -> Option<usize> {
        let costs = self.costs(weights);
        let own = costs[self.right?];
        Some(costs.iter().filter(|&&cost| cost <= own).count() - 1)
    }

    /// Adds the gradient of its negative log-likelihood.
    fn add_gradient(&self, weights: &[f64], gradient: &mut [f64]) {
        let Some(right) = self.right else { return };
        let costs = self.costs(weights);
        let least = costs.iter().copied().fold(f64::INFINITY, f64::min);
        let odds: Vec<_> = costs.iter().map(|cost| (least - cost).exp()).collect();
        let total: f64 = odds.iter().sum();
        for (position, signs) in self.repairs.iter().enumerate() {
            let surprise = f64::from(position == right) - odds[position] / total;
            for (sign, degree) in signs.iter() {
                gradient[sign as usize] += surprise * degree;
            }
        }
    }
}

/// The likeliest weights, by AdaGrad. The loss is convex.
pub(crate) fn fit(cases: &[&Case]) -> Vec<f64> {
    let mut weights = vec![0.0; Sign::ALL.len()];
    let mut squares = vec![1e-9; weights.len()];
    for _ in 0..ROUNDS {
        let mut gradient: Vec<_> = weights.iter().map(|weight| RIDGE * weight).collect();
        for case in cases {
            case.add_gradient(&weights, &mut gradient);
        }
        for ((weight, square), slope) in weights.iter_mut().zip(&mut squares).zip(gradient) {
            *square += slope * slope;
            *weight -= STEP * slope / f64::sqrt(*square);
        }
    }
    weights
}
