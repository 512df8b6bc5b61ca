//! What one action does to the number of true facts in a candidate's groups.

use super::branch::Branch;
use questlab_pddl::lifted::{Atom, Model, Term};
use questlab_task::candidate::Candidate;

/// Each flag says that the action does so to some group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Balance {
    /// It adds a fact, and another may stay.
    pub(crate) produces: bool,
    /// It deletes a fact, and adds none.
    pub(crate) consumes: bool,
    /// It puts one fact in the place of another.
    pub(crate) moves: bool,
    /// It needs two facts at once.
    pub(crate) needs_two: bool,
}

/// A fact that an action adds to a group, with no other sure to go.
pub(crate) struct Production<'a> {
    pub(crate) key: Vec<Term>,
    pub(crate) added: &'a Atom,
    /// A member that it needs, and does not delete.
    pub(crate) kept: Option<&'a Atom>,
    /// A member that it deletes, and does not need.
    pub(crate) unneeded: Option<&'a Atom>,
}

fn key_of(candidate: &Candidate, atom: &Atom) -> Option<Vec<Term>> {
    Some(candidate.part(atom.symbol.index())?.key(&atom.terms))
}

impl Balance {
    pub(crate) fn of(candidate: &Candidate, branches: &[Branch<'_>], model: &Model) -> Self {
        Self::with_productions(candidate, branches, model).0
    }

    pub(crate) fn with_productions<'a>(
        candidate: &Candidate,
        branches: &[Branch<'a>],
        model: &Model,
    ) -> (Self, Vec<Production<'a>>) {
        let mut balance = Self::default();
        let mut productions = Vec::new();
        for branch in branches {
            let atoms = branch
                .required
                .iter()
                .chain(&branch.adds)
                .chain(&branch.deletes);
            let mut keys = Vec::new();
            for key in atoms.filter_map(|atom| key_of(candidate, atom)) {
                if !keys.contains(&key) {
                    keys.push(key.clone());
                    productions.extend(balance.count(candidate, branch, key, model));
                }
            }
        }
        balance.produces = !productions.is_empty();
        (balance, productions)
    }

    /// Takes in what a branch does to one group.
    fn count<'a>(
        &mut self,
        candidate: &Candidate,
        branch: &Branch<'a>,
        key: Vec<Term>,
        model: &Model,
    ) -> Option<Production<'a>> {
        let is_member = |atom: &&Atom| key_of(candidate, atom).as_ref() == Some(&key);
        let required: Vec<_> = branch.required.iter().copied().filter(is_member).collect();
        let gained: Vec<_> = branch.gained().filter(is_member).collect();
        let (spent, unneeded): (Vec<_>, Vec<_>) = branch
            .lost()
            .filter(is_member)
            .partition(|atom| required.contains(atom));
        self.needs_two |= required.len() > 1;
        let Some(&added) = gained.first() else {
            self.consumes |= !spent.is_empty() || required.is_empty() && !unneeded.is_empty();
            return None;
        };
        // Where a part has one fact to a group, deleting or forbidding that fact rules the part out.
        let is_ruled_out = |predicate: usize| {
            let mut absent = unneeded
                .iter()
                .chain(&branch.forbidden)
                .copied()
                .filter(is_member);
            model.predicates[predicate].parameters.len() == key.len()
                && (predicate == added.symbol.index()
                    || absent.any(|atom| atom.symbol.index() == predicate))
        };
        let parts = candidate.parts();
        let is_alone = parts.len() > 1
            && gained.len() == 1
            && parts.iter().all(|part| is_ruled_out(part.predicate));
        if gained.len() <= spent.len() || is_alone {
            self.moves = true;
            self.consumes |= gained.len() < spent.len();
            return None;
        }
        Some(Production {
            added,
            kept: required.iter().copied().find(|atom| !spent.contains(atom)),
            unneeded: unneeded.first().copied(),
            key,
        })
    }
}
