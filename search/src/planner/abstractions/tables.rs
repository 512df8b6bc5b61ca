//! The estimates of many cost partitionings at once.
//!
//! Each partitioning has a *lane*. An abstract state has one row with its share in every lane, so a
//! lookup adds whole rows. Successive states differ in few variables, so only the abstractions that
//! see one of those are looked at, and their rows swapped in the running sums.

use super::graph::DEAD;
use super::locator::{Locator, Shape, Values};
use questlab_pddl::bits;
use questlab_task::finite::{FiniteTask, ValueId};
use questlab_task::{FactId, StateRef};

pub(super) const LANES: usize = 32;

/// A lane that wins less than once in so many is idle.
const IDLE_SHARE: u64 = 200;

/// Sums wrap, which can only lower them.
type Row = [u32; LANES];

struct Table {
    locator: Locator,
    state_count: usize,
    /// Empty while no lane uses it.
    rows: Vec<Row>,
    /// The lanes that do, as bits.
    lanes: u64,
    /// Whether it is looked up for its dead ends alone.
    finds_dead_ends: bool,
    /// The abstract state of the latest state.
    current: u32,
}

pub(super) struct Tables {
    tables: Vec<Table>,
    /// For each variable, the tables in use that see it, as a bitset.
    watchers: Vec<Vec<u64>>,
    touched: Vec<u64>,
    /// The tables in use that read the key, and so are looked at for every state.
    listed: Vec<u64>,
    pub(super) values: Values,
    /// The facts of the latest state, or none before the first.
    facts: Vec<u64>,
    sums: Row,
    /// How many tables call the latest state a dead end.
    dead: u32,
    /// How often each lane has had the highest sum of late. `None` while it is free.
    wins: [Option<u64>; LANES],
    /// What the latest lookup took.
    pub(super) work: u64,
}

fn position(finite: &FiniteTask, value: ValueId) -> u32 {
    (value.index() - finite.domain(finite.variable(value)).start) as u32
}

impl Table {
    fn is_used(&self) -> bool {
        self.lanes != 0 || self.finds_dead_ends
    }

    #[inline]
    fn count(&self, sums: &mut Row, dead: &mut u32, change: fn(u32, u32) -> u32) {
        if self.current == DEAD {
            *dead = change(*dead, 1);
        } else if let Some(row) = self.rows.get(self.current as usize) {
            for (sum, &share) in sums.iter_mut().zip(row) {
                *sum = change(*sum, share);
            }
        }
    }
}

impl Tables {
    pub(super) fn new(finite: &FiniteTask) -> Self {
        let mut set = vec![0; finite.value_count().div_ceil(64)];
        for value in finite.initial() {
            bits::insert(&mut set, value.index());
        }
        Self {
            tables: Vec::new(),
            watchers: vec![Vec::new(); finite.variables().len()],
            touched: Vec::new(),
            listed: Vec::new(),
            values: Values {
                each: finite
                    .initial()
                    .iter()
                    .map(|&it| position(finite, it))
                    .collect(),
                set,
                key: Vec::new(),
            },
            facts: Vec::new(),
            sums: [0; LANES],
            dead: 0,
            wins: [None; LANES],
            work: 0,
        }
    }

    /// Returns its number. It counts from the next [`Self::refresh`].
    pub(super) fn add(
        &mut self,
        locator: Locator,
        state_count: usize,
        finds_dead_ends: bool,
    ) -> usize {
        let table = Table {
            locator,
            state_count,
            rows: Vec::new(),
            lanes: 0,
            finds_dead_ends,
            current: 0,
        };
        self.tables.push(table);
        self.tables.len() - 1
    }

    /// The abstract state of the latest state.
    pub(super) fn locate(&self, table: usize) -> u32 {
        self.tables[table].locator.locate(&self.values)
    }

    pub(super) fn is_used(&self, table: usize) -> bool {
        self.tables[table].lanes != 0
    }

    pub(super) fn watch_for_dead_ends(&mut self, table: usize) {
        self.tables[table].finds_dead_ends = true;
    }

    #[inline]
    fn set(&mut self, finite: &FiniteTask, value: ValueId) {
        let variable = finite.variable(value);
        let first = finite.domain(variable).start;
        let old = std::mem::replace(
            &mut self.values.each[variable.index()],
            position(finite, value),
        );
        bits::remove(&mut self.values.set, first + old as usize);
        bits::insert(&mut self.values.set, value.index());
        bits::unite(&mut self.touched, &self.watchers[variable.index()]);
        self.work += 10;
    }

    /// Makes a state the latest, by the facts in which it differs.
    #[inline]
    fn move_to(&mut self, finite: &FiniteTask, state: StateRef<'_>) {
        let mut facts = std::mem::take(&mut self.facts);
        if facts.is_empty() {
            facts.extend(state.fact_words());
            let mut values = Vec::new();
            finite.read(state, &mut values);
            for value in values {
                self.set(finite, value);
            }
        }
        let differences = facts
            .iter()
            .zip(state.fact_words())
            .map(|(old, new)| old ^ new);
        for fact in bits::ones(differences).map(FactId::new) {
            let Some(value) = finite.value_of(fact) else {
                continue;
            };
            if state.holds(fact) {
                self.set(finite, value);
            } else if bits::contains(&self.values.set, value.index()) {
                self.set(finite, finite.last_beside(value));
            }
        }
        facts.copy_from_slice(state.fact_words());
        self.facts = facts;
    }

