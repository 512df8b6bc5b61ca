//! Novelty (Lipovetzky and Geffner 2017): among the states with one heuristic value, a state has
//! novelty 1 if it is the first with some fact, 2 if the first with some pair, and otherwise 3.
//! To be the first that comes so near to some numeric condition is like having a new fact.

use questlab_pddl::bits;

/// Tables of pairs stop growing at this many words in all, and then count nothing as new.
const MAX_WORDS: usize = 1 << 24;

#[derive(Default)]
struct Partition {
    facts: Vec<u64>,
    /// The least distance so far from each numeric condition.
    nearest: Vec<f32>,
    /// For each fact, where its row of partners starts in `rows`. 0 if it has none yet.
    row_starts: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Novelty {
    partitions: std::collections::BTreeMap<u64, Partition>,
    rows: Vec<u64>,
    /// The words that the partitions take.
    size: usize,
}

impl Novelty {
    /// Records a state. The facts of `known`, if given, were recorded together under this value.
    pub(crate) fn of(
        &mut self,
        value: f64,
        state: &[u64],
        known: Option<&[u64]>,
        distances: &[f32],
    ) -> u8 {
        let words = state.len();
        let has_pairs = words <= 32;
        if self.rows.is_empty() {
            // No row may start at 0.
            self.rows.resize(words, 0);
        }
        if self.size > MAX_WORDS && !self.partitions.contains_key(&value.to_bits()) {
            return 3;
        }
        let partition = self.partitions.entry(value.to_bits()).or_insert_with(|| {
            let row_starts = vec![0; if has_pairs { 64 * words } else { 0 }];
            self.size += words + (row_starts.len() + distances.len()) / 2;
            Partition {
                facts: vec![0; words],
                nearest: vec![f32::INFINITY; distances.len()],
                row_starts,
            }
        });
        let mut is_nearer = false;
        for (nearest, &distance) in partition.nearest.iter_mut().zip(distances) {
            is_nearer |= distance < *nearest;
            *nearest = nearest.min(distance);
        }
        let has_new_fact = !bits::is_subset(state, &partition.facts);
        bits::unite(&mut partition.facts, state);
        let mut has_new_pair = false;
        if has_pairs && self.rows.len() < MAX_WORDS {
            let fresh = state
                .iter()
                .enumerate()
                .map(|(at, word)| word & !known.map_or(0, |known| known[at]));
            for fact in bits::ones(fresh.clone()) {
                if partition.row_starts[fact] == 0 {
                    partition.row_starts[fact] = self.rows.len() as u32;
                    self.rows.resize(self.rows.len() + words, 0);
                }
            }
            for fact in bits::ones(fresh) {
                for (at, word) in state.iter().enumerate() {
                    let seen = &mut self.rows[partition.row_starts[fact] as usize + at];
                    let unseen = word & !*seen;
                    *seen |= word;
                    has_new_pair |= unseen != 0;
                    for partner in bits::ones(known.map(|known| unseen & known[at])) {
                        bits::insert(
                            &mut self.rows[partition.row_starts[64 * at + partner] as usize..],
                            fact,
                        );
                    }
                }
            }
        }
        if has_new_fact || is_nearer {
            1
        } else {
            3 - u8::from(has_new_pair)
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_new_fact_beats_a_new_pair_and_each_value_has_its_own_table() {
        let mut novelty = super::Novelty::default();
        let steps = [
            (0b011, None),
            (0b101, Some(0b011)),
            (0b110, Some(0b101)),
            (0b111, Some(0b110)),
            (0b011, None),
        ];
        let found = steps.map(|(state, known)| {
            novelty.of(
                1.0,
                &[state],
                known.map(|k| [k]).as_ref().map(|k| &k[..]),
                &[],
            )
        });
        assert_eq!(found, [1, 1, 2, 3, 3]);
        assert_eq!(novelty.of(2.0, &[0b011], None, &[]), 1);
    }

    #[test]
    fn only_coming_nearer_than_before_is_new() {
        let mut novelty = super::Novelty::default();
        let found = [[5.0, 5.0], [6.0, 4.0], [6.0, 4.5], [4.0, 9.0]]
            .map(|distances| novelty.of(1.0, &[1], None, &distances));
        assert_eq!(found, [1, 1, 3, 1]);
    }
}
