//! A small task compiled to run in registers.
//!
//! Every precondition, and every conjunction of the goal and the probes, is a *clause* with one
//! bit. For each byte of the state a table gives the clauses that this byte does not rule out, so
//! a few lookups test all clauses at once, without a branch. Clause `n` is operator `n`.

use super::{Simulator, scale};
use questlab_task::{Condition, Literal, OpId, Task, Test, byte_table};
use std::array::from_fn;

/// A task with at most `64 * F` facts and `64 * C` clauses. It plays exactly as the task does.
#[derive(Clone, Debug)]
pub struct Packed<const F: usize, const C: usize> {
    initial: [u64; F],
    tables: Vec<[[u64; C]; 256]>,
    operators: Probe<C>,
    goal: Probe<C>,
    effects: Vec<Effect<F>>,
    /// For each operator, its conditional effects. Empty if no operator has any.
    conditional: Vec<Vec<(Probe<C>, Effect<F>)>>,
}

/// A state of a [`Packed`] task, with the clauses that hold in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PackedState<const F: usize, const C: usize> {
    facts: [u64; F],
    clauses: [u64; C],
}

/// A condition of a [`Packed`] task: it holds if any of its clauses does.
#[derive(Clone, Copy, Debug)]
pub struct Probe<const C: usize>([u64; C]);

#[derive(Clone, Copy, Debug)]
struct Effect<const F: usize> {
    kept: [u64; F],
    added: [u64; F],
}

fn bitset<const N: usize>(bits: impl IntoIterator<Item = usize>) -> [u64; N] {
    let mut words = [0; N];
    for bit in bits {
        words[bit / 64] |= 1 << (bit % 64);
    }
    words
}

impl<const F: usize> Effect<F> {
    fn new(literals: &[Literal]) -> Self {
        let with = |value| {
            literals
                .iter()
                .filter(move |l| l.value() == value)
                .map(|l| l.fact().index())
        };
        Self {
            kept: bitset(with(false)).map(|word: u64| !word),
            added: bitset(with(true)),
        }
    }
}

impl<const F: usize, const C: usize> PackedState<F, C> {
    /// Whether a probe's condition holds.
    #[inline]
    pub fn satisfies(&self, probe: &Probe<C>) -> bool {
        (0..C).fold(0, |any, word| any | self.clauses[word] & probe.0[word]) != 0
    }
}

/// The condition as a disjunction of conjunctions, if it has no comparison and at most `limit`.
fn disjuncts(condition: &Condition, limit: usize) -> Option<Vec<Vec<Literal>>> {
    let mut product = vec![condition.literals().to_vec()];
    for test in condition.tests() {
        let Test::Any(options) = test else {
            return None;
        };
        let options: Option<Vec<_>> = options
            .iter()
            .map(|option| disjuncts(option, limit))
            .collect();
        let options = options?.concat();
        if product.len() * options.len() > limit {
            return None;
        }
        let pairs = product
            .iter()
            .flat_map(|left| options.iter().map(move |right| [&left[..], right]));
        product = pairs.map(|pair| pair.concat()).collect();
    }
    Some(product)
}

impl<const F: usize, const C: usize> Packed<F, C> {
    /// Compiles a task, with a probe for each of `conditions`. `None` if it is too large, or has
    /// numbers, derived facts or disjunctive preconditions.
    pub fn new(task: &Task, conditions: &[&Condition]) -> Option<(Self, Vec<Probe<C>>)> {
        let operators = task.operators();
        let is_plain = |operator: &questlab_task::Operator| {
            operator.precondition().tests().is_empty()
                && !operator.effects().iter().any(|effect| effect.is_numeric())
        };
        let fits = task.fact_count() <= 64 * F && operators.len() <= 64 * C;
        if !fits || !task.rules().is_empty() || !operators.iter().all(is_plain) {
            return None;
        }
        let mut clauses: Vec<_> = operators
            .iter()
            .map(|op| op.precondition().literals().to_vec())
            .collect();
        let mut probe = |condition: &Condition| {
            let mut bits = Vec::new();
            for clause in disjuncts(condition, 64 * C)? {
                let known = clauses.iter().position(|known| *known == clause);
                bits.push(known.unwrap_or(clauses.len()));
                clauses.extend(known.is_none().then_some(clause));
            }
            (clauses.len() <= 64 * C).then(|| Probe(bitset(bits)))
        };
        let goal = probe(task.goal())?;
        let probes = conditions
            .iter()
            .map(|condition| probe(condition))
            .collect::<Option<_>>()?;
        let mut conditional = Vec::new();
        if operators
            .iter()
            .any(|operator| !operator.effects().is_empty())
        {
            for operator in operators {
                let effects = operator.effects().iter();
                let effects =
                    effects.map(|e| Some((probe(e.condition())?, Effect::new(e.literals()))));
                conditional.push(effects.collect::<Option<_>>()?);
            }
        }
        let bytes = task.fact_count().div_ceil(8);
        let mut ruled_out_by = vec![[0; C]; 16 * bytes];
        for (bit, clause) in clauses.iter().enumerate() {
            for literal in clause {
                let opposite = 2 * literal.fact().index() + usize::from(!literal.value());
                ruled_out_by[opposite][bit / 64] |= 1 << (bit % 64);
            }
        }
        let packed = Self {
            initial: bitset(task.initial_state().view().facts().map(|fact| fact.index())),
            tables: ruled_out_by
                .chunks(16)
                .map(|literals| byte_table([u64::MAX; C], literals))
                .collect(),
            operators: Probe(bitset(0..operators.len())),
            goal,
            effects: operators
                .iter()
                .map(|operator| Effect::new(operator.literals()))
                .collect(),
            conditional,
        };
        Some((packed, probes))
    }

