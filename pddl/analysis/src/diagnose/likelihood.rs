//! The edits that could give a task a plan, each with the signs that the author meant it.

use super::edit::{Candidate, Edit};
use super::facts::{FactPatterns, is_clear, is_near};
use super::values::ValuePatterns;
use super::{Need, Reach};
use crate::edits::{Clause, Patterns};
use crate::invariants::{Branch, Invariant};
use crate::ranking::{Sign, Signs};
use bitvec::vec::BitVec;
use questlab_pddl::Situation;
use questlab_pddl::hash::SymbolSet;
use questlab_pddl::lifted::{Formula, GroundAtom, Model, SymbolId};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

/// The price of simply stating a goal, which is no repair unless nothing else is.
const GRANTS_GOAL: u32 = 10_000;
/// With more initial facts than this, their variants are too many to try.
const MAX_REPLACED: usize = 200;
const MAX_ATOMS_PER_PREDICATE: usize = 50_000;

pub(super) struct Likelihood<'m> {
    model: &'m Model,
    initial: Situation<'m>,
    pub(super) facts: FactPatterns<'m>,
    /// The same without each fact that some edit replaces.
    facts_without: RefCell<HashMap<GroundAtom, FactPatterns<'m>>>,
    values: ValuePatterns<'m>,
    pub(super) actions: Patterns<'m>,
    goals: HashSet<GroundAtom>,
    has_one_goal: bool,
    derived: BitVec,
    /// For each predicate, how often actions need it.
    needed_by: Vec<usize>,
    /// The positions of the actions that can apply.
    applicable: HashSet<usize>,
}

/// A cost as a length in the graph of causes, which must be positive. It is in thirds.
fn price(signs: &Signs) -> u32 {
    (3.0 * (signs.cost() + Sign::FurtherSlip.weight()))
        .round()
        .max(1.0) as u32
}

