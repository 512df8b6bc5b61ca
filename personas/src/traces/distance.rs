//! Levenshtein distance by bit vectors (Myers 1999; Hyyrö 2003).
//!
//! One string is compared with eight at a time, in the lanes of a SIMD register. That
//! hides the carry from word to word, which is what limits a single comparison.

use super::Symbol;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};
use questlab_search::parallel;

const LANES: usize = 8;
type Word = [u64; LANES];

struct Group {
    /// The position in the batch and the length of each lane's string, longest first.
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
        let words = lanes()
            .map(|string| string.len().div_ceil(64))
            .max()
            .unwrap_or(0)
            .max(1);
        let symbols = 2 + usize::from(lanes().flatten().copied().max().unwrap_or(0));
        let mut matches = vec![[0; LANES]; symbols * words];
        for (lane, string) in lanes().enumerate() {
            for (at, &symbol) in string.iter().enumerate() {
                matches[usize::from(symbol) * words + at / 64][lane] |= 1 << (at % 64);
            }
        }
        Self {
            members: members
                .iter()
                .map(|&member| (member, strings[member].len()))
                .collect(),
            words,
            matches,
        }
    }

    /// Where the table's last column rises and falls on the way down. It is inlined so that it is
    /// compiled for each instruction set.
    #[inline(always)]
    fn last_column<S: Simd>(&self, simd: S, text: &[Symbol]) -> Vec<(Word, Word)> {
        let mut column = vec![(u64x8::splat(simd, u64::MAX), u64x8::splat(simd, 0)); self.words];
        let absent = self.matches.len() / self.words - 1;
        // No distance exceeds the longer length, so the best path stays in a band (Ukkonen 1985).
        // The words outside it keep steps that only overestimate.
        let width = text.len();
        let longest = self.members[0].1;
        let shortest = self.members[self.members.len() - 1].1;
        let above = (shortest.max(width) + width - shortest) / 2;
        let below = (longest.max(width) + longest - width) / 2;
        for (at, &symbol) in text.iter().enumerate() {
            let band = at.saturating_sub(above) / 64..self.words.min((at + below) / 64 + 1);
            let matches =
                &self.matches[usize::from(symbol).min(absent) * self.words..][..self.words];
            // From the last column to this one, a row gains or loses. The gains are kept inverted.
            let mut held = u64x8::splat(simd, 0);
            let mut lost = u64x8::splat(simd, 0);
            for ((rise, fall), &matches) in column[band.clone()].iter_mut().zip(&matches[band]) {
                let equal = u64x8::simd_from(simd, matches) | lost;
                let level = (((equal & *rise) + *rise) ^ *rise) | equal | *fall;
                let holds = (level | *rise) & !*fall;
                let loses = level & *rise;
                let holds_above = (holds + holds) | held;
                let loses_above = (loses + loses) | lost;
                (held, lost) = (holds >> 63, loses >> 63);
                (*rise, *fall) = (loses_above | (holds_above & !level), level & !holds_above);
            }
        }
        column
            .into_iter()
            .map(|(rises, falls)| (rises.into(), falls.into()))
            .collect()
    }

    fn distances(&self, text: &[Symbol]) -> impl Iterator<Item = (usize, usize)> {
        let column = dispatch!(Level::new(), simd => self.last_column(simd, text));
        self.members
            .iter()
            .enumerate()
            .map(move |(lane, &(member, length))| {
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
        Self {
            groups: order
                .chunks(LANES)
                .map(|members| Group::new(strings, members))
                .collect(),
        }
    }

    /// The mean distance from `text` to the strings.
    pub fn mean_distance(&self, text: &[Symbol]) -> f64 {
        let distances = self.groups.iter().flat_map(|group| group.distances(text));
        let (count, sum) = distances.fold((0_usize, 0), |(count, sum), (_, distance)| {
            (count + 1, sum + distance)
        });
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
    for (member, other, distance) in parallel::map(groups.iter().enumerate(), row).concat() {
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
                let best = (diagonal + usize::from(x != y))
                    .min(row[j] + 1)
                    .min(row[j + 1] + 1);
                diagonal = std::mem::replace(&mut row[j + 1], best);
            }
        }
        row[b.len()]
    }

    #[test]
    fn the_bit_vectors_agree_with_the_table() {
        let generator = &mut questlab_search::Seed::new(1).generator();
        let string = |(length, letters): (usize, Symbol)| {
            (0..length)
                .map(|_| generator.random_range(0..letters))
                .collect::<Vec<_>>()
        };
        let strings: Vec<_> = [
            0, 1, 63, 64, 65, 128, 129, 300, 7, 200, 64, 500, 510, 520, 530, 0, 0, 0, 0,
        ]
        .into_iter()
        .zip([1, 2, 9].into_iter().cycle())
        .map(string)
        .collect();
        // The best path between these runs along the edge of the band.
        let shifted = [0, 190, 200, 210]
            .map(|shift| [vec![9; shift], strings[7].clone(), vec![10; 210 - shift]].concat());
        let strings = [&strings[..], &shifted].concat();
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