    #[inline]
    fn state(&self, facts: [u64; F]) -> PackedState<F, C> {
        let mut clauses = [u64::MAX; C];
        for (byte, table) in self.tables.iter().take(8 * F).enumerate() {
            let allowed = &table[usize::from((facts[byte / 8] >> (byte % 8 * 8)) as u8)];
            clauses = from_fn(|word| clauses[word] & allowed[word]);
        }
        PackedState { facts, clauses }
    }

    #[cold]
    fn with_conditional(&self, state: &PackedState<F, C>, action: OpId) -> Effect<F> {
        let firing = self.conditional[action.index()]
            .iter()
            .filter(|(when, _)| state.satisfies(when));
        firing.fold(self.effects[action.index()], |all, (_, effect)| Effect {
            kept: from_fn(|word| all.kept[word] & effect.kept[word]),
            added: from_fn(|word| all.added[word] | effect.added[word]),
        })
    }
}

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// Byte `n` of the result counts the bits of `word` in bytes 0 to `n`.
#[inline]
fn running_counts(word: u64) -> u64 {
    let pairs = word - (word >> 1 & (0x55 * EACH_BYTE));
    let nibbles = (pairs & (0x33 * EACH_BYTE)) + (pairs >> 2 & (0x33 * EACH_BYTE));
    ((nibbles + (nibbles >> 4)) & (0x0f * EACH_BYTE)).wrapping_mul(EACH_BYTE)
}

/// The positions of the set bits of each byte.
static BITS_OF_BYTE: [[u8; 8]; 256] = {
    let mut positions = [[0; 8]; 256];
    let mut byte = 0_usize;
    while byte < 256 {
        let mut rest = byte;
        let mut rank = 0;
        while rest != 0 {
            positions[byte][rank] = rest.trailing_zeros() as u8;
            (rest, rank) = (rest & (rest - 1), rank + 1);
        }
        byte += 1;
    }
    positions
};

/// The position of set bit number `rank`, without a branch (Vigna 2008, broadword select).
#[inline]
fn select(word: u64, counts: u64, rank: u64) -> usize {
    let is_past = ((counts | (0x80 * EACH_BYTE)) - (rank + 1) * EACH_BYTE) & (0x80 * EACH_BYTE);
    let shift = is_past.trailing_zeros() & 56;
    let rank_in_byte = rank - (counts << 8 >> shift & 0xff);
    shift as usize
        + usize::from(BITS_OF_BYTE[usize::from((word >> shift) as u8)][rank_in_byte as usize & 7])
}

impl<const F: usize, const C: usize> Simulator for Packed<F, C> {
    type State = PackedState<F, C>;
    type Action = OpId;

    fn initial(&self) -> Self::State {
        self.state(self.initial)
    }

    #[inline]
    fn applicable(&self, state: &Self::State, out: &mut Vec<OpId>) {
        out.clear();
        for word in 0..C {
            let mut rest = state.clauses[word] & self.operators.0[word];
            while rest != 0 {
                out.push(OpId::new(64 * word + rest.trailing_zeros() as usize));
                rest &= rest - 1;
            }
        }
    }

    #[inline]
    fn apply(&self, state: &mut Self::State, action: OpId) {
        let effect = if self.conditional.is_empty() {
            self.effects[action.index()]
        } else {
            self.with_conditional(state, action)
        };
        *state = self.state(from_fn(|word| {
            state.facts[word] & effect.kept[word] | effect.added[word]
        }));
    }

    #[inline]
    fn is_terminal(&self, state: &Self::State) -> bool {
        state.satisfies(&self.goal)
    }

    #[inline]
    fn pick(&self, state: &Self::State, random: u32, _: &mut Vec<OpId>) -> Option<OpId> {
        let words: [u64; C] = from_fn(|word| state.clauses[word] & self.operators.0[word]);
        let counts = words.map(running_counts);
        if C == 1 && counts[0] >> 56 <= 8 {
            // Listing the options runs alongside counting them, which a select has to wait for.
            let mut rest = words[0];
            let tails: [u64; 8] = from_fn(|_| {
                let tail = rest;
                rest &= rest.wrapping_sub(1);
                tail
            });
            let chosen = tails[scale(random, (counts[0] >> 56) as usize) & 7];
            return (chosen != 0).then(|| OpId::new(chosen.trailing_zeros() as usize));
        }
        let total: u64 = counts.iter().map(|counts| counts >> 56).sum();
        let mut word = 0;
        let mut rank = scale(random, total as usize) as u64;
        for (earlier, counts) in counts[..C - 1].iter().enumerate() {
            let is_later = word == earlier && rank >= counts >> 56;
            rank -= u64::from(is_later) * (counts >> 56);
            word += usize::from(is_later);
        }
        (total > 0).then(|| OpId::new(64 * word + select(words[word], counts[word], rank)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::Rng;

    #[test]
    fn select_finds_each_set_bit() {
        let mut generator = crate::Seed::new(1).generator();
        let random = (0..500).map(|_| generator.next_u64() & generator.next_u64());
        for word in random.chain([1, 1 << 63, u64::MAX]) {
            for (rank, bit) in (0..).zip((0..64).filter(|bit| word >> bit & 1 == 1)) {
                assert_eq!(select(word, running_counts(word), rank), bit);
            }
        }
    }
}
