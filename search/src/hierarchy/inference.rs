//! What must hold before a subtask, because a later action needs it and nothing in between can
//! bring it about. Testing that early spares the search all that lies between.

use questlab_pddl::bits;
use questlab_pddl::hierarchy::{Callee, Hierarchy, Network};
use questlab_pddl::lifted::{Atom, Effect, Formula, SymbolId, Term, TypeId, Variable};
use questlab_pddl::successors::Facts;
use std::collections::BTreeSet;

/// The needs of so many later subtasks are looked at.
const LOOKAHEAD: usize = 8;
/// Needs are passed up through at most so many levels of tasks.
const MAX_ROUNDS: usize = 12;

/// An atom, or its negation.
#[derive(Clone, PartialEq)]
pub(super) struct Literal {
    atom: Atom,
    is_true: bool,
}

impl Literal {
    fn of(formula: &Formula) -> Option<Self> {
        match formula {
            Formula::Atom(atom) => Some(Self {
                atom: atom.clone(),
                is_true: true,
            }),
            Formula::Not(inner) => Self::of(inner).map(|it| Self {
                is_true: !it.is_true,
                ..it
            }),
            _ => None,
        }
    }

    pub(super) fn into_formula(self) -> Formula {
        let atom = Formula::Atom(self.atom);
        if self.is_true { atom } else { atom.negated() }
    }
}

/// One atom that some action adds or deletes, with the objects that each position may have.
struct Change {
    atom: Literal,
    objects: Vec<Vec<u64>>,
}

pub(super) struct Inference<'h> {
    facts: &'h Facts<'h>,
    /// Rules can bring these predicates about after any step.
    derived: BTreeSet<SymbolId>,
    changes: Vec<Change>,
    /// The changes that each action or task may make.
    of_action: Vec<BTreeSet<usize>>,
    of_task: Vec<BTreeSet<usize>>,
    /// What each needs, over its own parameters.
    action_needs: Vec<Vec<Literal>>,
    task_needs: Vec<Vec<Literal>>,
}

fn objects_for(facts: &Facts<'_>, term: Term, scope: &[Variable]) -> Vec<u64> {
    match term {
        Term::Variable(slot) => facts.member_set(scope[slot].ty).to_vec(),
        Term::Object(object) => {
            let mut set = vec![0; facts.member_set(TypeId::OBJECT).len()];
            bits::insert(&mut set, object.index());
            set
        }
    }
}

fn collect(facts: &Facts<'_>, effects: &[Effect], scope: &[Variable], changes: &mut Vec<Change>) {
    for effect in effects {
        match effect {
            Effect::Add(atom) | Effect::Delete(atom) => changes.push(Change {
                atom: Literal {
                    atom: atom.clone(),
                    is_true: matches!(effect, Effect::Add(_)),
                },
                objects: atom
                    .terms
                    .iter()
                    .map(|&term| objects_for(facts, term, scope))
                    .collect(),
            }),
            Effect::When(_, inner) => collect(facts, inner, scope, changes),
            Effect::Forall(bound, inner) => {
                collect(facts, inner, &[scope, bound].concat(), changes)
            }
            Effect::Update(..) | Effect::Chance(_) => {}
        }
    }
}

/// The same literal with other variables. `None` if one has no counterpart.
fn translated(literal: &Literal, counterpart: impl Fn(usize) -> Option<Term>) -> Option<Literal> {
    let term = |&term: &Term| {
        if let Term::Variable(slot) = term {
            counterpart(slot)
        } else {
            Some(term)
        }
    };
    let terms = literal.atom.terms.iter().map(term).collect::<Option<_>>()?;
    Some(Literal {
        atom: Atom {
            terms,
            ..literal.atom
        },
        is_true: literal.is_true,
    })
}

impl<'h> Inference<'h> {
    pub(super) fn new(hierarchy: &Hierarchy, facts: &'h Facts<'h>) -> Self {
        let actions = &hierarchy.model.actions;
        let tasks = hierarchy.networks.tasks.len();
        let mut this = Self {
            facts,
            derived: hierarchy
                .model
                .axioms
                .iter()
                .map(|axiom| axiom.predicate)
                .collect(),
            changes: Vec::new(),
            of_action: Vec::new(),
            of_task: vec![BTreeSet::new(); tasks],
            action_needs: actions
                .iter()
                .map(|it| it.precondition.iter().filter_map(Literal::of).collect())
                .collect(),
            task_needs: vec![Vec::new(); tasks],
        };
        for action in actions {
            let first = this.changes.len();
            collect(
                facts,
                &action.effects,
                &action.parameters,
                &mut this.changes,
            );
            this.of_action.push((first..this.changes.len()).collect());
        }
        let methods = || hierarchy.networks.methods.values();
        // A task may make every change that a subtask of one of its methods may.
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for method in methods() {
                let below = method
                    .network
                    .subtasks
                    .iter()
                    .flat_map(|subtask| this.changes_of(subtask.callee));
                let new: Vec<_> = below
                    .filter(|it| !this.of_task[method.task.index()].contains(it))
                    .copied()
                    .collect();
                has_changed |= !new.is_empty();
                this.of_task[method.task.index()].extend(new);
            }
        }
        // A task needs what all of its methods need at their start. Each round passes that up one
        // level.
        for _ in 0..MAX_ROUNDS {
            let mut shared: Vec<Option<Vec<Literal>>> = vec![None; tasks];
            for method in methods() {
                let own = method.network.precondition.iter().filter_map(Literal::of);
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
                shared[method.task.index()]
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
            Callee::Action(action) => &self.of_action[action.index()],
            Callee::Task(task) => &self.of_task[task.index()],
        }
    }

    fn may_bring_about(&self, callee: Callee, need: &Literal, scope: &[Variable]) -> bool {
        let overlaps = |(&term, objects): (&Term, &Vec<u64>)| {
            objects_for(self.facts, term, scope)
                .iter()
                .zip(objects)
                .any(|(own, other)| own & other != 0)
        };
        self.derived.contains(&need.atom.symbol)
            || self
                .changes_of(callee)
                .iter()
                .map(|&change| &self.changes[change])
                .any(|Change { atom, objects }| {
                    (atom.atom.symbol, atom.is_true) == (need.atom.symbol, need.is_true)
                        && need.atom.terms.iter().zip(objects).all(overlaps)
                })
    }

    /// What must hold just before a subtask of a totally ordered network.
    pub(super) fn before(&self, network: &Network, position: usize) -> Vec<Literal> {
        let ahead = &network.subtasks[position..];
        let mut found = Vec::new();
        for (count, subtask) in ahead.iter().enumerate().take(LOOKAHEAD) {
            let needs = match subtask.callee {
                Callee::Action(action) => &self.action_needs[action.index()],
                Callee::Task(task) => &self.task_needs[task.index()],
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
