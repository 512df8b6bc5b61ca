//! How likely it is that the author meant a change to the initial state.
//!
//! A lower cost is likelier. The signs are those of a forgotten line: a link without its way back,
//! an object that stands nowhere, a place that nothing leads to.

use super::Need;
use super::edit::{Edit, edited};
use super::values::ValueLikelihood;
use bitvec::vec::BitVec;
use questlab_pddl::Situation;
use questlab_pddl::hash::SymbolSet;
use questlab_pddl::lifted::{Effect, Formula, GroundAtom, Model, ObjectId, SymbolId};
use std::collections::{HashMap, HashSet};

/// The cost of simply stating a goal, which is no repair unless nothing else is.
pub(super) const GRANTS_GOAL: u32 = 10_000;
/// The cost of a second place for something that has one, which is hardly better.
pub(super) const SECOND_PLACE: u32 = 50;
/// Up to this cost, an edit has a clear sign of a forgotten line.
pub(super) const FORGOTTEN: u32 = 9;
/// What it adds to the cost of a new fact that it takes the place of another.
const MISTYPED: u32 = 6;
/// With more initial facts than this, their variants are too many to try.
const MAX_REPLACED: usize = 200;
const MAX_ATOMS_PER_PREDICATE: usize = 50_000;

pub(super) struct Likelihood<'m> {
    model: &'m Model,
    initial: Situation<'m>,
    values: ValueLikelihood<'m>,
    goals: HashSet<GroundAtom>,
    has_one_goal: bool,
    passed_on: HashSet<SymbolId>,
    changing: BitVec,
    derived: BitVec,
    /// The predicates that some action adds.
    added: HashSet<SymbolId>,
    /// The initial facts with a predicate and, at a position, an object.
    degrees: HashMap<(SymbolId, usize, ObjectId), u32>,
    /// For each predicate, its initial facts and those of them whose mirror image is one too.
    mirrored: Vec<(u32, u32)>,
    /// For each predicate and position, whether most objects of its type stand there in some fact.
    is_usually_filled: Vec<Vec<bool>>,
    /// For each predicate and position, whether no object stands there twice.
    is_one_each: Vec<Vec<bool>>,
    /// For each predicate, the functions that have values for nearly the same arguments.
    companions: Vec<Vec<SymbolId>>,
    /// The objects that some fact relates to another. A fact about one object may be just its type.
    mentioned: HashSet<ObjectId>,
    in_some_fact: HashSet<ObjectId>,
}

/// The predicates that actions only move, such as where the hero is: each that adds one needs one.
fn passed_on(model: &Model) -> HashSet<SymbolId> {
    let mut passed = model.added_predicates();
    for action in &model.actions {
        let needs = |symbol| {
            action
                .precondition
                .iter()
                .any(|part| matches!(part, Formula::Atom(atom) if atom.symbol == symbol))
        };
        for effect in &action.effects {
            effect.walk(&mut |effect| {
                if let Effect::Add(atom) = effect
                    && !needs(atom.symbol)
                {
                    passed.remove(&atom.symbol);
                }
            });
        }
    }
    passed
}

fn repeats_an_object(fact: &GroundAtom) -> bool {
    fact.objects.iter().collect::<HashSet<_>>().len() < fact.objects.len()
}

fn companions(model: &Model) -> Vec<Vec<SymbolId>> {
    let of_predicate = |predicate: usize| {
        let facts: Vec<_> = model
            .initial_facts()
            .filter(|fact| fact.symbol.index() == predicate)
            .collect();
        let is_companion = |&symbol: &SymbolId| {
            let has_value = |fact: &&&GroundAtom| {
                model.values.contains_key(&GroundAtom {
                    symbol,
                    objects: fact.objects.clone(),
                })
            };
            let shared = facts.iter().filter(has_value).count();
            shared >= 2
                && facts.len() <= shared + 1
                && model
                    .values
                    .keys()
                    .filter(|fluent| fluent.symbol == symbol)
                    .count()
                    == shared + 1
        };
        (0..model.functions.len())
            .map(SymbolId::new)
            .filter(is_companion)
            .collect()
    };
    (0..model.predicates.len()).map(of_predicate).collect()
}

