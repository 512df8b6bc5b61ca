//! The signs that a fact was meant to be in `:init`: a link without its way back, an object that
//! stands nowhere, a place that nothing leads to.

use crate::ranking::{Sign, Signs};
use bitvec::vec::BitVec;
use questlab_pddl::lifted::{Effect, Formula, GroundAtom, Model, ObjectId, SymbolId, Variable};
use std::collections::{HashMap, HashSet};

/// What the initial facts have in common.
pub(super) struct FactPatterns<'m> {
    model: &'m Model,
    /// The one initial fact that does not count, if any.
    ignored: Option<GroundAtom>,
    passed_on: HashSet<SymbolId>,
    changing: BitVec,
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
    /// For each object, the predicates of one argument that always hold of it.
    kinds: HashMap<ObjectId, Vec<SymbolId>>,
    /// The pairs of those that some object has.
    compatible: HashSet<[SymbolId; 2]>,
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

fn companions(model: &Model, initial: &[&GroundAtom]) -> Vec<Vec<SymbolId>> {
    let of_predicate = |predicate: usize| {
        let facts: Vec<_> = initial
            .iter()
            .copied()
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

/// Whether two facts differ in just one argument.
pub(super) fn is_near(one: &GroundAtom, other: &GroundAtom) -> bool {
    let pairs = one.objects.iter().zip(&other.objects);
    one.symbol == other.symbol && pairs.filter(|(a, b)| a != b).count() == 1
}

impl<'m> FactPatterns<'m> {
    pub(super) fn new(model: &'m Model, ignored: Option<&GroundAtom>) -> Self {
        let facts: Vec<_> = model
            .initial_facts()
            .filter(|&fact| Some(fact) != ignored)
            .collect();
        let related = facts.iter().filter(|fact| fact.objects.len() > 1);
        let mut this = Self {
            model,
            ignored: ignored.cloned(),
            passed_on: passed_on(model),
            changing: model.changing_predicates(),
            added: model.added_predicates(),
            degrees: HashMap::new(),
            is_usually_filled: Vec::new(),
            is_one_each: (model.predicates.values())
                .map(|signature| vec![true; signature.parameters.len()])
                .collect(),
            companions: companions(model, &facts),
            mirrored: vec![(0, 0); model.predicates.len()],
            in_some_fact: facts.iter().flat_map(|fact| fact.objects.clone()).collect(),
            mentioned: related.flat_map(|fact| fact.objects.clone()).collect(),
            kinds: HashMap::new(),
            compatible: HashSet::new(),
        };
        for fact in facts {
            if let [object] = fact.objects[..]
                && !this.changing[fact.symbol.index()]
            {
                let kinds = this.kinds.entry(object).or_default();
                for &kind in kinds.iter() {
                    this.compatible
                        .extend([[kind, fact.symbol], [fact.symbol, kind]]);
                }
                kinds.push(fact.symbol);
            }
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
        let members = model.objects_by_type();
        for (index, signature) in model.predicates.values().enumerate() {
            let is_filled = |(position, parameter): (usize, &Variable)| {
                let members = &members[parameter.ty.index()];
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

    pub(super) fn is_initial(&self, fact: &GroundAtom) -> bool {
        self.ignored.as_ref() != Some(fact)
            && self.model.init.get(fact).is_some_and(|stated| stated.value)
    }

    /// Whether actions only move such facts, and there is none to move.
    pub(super) fn is_lost(&self, fact: &GroundAtom) -> bool {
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

    /// Whether an initial fact looks like a slip for a new one: it lacks the way back or the value
    /// that its fellows have, names one object twice, or doubles up.
    pub(super) fn is_slip_for(&self, old: &GroundAtom, new: &GroundAtom) -> bool {
        let (stated, mirrored) = self.mirrored[new.symbol.index()];
        is_near(old, new)
            && !self.has_mirror(old)
            && (self.has_mirror(new) && 2 * mirrored >= stated
                || self.has_companion(new) && !self.has_companion(old)
                || repeats_an_object(old)
                || self.doubles_up(old, new))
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
            && old.objects.first() != new.objects.first()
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

    pub(super) fn signs(&self, fact: &GroundAtom) -> Signs {
        let predicate = fact.symbol.index();
        let (stated, mirrored) = self.mirrored[predicate];
        let degree = |(position, &object)| {
            self.degrees
                .get(&(fact.symbol, position, object))
                .copied()
                .unwrap_or(0)
        };
        let degrees: Vec<u32> = fact.objects.iter().enumerate().map(degree).collect();
        let is_stray =
            fact.objects.len() > 1 && fact.objects.iter().any(|it| !self.mentioned.contains(it));
        let has_unused_object = fact
            .objects
            .iter()
            .any(|it| !self.in_some_fact.contains(it));
        let is_layout = self.is_layout(fact);
        let is_way_back = is_layout && self.has_mirror(fact);
        let is_placed = degrees.len() > 1 && degrees[0] > 0;
        let kind = match () {
            () if is_way_back
                && 2 * mirrored + 1 >= stated
                && (mirrored > 0 || degrees.len() == 2) =>
            {
                Sign::WayBack
            }
            () if is_way_back && degrees.len() == 2 => Sign::OccasionalWayBack,
            () if is_layout && self.has_companion(fact) => Sign::HasValue,
            () if self.is_lost(fact) => Sign::Lost,
            () if stated == 0 && !self.added.contains(&fact.symbol) => Sign::NeverSupplied,
            () if is_layout => Sign::Layout,
            () if is_stray && (stated > 0 || has_unused_object) => Sign::Stray,
            () if is_placed => Sign::SecondPlace,
            () if !self.added.contains(&fact.symbol) => Sign::NeverAdded,
            () if stated > 0 => Sign::Stated,
            () => Sign::Unstated,
        };
        let mut signs = Signs::of(kind);
        if let [object] = fact.objects[..]
            && !self.changing[predicate]
            && stated > 0
        {
            let mut kinds = self.kinds.get(&object).into_iter().flatten();
            signs.show(
                Sign::SecondKind,
                kinds.any(|&kind| !self.compatible.contains(&[kind, fact.symbol])),
            );
        }
        signs.show(Sign::RepeatedObject, repeats_an_object(fact));
        if matches!(
            kind,
            Sign::Layout | Sign::Stray | Sign::NeverAdded | Sign::Stated
        ) {
            signs.show(Sign::StatedOnce, stated == 1 && degrees.len() == 1);
            let share = 1.0 / degrees.len() as f64;
            for (position, &degree) in degrees.iter().enumerate() {
                match degree {
                    0 if self.is_usually_filled[predicate][position] => {
                        signs.show(Sign::UsualGap, share)
                    }
                    0 if self.is_one_each[predicate][position] => {
                        signs.show(Sign::SingleGap, share)
                    }
                    0 => signs.show(Sign::UnusualGap, share),
                    _ => signs.show(Sign::Crowded, share * f64::from(degree.min(3))),
                }
            }
        }
        signs
    }
}

/// Whether there is a sign that points to one forgotten line, whatever its weight.
pub(super) fn is_clear(signs: &Signs) -> bool {
    use Sign::{HasValue, Lost, NeverSupplied, OccasionalWayBack, Stray, UsualGap, WayBack};
    [
        WayBack,
        OccasionalWayBack,
        HasValue,
        Lost,
        NeverSupplied,
        Stray,
        UsualGap,
    ]
    .into_iter()
    .any(|sign| signs.has(sign))
}
