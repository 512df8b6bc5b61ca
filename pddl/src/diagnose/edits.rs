//! Changes to the initial state, and how likely it is that the author meant each.
//!
//! A lower cost is likelier. The signs are those of a forgotten line: a link without its way back,
//! an object that stands nowhere, a place that nothing leads to.

use super::{Need, Repair};
use crate::hash::SymbolSet;
use crate::model::{Expression, Formula, GroundAtom, Model, ObjectId, Stated, SymbolId};
use crate::validate::Situation;
use bitvec::vec::BitVec;
use std::collections::{HashMap, HashSet};

/// The cost of simply stating a goal, which is no repair unless nothing else is.
pub(super) const GRANTS_GOAL: u32 = 10_000;
/// The cost of a second place for something that has one, which is hardly better.
pub(super) const SECOND_PLACE: u32 = 50;
/// Up to this cost, an edit has a clear sign of a forgotten line.
pub(super) const FORGOTTEN: u32 = 9;
const MAX_ATOMS_PER_PREDICATE: usize = 50_000;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Edit {
    Fact(GroundAtom, bool),
    Value(GroundAtom, f64),
}

impl Edit {
    pub(super) fn atom(&self) -> (&GroundAtom, bool) {
        match self {
            Self::Fact(atom, _) => (atom, true),
            Self::Value(atom, _) => (atom, false),
        }
    }
}

pub(super) struct Likelihood<'m> {
    model: &'m Model,
    initial: Situation<'m>,
    goals: HashSet<GroundAtom>,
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
    /// The objects that some fact relates to another. A fact about one object may be just its type.
    mentioned: HashSet<ObjectId>,
}

