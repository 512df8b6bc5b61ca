//! Finds the applicable operators of a small task without a branch.
//!
//! For each byte of the state, a table gives the operators that this byte does not rule out.

use super::{OpId, Operator, StateRef};

/// The most words that one state may look up. Past this, the tables crowd the cache.
const MAX_LOOKUPS: usize = 400;
/// Operators are sieved this many words at a time, in registers.
const LANES: usize = 4;

#[derive(Clone, Debug)]
pub(crate) struct Sieve {
    bytes: usize,
    /// By block of operators, and then by byte of the state.
    tables: Vec<[[u64; LANES]; 256]>,
    /// Whether some operator has tests or numeric effects, which the tables leave out.
    has_tests: bool,
}

impl Sieve {
    pub(super) fn new(operators: &[Operator], facts: usize) -> Option<Self> {
        let bytes = facts.div_ceil(8);
        let blocks = operators.chunks(64 * LANES);
        if !(1..=MAX_LOOKUPS).contains(&(bytes * blocks.len() * LANES)) {
            return None;
        }
        let mut tables = Vec::with_capacity(bytes * blocks.len());
        for block in blocks {
            let mut all = [0; LANES];
            let mut ruled_out_by = vec![[0; LANES]; 16 * bytes];
            for (bit, operator) in block.iter().enumerate() {
                all[bit / 64] |= 1 << (bit % 64);
                for literal in &operator.precondition.literals {
                    ruled_out_by[literal.negated().index()][bit / 64] |= 1 << (bit % 64);
                }
            }
            tables.extend(
                ruled_out_by
                    .chunks(16)
                    .map(|literals| byte_table(all, literals)),
            );
        }
        Some(Self {
            bytes,
            tables,
            has_tests: !operators.iter().all(Operator::is_plain),
        })
    }

    #[inline]
    pub(super) fn applicable(
        &self,
        operators: &[Operator],
        state: StateRef<'_>,
        out: &mut Vec<OpId>,
    ) {
        out.clear();
        let facts = state.fact_words();
        for (block, tables) in self.tables.chunks_exact(self.bytes).enumerate() {
            let mut allowed = [u64::MAX; LANES];
            for (byte, table) in tables.iter().enumerate() {
                let row = &table[usize::from((facts[byte / 8] >> (byte % 8 * 8)) as u8)];
                allowed = std::array::from_fn(|lane| allowed[lane] & row[lane]);
            }
            for (lane, mut rest) in allowed.into_iter().enumerate() {
                while rest != 0 {
                    out.push(OpId::new(
                        64 * (LANES * block + lane) + rest.trailing_zeros() as usize,
                    ));
                    rest &= rest - 1;
                }
            }
        }
        if self.has_tests {
            out.retain(|&op| operators[op.index()].passes_tests(state));
        }
    }
}

/// For each value of eight facts, those of `all` that no literal of theirs rules out.
/// `ruled_out_by` has two entries for each fact: for false, and for true.
pub fn byte_table<const N: usize>(all: [u64; N], ruled_out_by: &[[u64; N]]) -> [[u64; N]; 256] {
    let mut table = [all; 256];
    for (bit, by_value) in ruled_out_by.chunks_exact(2).take(8).enumerate() {
        for low in 0..1 << bit {
            let allowed = table[low];
            table[low] = std::array::from_fn(|word| allowed[word] & !by_value[0][word]);
            table[low | 1 << bit] = std::array::from_fn(|word| allowed[word] & !by_value[1][word]);
        }
    }
    table
}
