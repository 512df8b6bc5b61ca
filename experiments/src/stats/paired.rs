//! The mean of paired differences, with an exact interval.
//!
//! The test flips the signs of the differences (Fisher 1935). Its interval comes from the means of
//! their subsets, which cut the line into equally likely pieces (Hartigan 1969). Both need only that
//! the differences be independent and symmetric, so they hold for few pairs and for many ties.

use super::portable;
use questlab_pddl::tidy;
use questlab_search::Seed;
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// Up to so many pairs every subset counts. Past that, as many subsets are drawn.
const MAX_EXACT: usize = 16;
/// The chance with which an effect must be found to count as detectable.
const POWER: f64 = 0.8;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub(crate) struct PairedTest {
    pub(crate) difference: Option<f64>,
    /// `None` if there are too few pairs for an interval at this level.
    pub(crate) ci_lower: Option<f64>,
    pub(crate) ci_upper: Option<f64>,
    /// Two-sided, like the interval.
    pub(crate) p_value: Option<f64>,
}

/// The subset means that lie outside the interval on one side, and its end.
fn tail(pieces: usize, alpha: f64) -> usize {
    tidy(pieces as f64 * alpha / 2.0) as usize
}

/// The fewest pairs that give an interval, if any number does.
pub(crate) fn fewest_pairs(alpha: f64) -> Option<usize> {
    (1..=MAX_EXACT).find(|&pairs| tail(1 << pairs, alpha) > 0)
}

/// Of the subsets that are not empty, in ascending order.
fn subset_means(values: &[f64]) -> Vec<f64> {
    let generator = &mut Seed::new(0).named("subsets").generator();
    let mean = |subset: u32| {
        let mut is_in = |position: usize| match values.len() {
            ..=MAX_EXACT => subset >> position & 1 == 1,
            _ => generator.random(),
        };
        let members = (0..values.len()).filter(|&position| is_in(position));
        tidy(members.map(|position| values[position]).mean())
    };
    let subsets = 1..1 << values.len().min(MAX_EXACT);
    let mut means: Vec<_> = subsets.map(mean).filter(|mean| !mean.is_nan()).collect();
    means.sort_by(f64::total_cmp);
    means
}

impl PairedTest {
    /// The interval misses the true mean with a chance of at most `alpha`.
    pub(crate) fn new(differences: &[f64], alpha: f64) -> Self {
        if differences.is_empty() {
            return Self::default();
        }
        let means = subset_means(differences);
        let pieces = means.len() + 1;
        let outside = tail(pieces, alpha).checked_sub(1);
        let not_above = means.iter().filter(|&&mean| mean <= 0.0).count();
        let not_below = means.iter().filter(|&&mean| mean >= 0.0).count();
        let one_sided = (1 + not_above.min(not_below)) as f64 / pieces as f64;
        Self {
            difference: Some(tidy(differences.mean())),
            ci_lower: outside.map(|outside| means[outside]),
            ci_upper: outside.map(|outside| means[means.len() - 1 - outside]),
            p_value: Some((2.0 * one_sided).min(1.0)),
        }
    }

    /// Whether the whole interval lies above 0.
    pub(crate) fn is_positive(&self) -> bool {
        self.ci_lower.is_some_and(|lower| lower > 0.0)
    }
}

/// What so many pairs with this much spread can show, by the power of Student's t.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sensitivity {
    /// The smallest true difference that would be found four times in five.
    pub(crate) smallest_effect: f64,
    /// The pairs in all that would make it half as large.
    pub(crate) pairs_to_halve: usize,
}

impl Sensitivity {
    /// `None` unless the differences have a spread.
    pub(crate) fn new(differences: &[f64], alpha: f64) -> Option<Self> {
        let spread = Some(tidy(differences.std_dev())).filter(|&spread| spread > 0.0)?;
        let smallest = |pairs: usize| {
            let student = StudentsT::new(0.0, 1.0, pairs as f64 - 1.0).expect("two pairs or more");
            let errors = student.inverse_cdf(1.0 - alpha / 2.0) + student.inverse_cdf(POWER);
            portable(errors * spread / (pairs as f64).sqrt())
        };
        let pairs = differences.len();
        let smallest_effect = smallest(pairs);
        // The error of a mean halves with four times the pairs, and t only falls.
        let halves = |&more: &usize| smallest(more) <= smallest_effect / 2.0;
        let pairs_to_halve = (pairs..4 * pairs).find(halves).unwrap_or(4 * pairs);
        Some(Self {
            smallest_effect,
            pairs_to_halve,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Darwin's 15 pairs of maize, in eighths of an inch.
    const MAIZE: [f64; 15] = [
        49.0, -67.0, 8.0, 16.0, 6.0, 23.0, 28.0, 41.0, 14.0, 29.0, 56.0, 24.0, 75.0, 60.0, -48.0,
    ];

    #[test]
    fn darwins_maize_gives_fishers_count_and_the_published_interval() {
        let test = PairedTest::new(&MAIZE, 0.05);
        assert_eq!(test.p_value, Some(1_726.0 / 32_768.0));
        let ends = [test.ci_lower, test.ci_upper].map(|end| format!("{:.3}", end.unwrap()));
        assert_eq!(ends, ["-0.167", "41.000"]);
    }

    #[test]
    fn noise_is_called_positive_one_time_in_forty() {
        let generator = &mut Seed::new(1).generator();
        let is_positive = |_: &u32| {
            let noise: Vec<f64> = (0..8).map(|_| generator.random_range(-1.0..1.0)).collect();
            PairedTest::new(&noise, 0.05).is_positive()
        };
        // 6 in 256 of 2,000 are 47, with a standard deviation of 7.
        assert!((26..=68).contains(&(0..2_000).filter(is_positive).count()));
    }

    #[test]
    fn drawn_subsets_give_about_the_interval_of_students_t() {
        let values: Vec<f64> = (0..41).map(f64::from).collect();
        // The mean is 20, its standard error 1.871, and t(0.975, 40) = 2.021.
        assert!((PairedTest::new(&values, 0.05).ci_lower.unwrap() - 16.22).abs() < 0.1);
    }

    #[test]
    fn five_pairs_are_too_few_and_ties_show_nothing() {
        assert_eq!(
            [0.05, 0.01, 0.0].map(fewest_pairs),
            [Some(6), Some(8), None]
        );
        assert_eq!(PairedTest::new(&[1.0; 5], 0.05).ci_lower, None);
        assert!(PairedTest::new(&[1.0; 6], 0.05).is_positive());
        assert!(!PairedTest::new(&[0.1 + 0.2 - 0.3; 9], 0.05).is_positive());
    }

    #[test]
    fn ten_pairs_see_one_standard_deviation_and_thirty_four_half_of_one() {
        // Cohen's tables give 10 and 34 pairs for these two effects.
        let found = Sensitivity::new(&MAIZE[..10], 0.05).unwrap();
        assert!((found.smallest_effect / MAIZE[..10].std_dev() - 1.0).abs() < 0.01);
        assert_eq!(found.pairs_to_halve, 34);
        assert_eq!(Sensitivity::new(&[0.5; 8], 0.05), None);
    }
}
