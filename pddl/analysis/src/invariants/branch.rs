//! An action as sets of atoms, the way that STRIPS would see it.

use questlab_pddl::lifted::{Action, Atom, Effect, Formula};

/// What an action needs and does if some of its conditional effects happen.
#[derive(Clone, Default)]
pub(crate) struct Branch<'a> {
    pub(crate) required: Vec<&'a Atom>,
    pub(crate) forbidden: Vec<&'a Atom>,
    pub(crate) adds: Vec<&'a Atom>,
    pub(crate) deletes: Vec<&'a Atom>,
}

fn include<'a>(atoms: &mut Vec<&'a Atom>, atom: &'a Atom) {
    if !atoms.contains(&atom) {
        atoms.push(atom);
    }
}

impl<'a> Branch<'a> {
    /// What always happens.
    pub(crate) fn unconditional(action: &'a Action) -> Self {
        let mut branch = Self::default();
        for formula in &action.precondition {
            branch.require(formula);
        }
        branch.take(&action.effects);
        branch
    }

    /// That one, and then one for each `when` and `forall`.
    pub(crate) fn all(action: &'a Action) -> Vec<Self> {
        let mut branches = Vec::new();
        Self::unconditional(action).descend(&action.effects, &mut branches);
        branches
    }

    fn descend(self, effects: &'a [Effect], branches: &mut Vec<Self>) {
        branches.push(self.clone());
        for effect in effects {
            if let Effect::When(_, inner) | Effect::Forall(_, inner) = effect {
                let mut within = self.clone();
                if let Effect::When(condition, _) = effect {
                    within.require(condition);
                }
                within.take(inner);
                within.descend(inner, branches);
            }
        }
    }

    fn require(&mut self, formula: &'a Formula) {
        match formula {
            Formula::Atom(atom) => include(&mut self.required, atom),
            Formula::Not(inner) => {
                if let Formula::Atom(atom) = &**inner {
                    include(&mut self.forbidden, atom);
                }
            }
            Formula::And(parts) => {
                for part in parts {
                    self.require(part);
                }
            }
            _ => {}
        }
    }

    fn take(&mut self, effects: &'a [Effect]) {
        for effect in effects {
            match effect {
                Effect::Add(atom) => include(&mut self.adds, atom),
                Effect::Delete(atom) => include(&mut self.deletes, atom),
                _ => {}
            }
        }
    }

    /// The atoms that it adds, and does not need already.
    pub(crate) fn gained(&self) -> impl Iterator<Item = &'a Atom> {
        self.adds
            .iter()
            .copied()
            .filter(|atom| !self.required.contains(atom))
    }

    /// The atoms that it deletes, and does not add again.
    pub(crate) fn lost(&self) -> impl Iterator<Item = &'a Atom> {
        self.deletes
            .iter()
            .copied()
            .filter(|atom| !self.adds.contains(atom))
    }
}
