//! A set of tuples of objects, in insertion order, with hash indexes on chosen columns.
//!
//! Joins see only the *visible* rows, a prefix that grows by one row at a time. Each combination
//! of rows is then joined once: when the last of them becomes visible.

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use questlab_pddl::hash::hash_words;
use questlab_pddl::lifted::ObjectId;

pub(super) const NO_ROW: u32 = u32::MAX;

pub(super) struct Relation {
    arity: usize,
    cells: Vec<ObjectId>,
    rows: HashTable<u32>,
    visible: u32,
    indexes: Vec<Index>,
}

/// Chains the visible rows that agree on some columns, newest first.
struct Index {
    columns: Vec<usize>,
    newest: HashTable<u32>,
    older: Vec<u32>,
}

#[inline]
fn hash(objects: impl Iterator<Item = ObjectId>) -> u64 {
    hash_words(objects.map(|object| object.index() as u64))
}

#[inline]
fn row_in(cells: &[ObjectId], arity: usize, row: u32) -> &[ObjectId] {
    &cells[row as usize * arity..][..arity]
}

impl Index {
    fn add_next(&mut self, cells: &[ObjectId], arity: usize) {
        let key = |row| {
            self.columns
                .iter()
                .map(move |&column| row_in(cells, arity, row)[column])
        };
        let row = self.older.len() as u32;
        let entry = self
            .newest
            .entry(hash(key(row)), |&r| key(r).eq(key(row)), |&r| hash(key(r)));
        self.older
            .push(std::mem::replace(entry.or_insert(NO_ROW).into_mut(), row));
    }
}

impl Relation {
    pub(super) fn new(arity: usize) -> Self {
        Self {
            arity,
            cells: Vec::new(),
            rows: HashTable::new(),
            visible: 0,
            indexes: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    pub(super) fn visible(&self) -> u32 {
        self.visible
    }

    #[inline]
    pub(super) fn row(&self, row: u32) -> &[ObjectId] {
        row_in(&self.cells, self.arity, row)
    }

    #[inline]
    pub(super) fn find(&self, tuple: impl Iterator<Item = ObjectId> + Clone) -> Option<u32> {
        let is_match = |&row: &u32| self.row(row).iter().copied().eq(tuple.clone());
        self.rows.find(hash(tuple.clone()), is_match).copied()
    }

    /// Whether the tuple is new.
    pub(super) fn insert(&mut self, tuple: impl Iterator<Item = ObjectId> + Clone) -> bool {
        let next = self.len();
        let objects = |&row: &u32| row_in(&self.cells, self.arity, row).iter().copied();
        let is_match = |row: &u32| objects(row).eq(tuple.clone());
        let entry = self
            .rows
            .entry(hash(tuple.clone()), is_match, |row| hash(objects(row)));
        let Entry::Vacant(vacant) = entry else {
            return false;
        };
        vacant.insert(next);
        self.cells.extend(tuple);
        true
    }

    /// Makes the next row visible, and returns it.
    pub(super) fn reveal(&mut self) -> Option<u32> {
        let row = Some(self.visible).filter(|&row| row < self.len())?;
        self.visible += 1;
        for index in &mut self.indexes {
            index.add_next(&self.cells, self.arity);
        }
        Some(row)
    }

    /// The number of the index on `columns`, which is built if need be.
    pub(super) fn index_on(&mut self, columns: Vec<usize>) -> usize {
        self.indexes
            .iter()
            .position(|index| index.columns == columns)
            .unwrap_or_else(|| {
                let mut index = Index {
                    columns,
                    newest: HashTable::new(),
                    older: Vec::new(),
                };
                for _ in 0..self.visible {
                    index.add_next(&self.cells, self.arity);
                }
                self.indexes.push(index);
                self.indexes.len() - 1
            })
    }

    /// The newest visible row with `key` in the index's columns, or [`NO_ROW`].
    #[inline]
    pub(super) fn first_match(
        &self,
        index: usize,
        key: impl Iterator<Item = ObjectId> + Clone,
    ) -> u32 {
        let Index {
            columns, newest, ..
        } = &self.indexes[index];
        let is_match = |&row: &u32| columns.iter().map(|&at| self.row(row)[at]).eq(key.clone());
        newest
            .find(hash(key.clone()), is_match)
            .copied()
            .unwrap_or(NO_ROW)
    }

    #[inline]
    pub(super) fn next_match(&self, index: usize, row: u32) -> u32 {
        self.indexes[index].older[row as usize]
    }

    /// The rows in the order of their objects, which does not depend on how they were found.
    pub(super) fn sorted_rows(&self) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..self.len()).collect();
        rows.sort_unstable_by_key(|&row| self.row(row));
        rows
    }
}
