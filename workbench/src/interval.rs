//! Confidence intervals over replicates.

use crate::table::fixed;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::fmt;

/// Rounds to 10 significant digits. Distributions go through the system's `exp` and `ln`, whose
/// last bits differ between machines, and a summary must not.
pub fn portable(value: f64) -> f64 {
    format!("{value:.9e}").parse().unwrap_or(value)
}

/// A mean with its 95% interval by Student's t. One value gives no interval.
#[derive(
    Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
pub struct Interval {
    pub mean: Option<f64>,
    pub ci_lower: Option<f64>,
    pub ci_upper: Option<f64>,
}

impl Interval {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values
            .iter()
            .map(|value| (value - mean) * (value - mean))
            .sum::<f64>()
            / (count - 1.0);
        let student = StudentsT::new(0.0, 1.0, count - 1.0).ok();
        let margin = student.map(|student| student.inverse_cdf(0.975) * (variance / count).sqrt());
        Self {
            mean: (count > 0.0).then_some(mean),
            ci_lower: margin.map(|margin| portable(mean - margin)),
            ci_upper: margin.map(|margin| portable(mean + margin)),
        }
    }

    /// The same for values from 0 to 1.
    pub fn of_shares(values: impl IntoIterator<Item = f64>) -> Self {
        Self::of(values).within(0.0, 1.0)
    }

    /// Without the part that the values cannot reach.
    pub fn within(self, lowest: f64, highest: f64) -> Self {
        let cut = |end: Option<f64>| end.map(|end| end.clamp(lowest, highest));
        Self {
            ci_lower: cut(self.ci_lower),
            ci_upper: cut(self.ci_upper),
            ..self
        }
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fixed(self.mean, 3))?;
        match self.ci_lower.zip(self.ci_upper) {
            Some((lower, upper)) => write!(f, " [{lower:.3}, {upper:.3}]"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_matches_a_table_of_t() {
        // Mean 3, standard error 0.70711, and t(0.975, 4) = 2.7764.
        assert_eq!(
            Interval::of([1.0, 2.0, 3.0, 4.0, 5.0]).to_string(),
            "3.000 [1.037, 4.963]"
        );
        assert_eq!(Interval::of([0.5]).to_string(), "0.500");
        assert_eq!(Interval::of([]).to_string(), "-");
    }

    #[test]
    fn an_interval_of_shares_stays_between_0_and_1() {
        // Uncut, t(0.975, 1) = 12.706 gives 0.5 ± 5.08.
        assert_eq!(
            Interval::of_shares([0.1, 0.9]).to_string(),
            "0.500 [0.000, 1.000]"
        );
    }
}
