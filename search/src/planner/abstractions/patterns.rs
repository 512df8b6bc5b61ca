//! The patterns that can know more than their parts, smallest first (Pommerening, Röger and Helmert
//! 2013). Each is a shorter one, with a variable that one of its own depends on or with a goal that
//! it is linked to.

use super::FastSet;
use questlab_task::finite::{FiniteTask, VariableId};

const MAX_PATTERNS: usize = 500_000;
/// The most combinations of values in one pattern.
const MAX_SIZE: usize = 500_000;

pub(super) struct Patterns {
    /// For each variable, those that may join a pattern with it.
    partners: Vec<Vec<VariableId>>,
    sizes: Vec<usize>,
    found: FastSet<Vec<VariableId>>,
    /// How many of those have been extended.
    extended: usize,
    pub(super) work: u64,
}

impl Patterns {
    pub(super) fn new(finite: &FiniteTask) -> Self {
        let goals: Vec<_> = finite
            .goal()
            .iter()
            .map(|&value| finite.variable(value))
            .collect();
        let mut is_goal = vec![false; finite.variables().len()];
        for goal in &goals {
            is_goal[goal.index()] = true;
        }
        let mut partners = vec![FastSet::default(); is_goal.len()];
        let mut work = 0;
        for operator in finite.operators() {
            for changed in operator.sets.iter().map(|&value| finite.variable(value)) {
                for needed in operator.needs.iter().map(|&value| finite.variable(value)) {
                    partners[changed.index()].insert(needed);
                    partners[needed.index()].extend(is_goal[changed.index()].then_some(changed));
                }
                let fellows = operator.sets.iter().map(|&value| finite.variable(value));
                partners[changed.index()].extend(fellows.filter(|fellow| is_goal[fellow.index()]));
                work += 5 * (operator.needs.len() + operator.sets.len()) as u64;
            }
        }
        Self {
            partners: partners.into_iter().map(Vec::from_iter).collect(),
            sizes: finite
                .variables()
                .map(|variable| finite.domain(variable).len())
                .collect(),
            found: goals.into_iter().map(|goal| vec![goal]).collect(),
            extended: 0,
            work,
        }
    }

    /// The patterns with one variable more.
    pub(super) fn extensions(&mut self, pattern: &[VariableId]) -> Vec<Vec<VariableId>> {
        let size: usize = pattern
            .iter()
            .map(|variable| self.sizes[variable.index()])
            .product();
        let mut partners: Vec<_> = pattern
            .iter()
            .flat_map(|it| &self.partners[it.index()])
            .copied()
            .collect();
        partners.sort_unstable();
        partners.dedup();
        self.work += 60 * partners.len() as u64;
        let extend = |partner: VariableId| {
            let at = pattern.binary_search(&partner).err()?;
            (size * self.sizes[partner.index()] <= MAX_SIZE)
                .then(|| [&pattern[..at], &[partner], &pattern[at..]].concat())
        };
        partners.into_iter().filter_map(extend).collect()
    }

    /// The pattern at a position in the order, if there are so many.
    pub(super) fn get(&mut self, position: usize) -> Option<&[VariableId]> {
        while self.found.len() <= position
            && self.extended < self.found.len()
            && self.found.len() < MAX_PATTERNS
        {
            let shorter = self.found[self.extended].clone();
            self.extended += 1;
            let longer = self.extensions(&shorter);
            self.found.extend(longer);
        }
        self.found.get_index(position).map(Vec::as_slice)
    }
}
