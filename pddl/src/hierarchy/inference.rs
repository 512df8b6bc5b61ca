//! What must hold before a subtask, because a later action needs it and nothing in between can
//! bring it about. Testing that early spares the search all that lies between.

use super::Hierarchy;
use super::facts::Facts;
use super::network::{Callee, Network};
use super::query::Signed;
use crate::bits;
use crate::model::{Atom, Effect, Term, Variable};
use std::collections::BTreeSet;

/// The needs of so many later subtasks are looked at.
const LOOKAHEAD: usize = 8;
/// Needs are passed up through at most so many levels of tasks.
const MAX_ROUNDS: usize = 12;

/// One atom that some action adds or deletes, with the objects that each position may have.
struct Change {
    atom: Signed,
    objects: Vec<Vec<u64>>,
}

pub(super) struct Inference<'h> {
    facts: &'h Facts,
    changes: Vec<Change>,
    /// The changes that each action or task may make.
    of_action: Vec<BTreeSet<usize>>,
    of_task: Vec<BTreeSet<usize>>,
    /// What each needs, over its own parameters.
    action_needs: Vec<Vec<Signed>>,
    task_needs: Vec<Vec<Signed>>,
}

fn objects_for(facts: &Facts, term: Term, scope: &[Variable]) -> Vec<u64> {
    match term {
        Term::Variable(slot) => facts.members[scope[slot].ty.index()].1.clone(),
        Term::Object(object) => {
            let mut set = vec![0; facts.members[0].1.len()];
            bits::insert(&mut set, object.index());
            set
        }
    }
}

fn collect(facts: &Facts, effects: &[Effect], scope: &[Variable], changes: &mut Vec<Change>) {
    for effect in effects {
        match effect {
            Effect::Add(atom) | Effect::Delete(atom) => changes.push(Change {
                atom: Signed { atom: atom.clone(), is_true: matches!(effect, Effect::Add(_)) },
                objects: atom.terms.iter().map(|&term| objects_for(facts, term, scope)).collect(),
            }),
            Effect::When(_, inner) => collect(facts, inner, scope, changes),
            Effect::Forall(bound, inner) => {
                collect(facts, inner, &[scope, bound].concat(), changes)
            }
            Effect::Update(..) => {}
        }
    }
}

/// The same literal with other variables. `None` if one has no counterpart.
fn translated(literal: &Signed, counterpart: impl Fn(usize) -> Option<Term>) -> Option<Signed> {
    let term =
        |&term: &Term| if let Term::Variable(slot) = term { counterpart(slot) } else { Some(term) };
    let terms = literal.atom.terms.iter().map(term).collect::<Option<_>>()?;
    Some(Signed { atom: Atom { terms, ..literal.atom }, is_true: literal.is_true })
}

impl<'h> Inference<'h> {
    pub(super) fn new(hierarchy: &Hierarchy, facts: &'h Facts) -> Self {
        let (actions, tasks) = (&hierarchy.model.actions, hierarchy.networks.tasks.len());
        let mut this = Self {
            facts,
            changes: Vec::new(),
            of_action: Vec::new(),
            of_task: vec![BTreeSet::new(); tasks],
            action_needs: actions
                .iter()
                .map(|it| it.precondition.iter().filter_map(Signed::of).collect())
                .collect(),
            task_needs: vec![Vec::new(); tasks],
        };
        for action in actions {
            let first = this.changes.len();
            collect(facts, &action.effects, &action.parameters, &mut this.changes);
            this.of_action.push((first..this.changes.len()).collect());
        }
        let methods = || hierarchy.networks.methods.values();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for method in methods() {
                let below = method
                    .network
                    .subtasks
                    .iter()
                    .flat_map(|subtask| this.changes_of(subtask.callee));
                let new: Vec<_> =
                    below.filter(|it| !this.of_task[method.task].contains(it)).copied().collect();
                has_changed |= !new.is_empty();
                this.of_task[method.task].extend(new);
            }
        }
        for _ in 0..MAX_ROUNDS {
            let mut shared: Vec<Option<Vec<Signed>>> = vec![None; tasks];
            for method in methods() {
                let own = method.network.precondition.iter().filter_map(Signed::of);
                let position = |slot| {
                    method
                        .terms
                        .iter()
                        .position(|&it| it == Term::Variable(slot))
                        .map(Term::Variable)
                };
                let needs: Vec<_> = own
                    .chain(this.before(&method.network, 0))
                    .filter_map(|it| translated(&it, position))
                    .collect();
                shared[method.task]
                    .get_or_insert_with(|| needs.clone())
                    .retain(|need| needs.contains(need));
            }
            let shared: Vec<_> = shared.into_iter().map(Option::unwrap_or_default).collect();
            if std::mem::replace(&mut this.task_needs, shared) == this.task_needs {
                break;
            }
        }
        this
    }

    fn changes_of(&self, callee: Callee) -> &BTreeSet<usize> {
        match callee {
            Callee::Action(action) => &self.of_action[action],
            Callee::Task(task) => &self.of_task[task],
        }
    }

    fn may_bring_about(&self, callee: Callee, need: &Signed, scope: &[Variable]) -> bool {
        let overlaps = |(&term, objects): (&Term, &Vec<u64>)| {
            objects_for(self.facts, term, scope)
                .iter()
                .zip(objects)
                .any(|(own, other)| own & other != 0)
        };
        self.changes_of(callee).iter().map(|&change| &self.changes[change]).any(
            |Change { atom, objects }| {
                (atom.atom.symbol, atom.is_true) == (need.atom.symbol, need.is_true)
                    && need.atom.terms.iter().zip(objects).all(overlaps)
            },
        )
    }

    /// What must hold just before a subtask of a totally ordered network.
    pub(super) fn before(&self, network: &Network, position: usize) -> Vec<Signed> {
        let ahead = &network.subtasks[position..];
        let mut found = Vec::new();
        for (count, subtask) in ahead.iter().enumerate().take(LOOKAHEAD) {
            let needs = match subtask.callee {
                Callee::Action(action) => &self.action_needs[action],
                Callee::Task(task) => &self.task_needs[task],
            };
            for need in needs
                .iter()
                .filter_map(|need| translated(need, |slot| subtask.terms.get(slot).copied()))
            {
                if !found.contains(&need)
                    && !ahead[..count]
                        .iter()
                        .any(|it| self.may_bring_about(it.callee, &need, &network.variables))
                {
                    found.push(need);
                }
            }
        }
        found
    }
}
