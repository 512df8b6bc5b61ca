//! Levenshtein distance by bit vectors (Myers 1999; Hyyrö 2003).
//!
//! One string is compared with four at a time, in lanes that the compiler turns into SIMD. That
//! hides the carry from word to word, which is what limits a single comparison.

use super::Symbol;
use rayon::prelude::*;

const LANES: usize = 4;
type Word = [u64; LANES];

struct Group {
    /// The position in the batch and the length of each lane's string.
    members: Vec<(usize, usize)>,
    words: usize,
    /// For each symbol and word, where the strings have that symbol. The last symbol is in none.
    matches: Vec<Word>,
}

/// Strings that are ready to be compared with many others.
pub struct Batch {
    groups: Vec<Group>,
}

impl Group {
    fn new(strings: &[&[Symbol]], members: &[usize]) -> Self {
        let lanes = || members.iter().map(|&member| strings[member]);
        let words = lanes().map(|string| string.len().div_ceil(64)).max().unwrap_or(0).max(1);
        let symbols = 2 + usize::from(lanes().flatten().copied().max().unwrap_or(0));
        let mut matches = vec![[0; LANES]; symbols * words];
        for (lane, string) in lanes().enumerate() {
            for (at, &symbol) in string.iter().enumerate() {
                matches[usize::from(symbol) * words + at / 64][lane] |= 1 << (at % 64);
            }
        }
        Self {
            members: members.iter().map(|&member| (member, strings[member].len())).collect(),
            words,
            matches,
        }
    }

    fn distances(&self, text: &[Symbol]) -> impl Iterator<Item = (usize, usize)> {
        // Where the current column rises and falls on the way down.
        let mut column = vec![([u64::MAX; LANES], [0; LANES]); self.words];
        let absent = self.matches.len() / self.words - 1;
        for &symbol in text {
            let (mut gains, mut losses): (Word, Word) = ([1; LANES], [0; LANES]);
            for ((rises, falls), matches) in
                column.iter_mut().zip(&self.matches[usize::from(symbol).min(absent) * self.words..])
            {
                for lane in 0..LANES {
                    let (rise, fall, equal) =
                        (rises[lane], falls[lane], matches[lane] | losses[lane]);
                    let level = ((equal & rise).wrapping_add(rise) ^ rise) | equal | fall;
                    let (gain, loss) = (fall | !(level | rise), level & rise);
                    let (gain_below, loss_below) =
                        (gain << 1 | gains[lane], loss << 1 | losses[lane]);
                    (gains[lane], losses[lane]) = (gain >> 63, loss >> 63);
                    (rises[lane], falls[lane]) =
                        (loss_below | !(level | gain_below), gain_below & level);
                }
            }
        }
        self.members.iter().enumerate().map(move |(lane, &(member, length))| {
            let count = |bits: &dyn Fn(usize) -> u64| -> usize {
                (0..length.div_ceil(64))
                    .map(|word| {
                        (bits(word) << (64 * (word + 1)).saturating_sub(length)).count_ones()
                            as usize
                    })
                    .sum()
            };
            (
                member,
                text.len() + count(&|word| column[word].0[lane])
                    - count(&|word| column[word].1[lane]),
            )
        })
    }
}

impl Batch {
    /// Prepares the strings.
    pub fn new(strings: &[&[Symbol]]) -> Self {
        // Strings of like length share a group, so that little of each lane is padding.
        let mut order: Vec<_> = (0..strings.len()).collect();
        order.sort_by_key(|&member| std::cmp::Reverse(strings[member].len()));
        Self { groups: order.chunks(LANES).map(|members| Group::new(strings, members)).collect() }
    }

    /// The mean distance from `text` to the strings.
    pub fn mean_distance(&self, text: &[Symbol]) -> f64 {
        let distances = self.groups.iter().flat_map(|group| group.distances(text));
        let (count, sum) =
            distances.fold((0_usize, 0), |(count, sum), (_, distance)| (count + 1, sum + distance));
        sum as f64 / count.max(1) as f64
    }
}

/// The distance between every two strings, computed on the current rayon pool.
pub fn distance_matrix(strings: &[&[Symbol]]) -> Vec<Vec<usize>> {
    let groups = Batch::new(strings).groups;
    let row = |(position, group): (usize, &Group)| {
        let others = groups[position..].iter().flat_map(|group| &group.members);
        others
            .flat_map(|&(other, _)| {
                group
                    .distances(strings[other])
                    .map(move |(member, distance)| (member, other, distance))
            })
            .collect::<Vec<_>>()
    };
    let mut matrix = vec![vec![0; strings.len()]; strings.len()];
    for (member, other, distance) in
        groups.par_iter().enumerate().with_max_len(1).map(row).collect::<Vec<_>>().concat()
    {
        (matrix[member][other], matrix[other][member]) = (distance, distance);
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    fn by_table(a: &[Symbol], b: &[Symbol]) -> usize {
        let mut row: Vec<_> = (0..=b.len()).collect();
        for (i, x) in a.iter().enumerate() {
            let mut diagonal = std::mem::replace(&mut row[0], i + 1);
            for (j, y) in b.iter().enumerate() {
                let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
                diagonal = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[b.len()]
    }

    #[test]
    fn the_bit_vectors_agree_with_the_table() {
        let generator = &mut questlab_search::Seed::new(1).generator();
        let string = |(length, letters): (usize, Symbol)| {
            (0..length).map(|_| generator.random_range(0..letters)).collect::<Vec<_>>()
        };
        let strings: Vec<_> = [0, 1, 63, 64, 65, 128, 129, 300, 7, 200, 64]
            .into_iter()
            .zip([1, 2, 9].into_iter().cycle())
            .map(string)
            .collect();
        let matrix = distance_matrix(&strings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        assert_eq!(
            matrix,
            strings
                .iter()
                .map(|a| strings.iter().map(|b| by_table(a, b)).collect::<Vec<_>>())
                .collect::<Vec<_>>()
        );
    }
}
