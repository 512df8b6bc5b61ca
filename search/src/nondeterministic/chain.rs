//! The expected total reward of a Markov chain that ends for certain, by eliminating its states one by one.
//!
//! Iteration would need as many sweeps as the chain has steps, which can be astronomic. As in Grassmann,
//! Taksar and Heyman (1985), nothing is subtracted, so small chances keep their digits.

use std::collections::BTreeMap;

/// The most entries to add up: a second or two.
const MAX_WORK: usize = 30_000_000;

/// What happens in one state.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// What it earns.
    pub reward: f64,
    /// The chance that the chain ends here.
    pub ending: f64,
    /// The other states, each with its chance.
    pub next: Vec<(usize, f64)>,
}

/// Each state after those that it leads to, as far as loops allow. Then only loops fill rows up.
fn post_order(rows: &[Row]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; rows.len()];
    for first in 0..rows.len() {
        let mut path = Vec::from_iter(
            (!std::mem::replace(&mut is_seen[first], true))
                .then(|| (first, rows[first].next.iter())),
        );
        while let Some((state, left)) = path.last_mut() {
            if let Some(&(next, _)) = left.find(|&&(next, _)| !is_seen[next]) {
                is_seen[next] = true;
                path.push((next, rows[next].next.iter()));
            } else {
                order.push(*state);
                path.pop();
            }
        }
    }
    order
}

/// The expected total reward from each state of a chain that ends for certain. `None` if that takes too much work, or a value is too large for a number.
pub fn totals(rows: &[Row]) -> Option<Vec<f64>> {
    let order = post_order(rows);
    let mut rank = vec![0; rows.len()];
    for (position, &state) in order.iter().enumerate() {
        rank[state] = position;
    }
    // By rank, and each leads only to later ranks.
    let mut reduced: Vec<Row> = Vec::new();
    let mut work = 0;
    for (own, &state) in order.iter().enumerate() {
        let Row {
            mut reward,
            mut ending,
            ..
        } = rows[state];
        let mut next = BTreeMap::<usize, f64>::new();
        for &(other, chance) in &rows[state].next {
            *next.entry(rank[other]).or_default() += chance;
        }
        while let Some(earliest) = next.first_entry().filter(|entry| *entry.key() < own) {
            let (earlier, chance) = earliest.remove_entry();
            let row = &reduced[earlier];
            reward += chance * row.reward;
            ending += chance * row.ending;
            for &(other, onward) in &row.next {
                *next.entry(other).or_default() += chance * onward;
            }
            work += 1 + row.next.len();
            if work > MAX_WORK {
                return None;
            }
        }
        next.remove(&own);
        let leaving = ending + next.values().sum::<f64>();
        let next = next
            .into_iter()
            .map(|(other, chance)| (other, chance / leaving))
            .collect();
        reduced.push(Row {
            reward: reward / leaving,
            ending: ending / leaving,
            next,
        });
    }
    let mut values = vec![0.0; rows.len()];
    for (own, row) in reduced.iter().enumerate().rev() {
        values[own] = row.reward
            + row
                .next
                .iter()
                .map(|&(other, chance)| chance * values[other])
                .sum::<f64>();
    }
    values
        .iter()
        .all(|value| value.is_finite())
        .then(|| rank.into_iter().map(|own| values[own]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hundred_heads_in_a_row_take_their_known_number_of_tosses() {
        let row = |heads: usize| Row {
            reward: 1.0,
            ending: if heads == 99 { 0.5 } else { 0.0 },
            next: [(0, 0.5), (heads + 1, 0.5)]
                .into_iter()
                .filter(|&(next, _)| next < 100)
                .collect(),
        };
        let tosses = totals(&Vec::from_iter((0..100).map(row))).unwrap()[0];
        assert!(
            (tosses / (2.0_f64.powi(101) - 2.0) - 1.0).abs() < 1e-12,
            "{tosses}"
        );
    }
}
