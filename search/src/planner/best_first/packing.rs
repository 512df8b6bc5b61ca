//! Shorter keys for the states that a search stores: a number for each variable, where a state has
//! a bit for each fact.

use questlab_pddl::bits;
use questlab_task::finite::{FiniteTask, ValueId};
use questlab_task::{FactId, OpId, Task};

/// Unpacking takes time, which a smaller saving does not repay.
const LEAST_WORDS_SAVED: usize = 4;

/// Some bits of a packed key. They hold 0, or the number of the one fact of theirs that is true.
#[derive(Clone, Copy, Default)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

pub(crate) struct Packing {
    /// For each bit of a packed key, its field, and where that one's facts begin in `members`.
    fields: Vec<(Field, usize)>,
    members: Vec<FactId>,
    /// For each fact, its field and its number, in place. One that never changes has no bits.
    codes: Vec<(Field, u64)>,
    /// The facts that are always true, as a key.
    constants: Vec<u64>,
    words: usize,
}

impl Packing {
    /// `None` if it would not pay, or the task is not plain STRIPS.
    pub(crate) fn new(task: &Task, finite: &FiniteTask) -> Option<Self> {
        let packing =
            (finite.is_exact() && task.fluent_count() == 0).then(|| Self::of(task, finite))?;
        (packing.words + LEAST_WORDS_SAVED <= task.key_words()).then_some(packing)
    }

    fn of(task: &Task, finite: &FiniteTask) -> Self {
        let start = task.initial_state();
        let mut can_change = vec![false; task.fact_count()];
        for literal in task
            .operators()
            .iter()
            .flat_map(|operator| operator.literals())
        {
            can_change[literal.fact().index()] |= !start.view().satisfies(*literal);
        }
        let facts_of = |variable| {
            finite
                .domain(variable)
                .filter_map(|it| finite.fact(ValueId::new(it)))
                .collect()
        };
        let mut groups: Vec<Vec<FactId>> = finite.variables().map(facts_of).collect();
        let mut packing = Self {
            fields: Vec::new(),
            members: Vec::new(),
            codes: vec![Default::default(); task.fact_count()],
            constants: vec![0; task.key_words()],
            words: 1,
        };
        for fact in (0..task.fact_count())
            .map(FactId::new)
            .filter(|&it| finite.value_of(it).is_none())
        {
            if can_change[fact.index()] {
                groups.push(vec![fact]);
            } else if start.view().holds(fact) {
                bits::insert(&mut packing.constants, fact.index());
            }
        }
        let mut used = 0;
        for group in groups {
            let width = (group.len() + 1).next_power_of_two().ilog2();
            if used + width > u64::BITS {
                packing.words += 1;
                used = 0;
            }
            let field = Field {
                word: packing.words - 1,
                shift: used,
                mask: ((1 << width) - 1) << used,
            };
            used += width;
            for (number, fact) in (1..).zip(&group) {
                packing.codes[fact.index()] = (field, number << field.shift);
            }
            packing.fields.resize(
                64 * field.word + used as usize,
                (field, packing.members.len()),
            );
            packing.members.extend(group);
        }
        packing
    }

    pub(crate) fn start(&self, task: &Task) -> Vec<u64> {
        let mut packed = vec![0; self.words];
        for (field, code) in task
            .initial_state()
            .view()
            .facts()
            .map(|fact| self.codes[fact.index()])
        {
            packed[field.word] |= code;
        }
        packed
    }

    /// Changes a packed key by an operator that applies.
    #[inline]
    pub(crate) fn apply(&self, task: &Task, op: OpId, packed: &mut [u64]) {
        for literal in task.operator(op).literals() {
            let (field, code) = self.codes[literal.fact().index()];
            let word = &mut packed[field.word];
            if literal.value() {
                *word = *word & !field.mask | code;
            } else if *word & field.mask == code {
                *word &= !field.mask;
            }
        }
    }

    /// Writes the task's own key for a packed one.
    #[inline]
    pub(crate) fn unpack(&self, packed: &[u64], key: &mut [u64]) {
        key.copy_from_slice(&self.constants);
        for (index, mut word) in packed.iter().copied().enumerate() {
            while word != 0 {
                let (field, first) = self.fields[64 * index + word.trailing_zeros() as usize];
                let number = ((word & field.mask) >> field.shift) as usize;
                bits::insert(key, self.members[first + number - 1].index());
                word &= !field.mask;
            }
        }
    }
}
