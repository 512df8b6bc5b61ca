//! The choices that `:vars` leave open. Many lead to situations that no condition tells apart, and
//! the rest of a plan is tried from only one of those.

use super::Situation;
use crate::lifted::{Formula, Model, SymbolId};
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The situations from which the rest of a plan has been tried.
pub(super) struct Visited {
    /// The predicates that some condition reads.
    tested: HashSet<SymbolId>,
    /// Under constraints the way to a situation matters too, so none counts as visited.
    has_constraints: bool,
    fingerprints: HashSet<(usize, u128)>,
}

fn fingerprint(item: impl Hash) -> u128 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    let low = hasher.finish();
    hasher.write_u8(0);
    u128::from(hasher.finish()) << 64 | u128::from(low)
}

impl Visited {
    pub(super) fn new(model: &Model) -> Self {
        let mut tested = HashSet::new();
        model.for_each_formula(|formula, _| {
            if let Formula::Atom(atom) = formula {
                tested.insert(atom.symbol);
            }
        });
        let has_constraints = !model.constraints.is_empty();
        Self {
            tested,
            has_constraints,
            fingerprints: HashSet::new(),
        }
    }

    /// Whether this situation is new after so many steps.
    pub(super) fn insert(&mut self, steps: usize, situation: &Situation<'_>) -> bool {
        let facts = situation
            .facts
            .iter()
            .filter(|fact| self.tested.contains(&fact.symbol));
        let values = situation
            .values
            .iter()
            .map(|(fluent, value)| (fluent, value.to_bits()));
        // A sum does not depend on the order of the sets.
        let sum = facts
            .map(fingerprint)
            .chain(values.map(fingerprint))
            .fold(0, u128::wrapping_add);
        self.has_constraints || self.fingerprints.insert((steps, sum))
    }
}
