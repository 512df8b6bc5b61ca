//! Grows candidates as Helmert (2009) does, but keeps those that one action breaks too.

use super::balance::Balance;
use super::branch::Branch;
use questlab_pddl::lifted::{GroundAtom, Model, ObjectId};
use questlab_pddl::list;
use questlab_task::candidate::Candidate;
use std::collections::{HashMap, HashSet, VecDeque};

/// The most atoms of actions that the synthesis may go through, over all candidates.
const MAX_WORK: usize = 1_000_000;
const MAX_PARTS: usize = 8;

/// A candidate that holds at the start, and that at most one action breaks.
pub(crate) struct Invariant {
    pub(crate) candidate: Candidate,
    /// By action.
    pub(crate) balances: Vec<Balance>,
    /// The one fact that holds at the start, in each group that has one.
    pub(crate) initial: HashMap<Vec<ObjectId>, GroundAtom>,
}

pub(crate) struct Invariants(Vec<Invariant>);

impl Invariant {
    /// The group of a fact, if it is in one.
    pub(crate) fn key(&self, fact: &GroundAtom) -> Option<Vec<ObjectId>> {
        Some(self.candidate.part(fact.symbol.index())?.key(&fact.objects))
    }

    /// The position of the action that breaks it, if one does.
    pub(crate) fn breaker(&self) -> Option<usize> {
        self.balances.iter().position(|balance| balance.produces)
    }

    /// Whether the actions keep it, and move its facts about. One that they only use up is an
    /// accident of the problem.
    fn holds(&self) -> bool {
        self.breaker().is_none() && self.balances.iter().any(|balance| balance.moves)
    }

    /// Whether it holds, although an action needs two of its facts. That shows a slip.
    pub(crate) fn is_contradicted(&self) -> bool {
        self.holds() && self.balances.iter().any(|balance| balance.needs_two)
    }

    /// Whether it holds, and the author seems to mean it.
    pub(crate) fn is_kept(&self) -> bool {
        self.holds() && !self.is_contradicted()
    }

    /// Whether it has all the parts of another.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        other
            .candidate
            .parts()
            .iter()
            .all(|part| self.candidate.parts().contains(part))
    }

    /// Whether a group that has a fact always has one.
    pub(crate) fn is_exact(&self) -> bool {
        self.is_kept() && self.balances.iter().all(|balance| !balance.consumes)
    }

    /// Whether it may only hold because the problem has a single one of something, as "one torch is
    /// lit or unlit" does.
    pub(crate) fn counts_objects(&self, model: &Model) -> bool {
        let parts = self.candidate.parts();
        let is_counted = |predicate: usize| !model.predicates[predicate].parameters.is_empty();
        parts.len() > 1
            && parts
                .iter()
                .all(|part| part.positions.is_empty() && is_counted(part.predicate))
    }

    /// One of its groups, such as `(at ball *), (carry ball *)`.
    pub(crate) fn group_text(&self, model: &Model, key: &[ObjectId]) -> String {
        let mut atoms = Vec::new();
        for part in self.candidate.parts() {
            let (name, signature) = model
                .predicates
                .get_index(part.predicate)
                .expect("a predicate");
            let mut arguments = vec!["*"; signature.parameters.len()];
            for (&position, &object) in part.positions.iter().zip(key) {
                arguments[position] = model.object_name(object);
            }
            atoms.push(list(name, &arguments));
        }
        atoms.join(", ")
    }
}

/// `None` if some group has two facts.
fn initial_groups(
    candidate: &Candidate,
    facts: &[Vec<&GroundAtom>],
) -> Option<HashMap<Vec<ObjectId>, GroundAtom>> {
    let mut groups = HashMap::new();
    for part in candidate.parts() {
        for &fact in &facts[part.predicate] {
            if groups
                .insert(part.key(&fact.objects), fact.clone())
                .is_some()
            {
                return None;
            }
        }
    }
    Some(groups)
}

impl Invariants {
    pub(crate) fn of(model: &Model) -> Self {
        let actions: Vec<_> = model.actions.iter().map(Branch::all).collect();
        let atoms = |branch: &Branch<'_>| {
            1 + branch.required.len() + branch.adds.len() + branch.deletes.len()
        };
        let size: usize = actions.iter().flatten().map(atoms).sum();
        let mut facts = vec![Vec::new(); model.predicates.len()];
        for fact in model.initial_facts() {
            facts[fact.symbol.index()].push(fact);
        }
        let mut waiting = VecDeque::new();
        let changed = model.changing_predicates() & !model.derived_predicates();
        for predicate in changed.iter_ones() {
            let arity = model.predicates[predicate].parameters.len();
            waiting.extend(Candidate::of_predicate(predicate, arity));
        }
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        let mut work = 0;
        while let Some(candidate) = waiting.pop_front().filter(|_| work < MAX_WORK) {
            // A further part only adds facts, so a candidate that fails at the start is dropped.
            let Some(initial) = initial_groups(&candidate, &facts) else {
                continue;
            };
            work += size + initial.len();
            let mut balances = Vec::new();
            let mut breakers = 0;
            for branches in &actions {
                let (balance, productions) = Balance::with_productions(&candidate, branches, model);
                balances.push(balance);
                let Some(production) = productions.first() else {
                    continue;
                };
                breakers += 1;
                // One of any two breakers must be balanced by something that it deletes.
                if breakers <= 2 && candidate.parts().len() < MAX_PARTS {
                    for atom in branches.iter().flat_map(Branch::lost) {
                        let refined = candidate.refinements(
                            &production.key,
                            atom.symbol.index(),
                            &atom.terms,
                        );
                        waiting.extend(refined.into_iter().filter(|new| seen.insert(new.clone())));
                    }
                }
            }
            let is_one_fact = matches!(candidate.parts(),
                [part] if part.positions.len() == model.predicates[part.predicate].parameters.len());
            if breakers <= 1 && !is_one_fact {
                found.push(Invariant {
                    candidate,
                    balances,
                    initial,
                });
            }
        }
        Self(found)
    }

    /// Those with the fewest parts first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Invariant> {
        self.0.iter()
    }

    pub(crate) fn kept(&self) -> impl Iterator<Item = &Invariant> {
        self.iter().filter(|invariant| invariant.is_kept())
    }
}