impl<'m> Likelihood<'m> {
    pub(super) fn new(reach: &Reach<'m>, goals: &[Need<'_>]) -> Self {
        let model = reach.model;
        let unvalued: Vec<_> = reach
            .unvalued
            .iter()
            .map(|(fluent, _)| fluent.clone())
            .collect();
        let mut needed_by = vec![0; model.predicates.len()];
        for atom in model
            .actions
            .iter()
            .flat_map(|action| Branch::unconditional(action).required)
        {
            needed_by[atom.symbol.index()] += 1;
        }
        Self {
            model,
            needed_by,
            applicable: reach.actions.clone(),
            initial: Situation::initial(model),
            facts: FactPatterns::new(model, None),
            facts_without: RefCell::default(),
            values: ValuePatterns::new(model, &unvalued),
            actions: Patterns::new(model),
            has_one_goal: goals.len() == 1,
            goals: goals.iter().filter_map(Need::atom).collect(),
            derived: model.derived_predicates(),
        }
    }

    fn invariants(&self) -> impl Iterator<Item = &Invariant> {
        self.actions
            .invariants
            .kept()
            .filter(|it| !it.counts_objects(self.model))
    }

    /// The initial facts that an invariant forbids beside this one.
    fn displaced<'s>(&'s self, fact: &'s GroundAtom) -> impl Iterator<Item = &'s GroundAtom> {
        self.invariants()
            .filter_map(|invariant| invariant.initial.get(&invariant.key(fact)?))
    }

    /// Shows the groups that get their fact, or lose it. False if one would get two.
    fn show_gaps(&self, signs: &mut Signs, added: &[&GroundAtom], removed: &[&GroundAtom]) -> bool {
        for invariant in self.actions.invariants.kept() {
            let keys: Vec<_> = added
                .iter()
                .filter_map(|fact| invariant.key(fact))
                .collect();
            if (1..keys.len()).any(|at| keys[..at].contains(&keys[at]))
                && !invariant.counts_objects(self.model)
            {
                return false;
            }
            let filled = keys
                .iter()
                .filter(|&key| !invariant.initial.contains_key(key))
                .count();
            let left = removed
                .iter()
                .filter_map(|fact| invariant.key(fact))
                .filter(|key| !keys.contains(key));
            let left = left.count();
            if invariant.is_exact() {
                signs.show(Sign::LeavesGap, left as f64);
            }
            // Invariants overlap, so each added fact counts once.
            let sign = if invariant.is_exact() {
                Sign::FillsGap
            } else {
                Sign::FillsOptionalGap
            };
            let shown: f64 = signs
                .iter()
                .filter(|&(own, _)| own == sign)
                .map(|(_, degree)| degree)
                .sum();
            signs.show(sign, (filled as f64 - left as f64 - shown).max(0.0));
        }
        true
    }

    /// How a fact compares with the others that could take its place.
    fn show_fit(&self, signs: &mut Signs, fact: &GroundAtom) {
        let own = fact.symbol.index();
        signs.show(
            Sign::StrangeObject,
            !self.facts.is_layout(fact) && !self.actions.vocabulary.fits_fact(fact),
        );
        let is_filled = |it: &&Invariant| {
            it.key(fact)
                .is_some_and(|key| !it.initial.contains_key(&key))
        };
        let parts = self
            .actions
            .invariants
            .kept()
            .filter(is_filled)
            .flat_map(|it| it.candidate.parts());
        let others: Vec<_> = parts.map(|part| part.predicate).collect();
        let arity = |predicate: usize| self.model.predicates[predicate].parameters.len();
        signs.show(
            Sign::SeldomNeeded,
            others
                .iter()
                .any(|&other| self.needed_by[other] > self.needed_by[own]),
        );
        signs.show(
            Sign::FurtherObject,
            others.iter().any(|&other| arity(other) < arity(own)),
        );
    }

    fn replacement_signs(&self, old: &GroundAtom, new: &GroundAtom) -> Signs {
        let mut known = self.facts_without.borrow_mut();
        let without = known
            .entry(old.clone())
            .or_insert_with(|| FactPatterns::new(self.model, Some(old)));
        let mut signs = without.signs(new);
        signs.show(Sign::Mistyped, 1);
        signs.show(Sign::ReplacesFitting, is_clear(&without.signs(old)));
        signs.show(Sign::ReplacesOdd, self.facts.is_slip_for(old, new));
        signs
    }

    /// Edits to `:init`, with the removal of each fact that an invariant forbids beside them. `None`
    /// if they would break one all the same.
    pub(super) fn candidate(&self, mut edits: Vec<Edit>) -> Option<Candidate> {
        for position in 0..edits.len() {
            if let Edit::Fact(fact, true) = edits[position].clone() {
                for old in self.displaced(&fact) {
                    let removal = Edit::Fact(old.clone(), false);
                    if !edits.contains(&removal) {
                        edits.push(removal);
                    }
                }
            }
        }
        let facts = |wanted| -> Vec<_> {
            let with_value = |edit| match edit {
                &Edit::Fact(ref fact, value) if value == wanted => Some(fact),
                _ => None,
            };
            edits.iter().filter_map(with_value).collect()
        };
        let added = facts(true);
        let mut removed = facts(false);
        let mut signs = Signs::default();
        if !self.show_gaps(&mut signs, &added, &removed) {
            return None;
        }
        let mut slips = edits.len();
        for &new in &added {
            signs.show(Sign::Goal, self.goals.contains(new));
            self.show_fit(&mut signs, new);
            match removed.iter().position(|old| is_near(old, new)) {
                Some(at) => {
                    signs.extend(&self.replacement_signs(removed.remove(at), new));
                    slips -= 1;
                }
                None => signs.extend(&self.facts.signs(new)),
            }
        }
        signs.show(Sign::Removal, removed.len() as f64);
        for edit in &edits {
            if let Edit::Value(fluent, value) = edit {
                signs.show(self.values.sign(fluent, *value), 1);
            }
        }
        signs.show(Sign::FurtherSlip, slips.saturating_sub(1) as f64);
        Some(Candidate { edits, signs })
    }

    /// Whether it simply states a goal. One that was evidently lost from `:init` does not count.
    pub(super) fn grants_goal(&self, candidate: &Candidate) -> bool {
        let is_granted = |edit: &Edit| match edit {
            Edit::Fact(fact, true) if self.goals.contains(fact) => {
                let is_lost = self.facts.is_lost(fact)
                    || [Sign::FillsGap, Sign::Stated]
                        .into_iter()
                        .all(|sign| candidate.signs.has(sign));
                self.has_one_goal || candidate.edits.len() > 1 || !is_lost
            }
            Edit::Fact(fact, false) => self.goals.contains(fact) && self.has_one_goal,
            _ => false,
        };
        candidate.edits.iter().any(is_granted)
    }

    fn fact_edit(&self, fact: GroundAtom, value: bool) -> Option<Edit> {
        let is_change = !self.derived[fact.symbol.index()] && self.facts.is_initial(&fact) != value;
        is_change.then_some(Edit::Fact(fact, value))
    }

    /// The edits that could each meet a need at once, with their prices.
    pub(super) fn edits_for(&self, need: &Need<'_>) -> Vec<(u32, Edit)> {
        let mut edits = Vec::new();
        if let Some((_, sides)) = need.comparison() {
            for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
                let bound = self.initial.value(other, &need.binding);
                side.for_each_fluent(&mut |atom| {
                    let hints = [bound, bound + 1.0, bound - 1.0];
                    edits.extend(self.values.edits(&atom.bind(&need.binding), &hints));
                });
            }
        }
        edits.extend(
            need.atom()
                .and_then(|fact| self.fact_edit(fact, need.wanted)),
        );
        let priced = |edit: Edit| match &edit {
            // A goal that was lost from `:init` is a repair alone, and never beside other edits.
            Edit::Fact(fact, _) if self.goals.contains(fact) => Some((GRANTS_GOAL, edit)),
            _ => Some((price(&self.candidate(vec![edit.clone()])?.signs), edit)),
        };
        edits.into_iter().filter_map(priced).collect()
    }

    /// Each initial fact with one argument changed, as if the author had mistyped it.
    pub(super) fn replacements(&self) -> Vec<Candidate> {
        let mut found = Vec::new();
        for old in self
            .model
            .initial_facts()
            .filter(|_| self.model.init.len() <= MAX_REPLACED)
        {
            let parameters = &self.model.predicates[old.symbol.index()].parameters;
            for (position, parameter) in parameters.iter().enumerate() {
                for &object in self.initial.members(parameter.ty).iter().take(MAX_REPLACED) {
                    let mut new = old.clone();
                    new.objects[position] = object;
                    if self.displaced(&new).all(|other| other == old)
                        && let Some(addition) = self.fact_edit(new, true)
                    {
                        found
                            .extend(self.candidate(vec![addition, Edit::Fact(old.clone(), false)]));
                    }
                }
            }
        }
        found
    }

    /// Every edit of one line that some condition could notice, and that keeps the invariants.
    pub(super) fn single_edits(&self) -> Vec<Candidate> {
        let mut read = SymbolSet::<(SymbolId, bool)>::default();
        self.model.for_each_formula(|formula, is_positive| {
            if let Formula::Atom(atom) = formula {
                read.insert((atom.symbol, is_positive));
            }
        });
        let mut edits = Vec::new();
        for (symbol, value) in read {
            let parameters = &self.model.predicates[symbol.index()].parameters;
            let tuples = self
                .initial
                .tuples(parameters.iter().map(|it| it.ty).collect());
            let facts = tuples
                .take(MAX_ATOMS_PER_PREDICATE)
                .map(|objects| GroundAtom { symbol, objects });
            let allowed = facts.filter(|fact| !value || self.displaced(fact).next().is_none());
            edits.extend(allowed.filter_map(|fact| self.fact_edit(fact, value)));
        }
        edits.extend(self.values.single_edits());
        edits
            .into_iter()
            .filter_map(|edit| self.candidate(vec![edit]))
            .collect()
    }

    /// The ways to mend one slip in an action that keep the invariants, as many as `go_on` allows.
    pub(super) fn domain_edits(&self, go_on: impl Fn() -> bool) -> Vec<Candidate> {
        let slips = self
            .actions
            .vocabulary
            .loosenings()
            .into_iter()
            .take_while(|_| go_on());
        let candidates = slips.map(|edits| {
            let mut signs = self.actions.signs(&edits);
            let is_precondition = matches!(edits[0].clause, Clause::Precondition(_));
            signs.show(
                Sign::ActionApplies,
                is_precondition && self.applicable.contains(&edits[0].action.index()),
            );
            Candidate {
                signs,
                edits: edits.into_iter().map(Edit::Action).collect(),
            }
        });
        candidates
            .filter(|it| !it.signs.has(Sign::BreaksInvariant))
            .collect()
    }
}