impl<'m> Likelihood<'m> {
    pub(super) fn new(model: &'m Model, goals: &[Need<'_>]) -> Self {
        let mut this = Self {
            model,
            initial: Situation::initial(model),
            goals: goals.iter().filter_map(Need::atom).collect(),
            changing: model.changing_predicates(),
            derived: model.derived_predicates(),
            added: model.added_predicates(),
            degrees: HashMap::new(),
            is_usually_filled: Vec::new(),
            mirrored: vec![(0, 0); model.predicates.len()],
            mentioned: model
                .initial_facts()
                .filter(|fact| fact.objects.len() > 1)
                .flat_map(|fact| fact.objects.clone())
                .collect(),
        };
        for fact in model.initial_facts() {
            for (position, &object) in fact.objects.iter().enumerate() {
                *this.degrees.entry((fact.symbol, position, object)).or_default() += 1;
            }
            this.mirrored[fact.symbol.index()].0 += 1;
            this.mirrored[fact.symbol.index()].1 += u32::from(this.has_mirror(fact));
        }
        for (index, signature) in model.predicates.values().enumerate() {
            let is_filled = |(position, parameter): (usize, &crate::model::Variable)| {
                let members = this.initial.members(parameter.ty);
                let filled = members.iter().filter(|&&object| {
                    this.degrees.contains_key(&(SymbolId::new(index), position, object))
                });
                2 * filled.count() + 1 >= members.len()
            };
            this.is_usually_filled
                .push(signature.parameters.iter().enumerate().map(is_filled).collect());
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
            self.degrees.get(&(fact.symbol, position, object)).copied().unwrap_or(0)
        };
        let degrees: Vec<u32> = fact.objects.iter().enumerate().map(degree).collect();
        let repeats = fact.objects.iter().collect::<HashSet<_>>().len() < fact.objects.len();
        let is_stray = fact.objects.len() > 1
            && fact.objects.iter().any(|object| !self.mentioned.contains(object));
        let (predicate, is_layout) = (fact.symbol.index(), self.is_layout(fact));
        let is_placed = degrees.len() == 1 || degrees.first().is_some_and(|&degree| degree > 0);
        let surprise = |(position, &degree): (usize, &u32)| match degree {
            0 if self.is_usually_filled[predicate][position] => 0,
            0 => 6,
            _ => 2 + degree.min(3),
        };
        let cost = match () {
            () if is_layout && self.has_mirror(fact) => {
                if 2 * mirrored + 1 >= stated {
                    2
                } else {
                    8
                }
            }
            // Something is asked for that neither `:init` nor any action ever supplies.
            () if stated == 0 && !self.added.contains(&fact.symbol) => 5,
            () if is_layout => 6 + degrees.iter().enumerate().map(surprise).sum::<u32>(),
            () if stated > 0 && is_stray => {
                4 + degrees.iter().filter(|&&degree| degree == 0).count() as u32
            }
            () if !self.added.contains(&fact.symbol) && !is_placed => 7,
            () if stated > 0 && is_placed => SECOND_PLACE,
            () if is_stray || stated > 0 => 20,
            () => 30,
        };
        cost + if repeats { 40 } else { 0 }
    }

    fn fact_edit(&self, fact: GroundAtom, value: bool) -> Option<(u32, Edit)> {
        let cost = match value {
            _ if self.derived[fact.symbol.index()] || self.is_initial(&fact) == value => {
                return None;
            }
            _ if self.goals.contains(&fact) => GRANTS_GOAL,
            true => self.cost_of_adding(&fact),
            false => 35,
        };
        Some((cost, Edit::Fact(fact, value)))
    }

    fn value_edits(&self, fluent: &GroundAtom, values: &[f64]) -> Vec<(u32, Edit)> {
        let old = self.model.values.get(fluent).map(|stated| stated.value);
        let values = values.iter().filter(|&&value| value.is_finite() && Some(value) != old);
        let first = if old.is_some() { 25 } else { 4 };
        (first..).zip(values.map(|&value| Edit::Value(fluent.clone(), value))).collect()
    }

    /// The edits that could each meet a need at once.
    pub(super) fn edits_for(&self, need: &Need<'_>) -> Vec<(u32, Edit)> {
        let Formula::Compare(_, sides, _) = need.formula else {
            return need
                .atom()
                .and_then(|fact| self.fact_edit(fact, need.wanted))
                .into_iter()
                .collect();
        };
        let mut edits = Vec::new();
        for (side, other) in [(&sides[0], &sides[1]), (&sides[1], &sides[0])] {
            let bound = self.initial.value(other, &need.binding);
            side.for_each_fluent(&mut |atom| {
                edits.extend(self.value_edits(
                    &atom.bind(&need.binding),
                    &[bound, bound + 1.0, bound - 1.0, 2.0 * bound + 2.0, 10.0 * bound],
                ))
            });
        }
        edits
    }

    /// Numbers of the size that the task uses.
    fn likely_values(&self) -> Vec<f64> {
        let mut largest =
            self.model.values.values().fold(1.0, |most: f64, stated| most.max(stated.value));
        self.model.for_each_formula(|formula, _| {
            if let Formula::Compare(_, sides, _) = formula {
                sides.iter().for_each(|side| {
                    if let Expression::Number(value) = side {
                        largest = largest.max(*value)
                    }
                });
            }
        });
        let mut values =
            vec![0.0, 1.0, largest, 2.0 * largest, 5.0 * largest, 10.0 * largest, 100.0 * largest];
        values.dedup();
        values
    }

    /// Every edit of one line that some condition could notice, likeliest first.
    pub(super) fn single_edits(&self) -> Vec<(u32, Edit)> {
        let mut read = SymbolSet::default();
        self.model.for_each_formula(|formula, is_positive| {
            if let Formula::Atom(atom) = formula {
                read.insert((atom.symbol, is_positive));
            }
        });
        let atoms = |symbol: SymbolId, signature: &crate::model::Signature| {
            let tuples = self
                .initial
                .tuples(signature.parameters.iter().map(|variable| variable.ty).collect());
            tuples.take(MAX_ATOMS_PER_PREDICATE).map(move |objects| GroundAtom { symbol, objects })
        };
        let mut edits = Vec::new();
        for (symbol, value) in read {
            edits.extend(
                atoms(symbol, &self.model.predicates[symbol.index()])
                    .filter_map(|fact| self.fact_edit(fact, value)),
            );
        }
        let values = self.likely_values();
        for (index, signature) in self.model.functions.values().enumerate() {
            edits.extend(
                atoms(SymbolId::new(index), signature)
                    .flat_map(|fluent| self.value_edits(&fluent, &values)),
            );
        }
        edits.sort_by_key(|&(cost, _)| cost);
        edits
    }
}

impl Model {
    pub(super) fn edited(&self, edits: &[Edit]) -> Self {
        let (mut model, span) = (self.clone(), Default::default());
        for edit in edits.iter().cloned() {
            match edit {
                Edit::Fact(fact, value) => _ = model.init.insert(fact, Stated { value, span }),
                Edit::Value(fluent, value) => {
                    _ = model.values.insert(fluent, Stated { value, span })
                }
            }
        }
        model
    }

    pub(super) fn repair(&self, edits: &[Edit], plan: &[String]) -> Repair {
        let mut repair = Repair { add: Vec::new(), remove: Vec::new(), plan: plan.to_vec() };
        for edit in edits {
            match edit {
                Edit::Fact(fact, true) => repair.add.push(self.fact_text(fact)),
                Edit::Fact(fact, false) => repair.remove.push(self.fact_text(fact)),
                Edit::Value(fluent, value) => {
                    let stating = |value: f64| format!("(= {} {value})", self.fluent_text(fluent));
                    repair.add.push(stating(*value));
                    repair.remove.extend(self.values.get(fluent).map(|old| stating(old.value)));
                }
            }
        }
        repair
    }
}
