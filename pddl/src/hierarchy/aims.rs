//! What the initial tasks are for: the facts that hold once one is done, by whichever method.
//!
//! Many problems have no goal, and say `(deliver parcel home)` for `(at parcel home)`. The facts only
//! guide a search, so it does no harm that two variables may stand for one object.

use super::Hierarchy;
use super::network::{Callee, Network};
use crate::model::{Atom, Effect, Formula, Term};

/// `None` for a task while no way to end it is known, which rules nothing out.
type Outcomes = Vec<Option<Vec<Atom>>>;

/// The same atom with other variables. `None` if one has no counterpart.
pub(super) fn translated(atom: &Atom, counterpart: impl Fn(usize) -> Option<Term>) -> Option<Atom> {
    let term =
        |&term: &Term| if let Term::Variable(slot) = term { counterpart(slot) } else { Some(term) };
    Some(Atom { terms: atom.terms.iter().map(term).collect::<Option<_>>()?, ..*atom })
}

fn atoms(conjuncts: &[Formula]) -> impl Iterator<Item = &Atom> {
    conjuncts.iter().filter_map(|conjunct| match conjunct {
        Formula::Atom(atom) => Some(atom),
        _ => None,
    })
}

impl Hierarchy {
    /// Over the network's variables.
    fn outcome(&self, network: &Network, known: &Outcomes) -> Option<Vec<Atom>> {
        let mut holding: Vec<_> = atoms(&network.precondition).cloned().collect();
        for subtask in &network.subtasks {
            let passed = |atom: &Atom| translated(atom, |slot| subtask.terms.get(slot).copied());
            match subtask.callee {
                Callee::Task(task) => {
                    holding = known[task].as_ref()?.iter().filter_map(passed).collect()
                }
                Callee::Action(action) => {
                    let action = &self.model.actions[action];
                    holding.extend(atoms(&action.precondition).filter_map(passed));
                    let mut added = Vec::new();
                    for effect in &action.effects {
                        match effect {
                            Effect::Add(atom) => added.extend(passed(atom)),
                            Effect::Delete(atom) => {
                                holding.retain(|held| Some(held) != passed(atom).as_ref())
                            }
                            _ => {}
                        }
                    }
                    holding.extend(added);
                }
            }
        }
        Some(holding)
    }

    /// The ground facts that the initial tasks end with.
    pub(super) fn aims(&self) -> Vec<Atom> {
        let mut known: Outcomes = vec![None; self.networks.tasks.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for method in self.networks.methods.values() {
                let Some(outcome) = self.outcome(&method.network, &known) else { continue };
                let position = |slot| {
                    method
                        .terms
                        .iter()
                        .position(|&it| it == Term::Variable(slot))
                        .map(Term::Variable)
                };
                let outcome: Vec<_> =
                    outcome.iter().filter_map(|atom| translated(atom, position)).collect();
                let before = known[method.task].as_ref().map(Vec::len);
                let shared = known[method.task].get_or_insert_with(|| outcome.clone());
                shared.retain(|atom| outcome.contains(atom));
                has_changed |= before != Some(shared.len());
            }
        }
        let mut aims = Vec::new();
        for subtask in &self.root.subtasks {
            let alone = Network { subtasks: vec![subtask.clone()], ..Network::default() };
            let outcome = self.outcome(&alone, &known).unwrap_or_default();
            aims.extend(outcome.iter().filter_map(|atom| translated(atom, |_| None)));
        }
        aims
    }
}
