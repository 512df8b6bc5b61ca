//! A test that takes the world as its unit, because steps within a world are not independent.

use questlab_search::Seed;
use rand::seq::SliceRandom;

/// Up to this many worlds every relabelling is counted, by meeting in the middle.
const MAX_EXACT: usize = 40;
const SAMPLES: u32 = 200_000;
/// Sums this close are ties, which count against the hypothesis.
const TIE: f64 = 1e-9;

/// A one-sided permutation test that the mean of per-world AARs is lower in evolved worlds.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct PermutationTest {
    /// The mean over evolved worlds.
    pub evolved_mean: f64,
    /// The mean over random worlds.
    pub random_mean: f64,
    /// The share of relabellings that give the evolved group a mean this low or lower.
    pub p_value: f64,
    /// Whether all relabellings were counted. Past 40 worlds they are sampled.
    pub exact: bool,
}

impl PermutationTest {
    pub(crate) fn new(evolved: &[f64], random: &[f64]) -> Option<Self> {
        let mean = |values: &[f64]| {
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let evolved_mean = mean(evolved)?;
        let random_mean = mean(random)?;
        let all = [evolved, random].concat();
        let bound = evolved.iter().sum::<f64>() + TIE;
        let exact = all.len() <= MAX_EXACT;
        let share = if exact { counted_share } else { sampled_share };
        Some(Self {
            evolved_mean,
            random_mean,
            p_value: share(all, evolved.len(), bound),
            exact,
        })
    }
}

/// For each size, the sorted sums of the subsets of that size.
fn subset_sums(values: &[f64]) -> Vec<Vec<f64>> {
    let mut sums = vec![Vec::new(); values.len() + 1];
    sums[0].push(0.0);
    for value in values {
        for size in (0..values.len()).rev() {
            let grown: Vec<f64> = sums[size].iter().map(|sum| sum + value).collect();
            sums[size + 1].extend(grown);
        }
    }
    for sums in &mut sums {
        sums.sort_by(f64::total_cmp);
    }
    sums
}

fn counted_share(values: Vec<f64>, size: usize, bound: f64) -> f64 {
    let (left, right) = values.split_at(values.len() / 2);
    let left = subset_sums(left);
    let right = subset_sums(right);
    let mut low = 0_u64;
    let mut all = 0_u64;
    for (taken, left) in left.iter().enumerate().take(size + 1) {
        let Some(right) = right.get(size - taken) else {
            continue;
        };
        low += left
            .iter()
            .map(|sum| right.partition_point(|rest| sum + rest <= bound) as u64)
            .sum::<u64>();
        all += left.len() as u64 * right.len() as u64;
    }
    low as f64 / all as f64
}

fn sampled_share(mut values: Vec<f64>, size: usize, bound: f64) -> f64 {
    let generator = &mut Seed::new(0).named("permutation").generator();
    let is_low = |_: &u32| {
        values
            .partial_shuffle(generator, size)
            .0
            .iter()
            .sum::<f64>()
            <= bound
    };
    // The observed labelling counts too, so the estimate is never 0.
    ((0..SAMPLES).filter(is_low).count() + 1) as f64 / f64::from(SAMPLES + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counting_and_sampling_agree_with_listing_every_subset() {
        let values = vec![0.1, 0.5, 0.3, 0.3, 0.9, 0.2, 0.4, 0.3, 0.7];
        let sum = |set: u32| {
            (0..9)
                .filter(|at| set >> at & 1 == 1)
                .map(|at| values[at])
                .sum::<f64>()
        };
        let low = (0..512_u32)
            .filter(|set| set.count_ones() == 4 && sum(*set) <= 1.2 + TIE)
            .count();
        let expected = low as f64 / 126.0;
        assert_eq!(
            PermutationTest::new(&values[..4], &values[4..])
                .unwrap()
                .p_value,
            expected
        );
        assert!((sampled_share(values, 4, 1.2 + TIE) - expected).abs() < 0.005);
    }
}