    /// The highest sum for a state, or `None` at a dead end.
    #[inline]
    pub(super) fn look_up(&mut self, finite: &FiniteTask, state: StateRef<'_>) -> Option<u32> {
        self.work = 30 + state.fact_words().len() as u64;
        self.move_to(finite, state);
        let mut sums = self.sums;
        for index in bits::ones(self.touched.iter().copied()) {
            let table = &mut self.tables[index];
            let state = table.locator.locate(&self.values);
            self.work += match &table.locator.shape {
                Shape::Pattern(_) => 4,
                Shape::Cartesian(_) => 15,
                Shape::Listed { mask, .. } => 20 + 3 * mask.len() as u64,
            };
            if state != table.current {
                table.count(&mut sums, &mut self.dead, u32::wrapping_sub);
                table.current = state;
                table.count(&mut sums, &mut self.dead, u32::wrapping_add);
                self.work += 8;
            }
        }
        self.sums = sums;
        self.touched.copy_from_slice(&self.listed);
        self.highest()
    }

    pub(super) fn highest(&self) -> Option<u32> {
        self.sums.iter().copied().max().filter(|_| self.dead == 0)
    }

    /// The highest sum for any state, without touching the latest.
    pub(super) fn peek(&self, values: &Values) -> Option<u32> {
        let mut sums = [0_u32; LANES];
        for table in self.tables.iter().filter(|table| table.is_used()) {
            let state = Some(table.locator.locate(values)).filter(|&state| state != DEAD)?;
            if let Some(row) = table.rows.get(state as usize) {
                for (sum, &share) in sums.iter_mut().zip(row) {
                    *sum = sum.wrapping_add(share);
                }
            }
        }
        sums.into_iter().max()
    }

    /// Credits the lane that has the highest sum for the latest state. Of several, it is the one
    /// with the most credit, so that those which add nothing get none.
    pub(super) fn credit(&mut self) {
        let best = (0..LANES).max_by_key(|&lane| (self.sums[lane], self.wins[lane]));
        if let Some(wins) = best.and_then(|lane| self.wins[lane].as_mut()) {
            *wins += 1;
        }
    }

    fn free(&mut self, lane: usize) -> usize {
        self.wins[lane] = None;
        let mut work = 0;
        for table in self
            .tables
            .iter_mut()
            .filter(|table| table.lanes >> lane & 1 == 1)
        {
            table.lanes &= !(1 << lane);
            for row in &mut table.rows {
                row[lane] = 0;
            }
            work += table.rows.len();
        }
        work
    }

    /// Frees the lanes that have all but stopped winning, so that their tables need no lookups.
    pub(super) fn weed(&mut self) -> u64 {
        let total: u64 = self.wins.iter().flatten().sum();
        let is_idle = |wins: u64| wins * IDLE_SHARE < total;
        let idle: Vec<_> = (0..LANES)
            .filter(|&lane| self.wins[lane].is_some_and(is_idle))
            .collect();
        for wins in self.wins.iter_mut().flatten() {
            *wins /= 4;
        }
        4 * idle.into_iter().map(|lane| self.free(lane)).sum::<usize>() as u64
    }

    /// Stores a partitioning, which has a share for each state of some tables. It takes a free
    /// lane, or the one that has won the least.
    pub(super) fn store(&mut self, shares: &[(usize, Vec<u32>)]) -> u64 {
        let lane = (0..LANES).min_by_key(|&lane| self.wins[lane]).unwrap_or(0);
        let total: u64 = self.wins.iter().flatten().sum();
        for wins in self.wins.iter_mut().flatten() {
            *wins -= *wins / 8;
        }
        let mut work = self.free(lane);
        self.wins[lane] = Some(total / LANES as u64 + 1);
        for (index, shares) in shares {
            let table = &mut self.tables[*index];
            table.lanes |= 1 << lane;
            table.rows.resize(table.state_count, [0; LANES]);
            for (row, &share) in table.rows.iter_mut().zip(shares) {
                row[lane] += share;
            }
            work += shares.len();
        }
        4 * work as u64
    }

    /// Works the sums and the watchers out anew, and returns the work.
    pub(super) fn refresh(&mut self) -> u64 {
        let words = self.tables.len().div_ceil(64);
        self.listed = vec![0; words];
        self.watchers.fill(vec![0; words]);
        (self.sums, self.dead) = ([0; LANES], 0);
        let mut work = 20 * self.watchers.len();
        for (index, table) in self.tables.iter_mut().enumerate() {
            if table.lanes == 0 {
                table.rows = Vec::new();
            }
            if table.is_used() {
                table.current = table.locator.locate(&self.values);
                table.count(&mut self.sums, &mut self.dead, u32::wrapping_add);
                if matches!(table.locator.shape, Shape::Listed { .. }) {
                    bits::insert(&mut self.listed, index);
                }
                for variable in table.locator.variables() {
                    bits::insert(&mut self.watchers[variable.index()], index);
                    work += 10;
                }
            }
        }
        self.touched.clone_from(&self.listed);
        work as u64
    }
}
