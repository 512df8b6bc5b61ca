//! How far the plays determine each weight.

use super::search::{RUNGS_PER_DECADE, climbed, replaced};

/// Weights count as plausible while the log-likelihood is within this of the best: about a 95% interval.
const DROP: f64 = 2.0;
/// The powers of ten that are tried below the largest weight, and above it.
const DECADES: [i32; 2] = [4, 2];

/// The values of one weight that explain the plays about as well, while the others stay as they are.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct WeightRange {
    /// `None` if the plays set no limit.
    pub lower: Option<f64>,
    /// Likewise.
    pub upper: Option<f64>,
}

impl WeightRange {
    pub(super) fn new(
        log_likelihood: impl Fn(&[f64]) -> f64,
        weights: &[f64],
        measure: usize,
    ) -> Self {
        let own = weights[measure];
        let least = log_likelihood(weights) - DROP;
        let is_plausible =
            |weight: f64| log_likelihood(&replaced(weights, measure, weight)) >= least;
        let end = |way: f64| {
            let mut last = own;
            for weight in ladder(weights)
                .into_iter()
                .map(|rung| way * rung + 0.0)
                .filter(|weight| way * (weight - own) > 0.0)
            {
                if !is_plausible(weight) {
                    return Some(last);
                }
                last = weight;
            }
            None
        };
        Self {
            lower: end(-1.0),
            upper: end(1.0),
        }
    }

    /// Whether the weight could as well be 0 as be of any size.
    pub(super) fn is_open_from_zero(self) -> bool {
        let has_zero = self.lower.is_none_or(|lower| lower <= 0.0)
            && self.upper.is_none_or(|upper| upper >= 0.0);
        has_zero && (self.lower.is_none() || self.upper.is_none())
    }

    /// Weights that test its two ends.
    pub(super) fn probes(self, weights: &[f64]) -> [f64; 2] {
        let far = 10.0 * largest(weights);
        [self.lower.unwrap_or(-far), self.upper.unwrap_or(far)]
    }
}

fn largest(weights: &[f64]) -> f64 {
    weights
        .iter()
        .map(|weight| weight.abs())
        .filter(|&size| size > 0.0)
        .reduce(f64::max)
        .unwrap_or(1.0)
}

/// The weights to try, in ascending order.
fn ladder(weights: &[f64]) -> Vec<f64> {
    let rungs = -DECADES[0] * RUNGS_PER_DECADE..=DECADES[1] * RUNGS_PER_DECADE;
    let sizes = rungs.map(|rungs| climbed(largest(weights), rungs));
    sizes
        .clone()
        .rev()
        .map(|size| -size)
        .chain([0.0])
        .chain(sizes)
        .collect()
}

fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// Whether a measure's totals follow from the other measures', so that their weights can stand in
/// for its own. It is the case for one that never varies, too. By Gram and Schmidt's process.
pub(super) fn is_collinear(contrasts: &[Vec<f64>], measure: usize) -> bool {
    let measures = contrasts.first().map_or(0, Vec::len);
    let mut basis: Vec<Vec<f64>> = Vec::new();
    let mut add = |measure: usize| {
        let mut column: Vec<_> = contrasts.iter().map(|row| row[measure]).collect();
        let length = dot(&column, &column).sqrt();
        for unit in &basis {
            let along = dot(&column, unit);
            for (value, unit) in column.iter_mut().zip(unit) {
                *value -= along * unit;
            }
        }
        let rest = dot(&column, &column).sqrt();
        let is_new = rest > 1e-7 * length;
        basis.extend(is_new.then(|| column.iter().map(|value| value / rest).collect()));
        is_new
    };
    for other in (0..measures).filter(|&other| other != measure) {
        add(other);
    }
    !add(measure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn measures_that_add_up_to_a_constant_or_never_vary_are_collinear() {
        let contrasts = [
            vec![1.0, -1.0, 0.0, 3.0],
            vec![0.0, 0.0, 0.0, 5.0],
            vec![-1.0, 1.0, 0.0, 2.0],
        ];
        assert_eq!(
            [0, 1, 2, 3].map(|measure| is_collinear(&contrasts, measure)),
            [true, true, true, false]
        );
    }

    #[test]
    fn a_range_ends_at_the_last_plausible_rung_or_is_open() {
        let log_likelihood = |weights: &[f64]| if weights[0] >= 0.1 { 0.0 } else { -9.0 };
        let range = |measure| WeightRange::new(log_likelihood, &[1.0, 0.0], measure);
        assert_eq!(
            range(0),
            WeightRange {
                lower: Some(0.1),
                upper: None
            }
        );
        assert_eq!(
            [0, 1].map(|measure| range(measure).is_open_from_zero()),
            [false, true]
        );
    }
}