impl<'m> Likelihood<'m> {
    pub(super) fn new(model: &'m Model, goals: &[Need<'_>], unvalued: &[GroundAtom]) -> Self {
        let mut this = Self {
            model,
            initial: Situation::initial(model),
            values: ValueLikelihood::new(model, unvalued),
            passed_on: passed_on(model),
            has_one_goal: goals.len() == 1,
            goals: goals.iter().filter_map(Need::atom).collect(),
            changing: model.changing_predicates(),
            derived: model.derived_predicates(),
            added: model.added_predicates(),
            degrees: HashMap::new(),
            is_usually_filled: Vec::new(),
            is_one_each: model
                .predicates
                .values()
                .map(|signature| vec![true; signature.parameters.len()])
                .collect(),
            companions: companions(model),
            mirrored: vec![(0, 0); model.predicates.len()],
            in_some_fact: model
                .initial_facts()
                .flat_map(|fact| fact.objects.clone())
                .collect(),
            mentioned: model
                .initial_facts()
                .filter(|fact| fact.objects.len() > 1)
                .flat_map(|fact| fact.objects.clone())
                .collect(),
        };
        for fact in model.initial_facts() {
            for (position, &object) in fact.objects.iter().enumerate() {
                let degree = this
                    .degrees
                    .entry((fact.symbol, position, object))
                    .or_default();
                *degree += 1;
                this.is_one_each[fact.symbol.index()][position] &= *degree == 1;
            }
            this.mirrored[fact.symbol.index()].0 += 1;
            this.mirrored[fact.symbol.index()].1 += u32::from(this.has_mirror(fact));
        }
        for (index, signature) in model.predicates.values().enumerate() {
            let is_filled = |(position, parameter): (usize, &questlab_pddl::lifted::Variable)| {
                let members = this.initial.members(parameter.ty);
                let filled = members.iter().filter(|&&object| {
                    this.degrees
                        .contains_key(&(SymbolId::new(index), position, object))
                });
                2 * filled.count() + 1 >= members.len()
            };
            this.is_usually_filled.push(
                signature
                    .parameters
                    .iter()
                    .enumerate()
                    .map(is_filled)
                    .collect(),
            );
        }
        this
    }

    /// Whether its predicate lays out the world, even if an action can add to that.
    pub(super) fn is_layout(&self, fact: &GroundAtom) -> bool {
        !self.changing[fact.symbol.index()] || self.mirrored[fact.symbol.index()].1 > 0
    }

    fn is_initial(&self, fact: &GroundAtom) -> bool {
        self.model.init.get(fact).is_some_and(|stated| stated.value)
    }

    /// Whether actions only move such facts, and there is none to move.
    fn is_lost(&self, fact: &GroundAtom) -> bool {
        self.mirrored[fact.symbol.index()].0 == 0 && self.passed_on.contains(&fact.symbol)
    }

    /// Whether some function has values for just the facts of its predicate, and for this one too,
    /// as a road has its length.
    fn has_companion(&self, fact: &GroundAtom) -> bool {
        let has_value = |&symbol: &SymbolId| {
            self.model.values.contains_key(&GroundAtom {
                symbol,
                objects: fact.objects.clone(),
            })
        };
        self.companions[fact.symbol.index()].iter().any(has_value)
    }

    /// An initial fact that differs from this one in one argument, and looks like a slip for it: it
    /// lacks the way back or the value that its fellows have, names one object twice, or doubles up.
    pub(super) fn mistyped_form(&self, fact: &GroundAtom) -> Option<&'m GroundAtom> {
        let (stated, mirrored) = self.mirrored[fact.symbol.index()];
        let is_odd = |old: &GroundAtom| {
            self.has_mirror(fact) && 2 * mirrored >= stated && !self.has_mirror(old)
                || self.has_companion(fact) && !self.has_companion(old)
                || repeats_an_object(old)
                || self.doubles_up(old, fact)
        };
        let differences = |old: &GroundAtom| {
            old.objects
                .iter()
                .zip(&fact.objects)
                .filter(|(a, b)| a != b)
                .count()
        };
        self.model
            .initial_facts()
            .find(|old| old.symbol == fact.symbol && differences(old) == 1 && is_odd(old))
    }

    /// Whether, beside `new`, `old` alone is a second fact about its first object.
    fn doubles_up(&self, old: &GroundAtom, new: &GroundAtom) -> bool {
        let is_fellow = |fact: &&GroundAtom| fact.symbol == old.symbol && *fact != old;
        let fellows: Vec<_> = self
            .model
            .initial_facts()
            .filter(is_fellow)
            .chain([new])
            .collect();
        let subjects: HashSet<_> = fellows.iter().map(|fact| fact.objects.first()).collect();
        fellows.len() > 1
            && subjects.len() == fellows.len()
            && subjects.contains(&old.objects.first())
    }

    fn has_mirror(&self, fact: &GroundAtom) -> bool {
        (1..fact.objects.len()).any(|at| {
            let mut mirror = fact.clone();
            mirror.objects.swap(at - 1, at);
            mirror != *fact && self.is_initial(&mirror)
        })
    }

    fn cost_of_adding(&self, fact: &GroundAtom) -> u32 {
        let (stated, mirrored) = self.mirrored[fact.symbol.index()];
        let degree = |(position, &object)| {
            self.degrees
                .get(&(fact.symbol, position, object))
                .copied()
                .unwrap_or(0)
        };
        let degrees: Vec<u32> = fact.objects.iter().enumerate().map(degree).collect();

        let is_stray = fact.objects.len() > 1
            && fact
                .objects
                .iter()
                .any(|object| !self.mentioned.contains(object));
        let has_unused_object = fact
            .objects
            .iter()
            .any(|object| !self.in_some_fact.contains(object));
        let predicate = fact.symbol.index();
        let is_layout = self.is_layout(fact);
        let is_placed = degrees.len() == 1 || degrees.first().is_some_and(|&degree| degree > 0);
        let surprise = |(position, &degree): (usize, &u32)| match degree {
            0 if self.is_usually_filled[predicate][position] => 0,
            // Where no object stands twice, a new one is what to expect.
            0 if self.is_one_each[predicate][position] => 2,
            0 => 4,
            _ => 2 + degree.min(3),
        };
        let cost = match () {
            () if is_layout
                && self.has_mirror(fact)
                && 2 * mirrored + 1 >= stated
                && (mirrored > 0 || degrees.len() == 2) =>
            {
                2
            }
            () if is_layout && self.has_mirror(fact) && degrees.len() == 2 => 8,
            () if is_layout && self.has_companion(fact) => 2,
            // Many quests end where they began.
            () if self.is_lost(fact) => 3 - u32::from(self.goals.contains(fact)),
            // Something is asked for that neither `:init` nor any action ever supplies.
            () if stated == 0 && !self.added.contains(&fact.symbol) => 5,
            () if is_layout => {
                let total: u32 = degrees.iter().enumerate().map(surprise).sum();
                // A predicate that is stated once may well be meant to hold once.
                6 + 2 * total / degrees.len().max(2) as u32
                    + if stated == 1 && degrees.len() == 1 {
                        4
                    } else {
                        0
                    }
            }
            () if is_stray && (stated > 0 || has_unused_object) => {
                4 + degrees.iter().filter(|&&degree| degree == 0).count() as u32
            }
            () if !self.added.contains(&fact.symbol) && !is_placed => 7,
            () if stated > 0 && is_placed => SECOND_PLACE,
            () if is_stray || stated > 0 => 20,
            () => 30,
        };
        cost + if repeats_an_object(fact) { 40 } else { 0 }
    }

    fn fact_edit(&self, fact: GroundAtom, value: bool) -> Option<(u32, Edit)> {
        let cost = match value {
            _ if self.derived[fact.symbol.index()] || self.is_initial(&fact) == value => {
                return None;
            }
            _ if self.goals.contains(&fact) && (self.has_one_goal || !self.is_lost(&fact)) => {
                GRANTS_GOAL
            }
            true => self.cost_of_adding(&fact),
            false => 35,
        };
        Some((cost, Edit::Fact(fact, value)))
    }

    /// The edits that could each meet a need at once.
    pub(super) fn edits_for(&self, need: &Need<'_>) -> Vec<(u32, Edit)> {
        let Some((_, sides)) = need.comparison() else {
            // A goal that was lost from `:init` is a repair alone, and never beside other edits.
            let is_goal = need.atom().is_some_and(|fact| self.goals.contains(&fact));
            let edit = need
                .atom()
                .and_then(|fact| self.fact_edit(fact, need.wanted));
            return Vec::from_iter(
                edit.map(|(cost, edit)| (if is_goal { GRANTS_GOAL } else { cost }, edit)),
            );
        };
        let mut edits = Vec::new();
        for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let bound = self.initial.value(other, &need.binding);
            side.for_each_fluent(&mut |atom| {
                edits.extend(self.values.edits(
                    &atom.bind(&need.binding),
                    &[bound, bound + 1.0, bound - 1.0],
                ))
            });
        }
        edits
    }

    /// Each initial fact with one argument changed, as if the author had mistyped it.
    pub(super) fn replacements(&self, goals: &[Need<'_>]) -> Vec<(u32, Vec<Edit>)> {
        let mut sets = Vec::new();
        for old in self
            .model
            .initial_facts()
            .filter(|_| self.model.init.len() <= MAX_REPLACED)
        {
            let removal = Edit::Fact(old.clone(), false);
            let without = edited(self.model, std::slice::from_ref(&removal));
            let likelihood = Likelihood::new(&without, goals, &[]);
            // A fact that fits in well is unlikely to be the wrong one.
            let fit = (MISTYPED + FORGOTTEN)
                .saturating_sub(likelihood.cost_of_adding(old) / 2)
                .min(MISTYPED + 3);
            for (position, parameter) in self.model.predicates[old.symbol.index()]
                .parameters
                .iter()
                .enumerate()
            {
                for &object in self
                    .initial
                    .members(parameter.ty)
                    .iter()
                    .filter(|&&object| object != old.objects[position])
                {
                    let mut new = old.clone();
                    new.objects[position] = object;
                    if let Some((cost, addition)) = likelihood.fact_edit(new, true) {
                        sets.push((cost + fit, vec![addition, removal.clone()]));
                    }
                }
            }
        }
        sets
    }

    /// Every edit of one line that some condition could notice, likeliest first.
    pub(super) fn single_edits(&self) -> Vec<(u32, Edit)> {
        let mut read = SymbolSet::default();
        self.model.for_each_formula(|formula, is_positive| {
            if let Formula::Atom(atom) = formula {
                read.insert((atom.symbol, is_positive));
            }
        });
        let atoms = |symbol: SymbolId, signature: &questlab_pddl::lifted::Signature| {
            let tuples = self.initial.tuples(
                signature
                    .parameters
                    .iter()
                    .map(|variable| variable.ty)
                    .collect(),
            );
            tuples
                .take(MAX_ATOMS_PER_PREDICATE)
                .map(move |objects| GroundAtom { symbol, objects })
        };
        let mut edits = Vec::new();
        for (symbol, value) in read {
            edits.extend(
                atoms(symbol, &self.model.predicates[symbol.index()])
                    .filter_map(|fact| self.fact_edit(fact, value)),
            );
        }
        edits.extend(self.values.single_edits());
        edits.sort_by_key(|&(cost, _)| cost);
        edits
    }
}
