//! A model with the same delete relaxation as another, or a weaker one, that is small enough to ground.
//!
//! It is the Datalog program of Corrêa, Pommerening, Helmert and Francès (2022), with an action for
//! each rule. They evaluate that program in every state. We ground it once, so that the heuristics for
//! ground tasks serve it. Where it has too many facts, a predicate is *split* into one for each
//! argument (Lauer, Torralba, Fišer, Höller, Wichlacz and Hoffmann 2021). Unlike there, what never
//! changes and the facts of the goal stay whole.

use super::rules::{Bucket, Rule, rules_of};
use questlab_pddl::lifted::{
    Action, ActionId, Atom, Effect, Formula, GroundAtom, Model, Signature, SymbolId, Term, Uses,
    Variable,
};
use std::collections::{BTreeSet, HashSet};

/// The effect of an action that a relaxed action stands for.
pub(super) struct Origin {
    pub(super) action: ActionId,
    /// For each of the relaxed action's parameters, its position in the action's scope.
    pub(super) slots: Vec<usize>,
}

/// What to give up.
#[derive(Clone, Copy)]
pub(super) struct Coarseness {
    /// A predicate that could have more facts than this is split.
    pub(super) most_facts: f64,
    /// Updates are taken apart, which may overestimate.
    pub(super) sees_numbers: bool,
}

pub(super) struct RelaxedModel {
    pub(super) model: Model,
    /// By relaxed action. One without is no step, and costs nothing.
    pub(super) origins: Vec<Option<Origin>>,
    /// For each predicate of the original, those that it is split into, if any.
    pub(super) parts: Vec<Vec<SymbolId>>,
    /// The predicates from this one on only hold the results of joins.
    pub(super) first_join: usize,
}

struct Builder<'m> {
    original: &'m Model,
    relaxed: RelaxedModel,
    sees_numbers: bool,
    is_derived: Vec<bool>,
    /// The objects of each type.
    sizes: Vec<f64>,
    /// Each join so far with its predicate, since the effects of an action share most.
    joins: Vec<(Action, Vec<usize>, SymbolId)>,
}

/// Renumbers variables for a scope that has only `slots` of the `scope` that it had.
fn narrowing(slots: &[usize], scope: usize) -> impl FnMut(&mut Term) {
    move |term| {
        if let Term::Variable(slot) = term {
            *slot = slots
                .binary_search(slot)
                .unwrap_or_else(|_| *slot + slots.len() - scope);
        }
    }
}

/// An action over some of a rule's variables.
fn action_over(rule: &Rule, slots: &[usize], body: Vec<Formula>, head: Option<Effect>) -> Action {
    let mut action = Action::new(
        "relaxed",
        slots
            .iter()
            .map(|&slot| rule.variables[slot].clone())
            .collect(),
    );
    action.precondition = body;
    action.effects.extend(head);
    action.for_each_term_mut(&mut narrowing(slots, rule.variables.len()));
    action
}

fn sizes(model: &Model) -> Vec<f64> {
    model
        .objects_by_type()
        .iter()
        .map(|objects| objects.len() as f64)
        .collect()
}

impl Coarseness {
    /// The predicates to split.
    pub(super) fn split(self, model: &Model) -> Vec<SymbolId> {
        let sizes = sizes(model);
        let is_large = |symbol: &usize| {
            let parameters = &model.predicates[*symbol].parameters;
            let facts: f64 = parameters.iter().map(|it| sizes[it.ty.index()]).product();
            parameters.len() > 1 && facts > self.most_facts
        };
        model
            .changing_predicates()
            .iter_ones()
            .filter(is_large)
            .map(SymbolId::new)
            .collect()
    }
}

impl RelaxedModel {
    /// `start` has the facts of the initial state that can change, derived ones included.
    pub(super) fn new(original: &Model, start: &[&GroundAtom], coarseness: Coarseness) -> Self {
        let mut model = original.clone();
        model.actions.clear();
        model.axioms.clear();
        model.preferences.clear();
        model.metric = None;
        for signature in model.predicates.values_mut() {
            signature.is_function = false;
        }
        let mut builder = Builder {
            original,
            relaxed: Self {
                model,
                origins: Vec::new(),
                parts: vec![Vec::new(); original.predicates.len()],
                first_join: 0,
            },
            sees_numbers: coarseness.sees_numbers,
            is_derived: original.derived_predicates().into_iter().collect(),
            sizes: sizes(original),
            joins: Vec::new(),
        };
        for symbol in coarseness.split(original) {
            for parameter in &original.predicates[symbol.index()].parameters {
                let part = builder.declare(vec![parameter.clone()]);
                builder.relaxed.parts[symbol.index()].push(part);
            }
        }
        builder.relaxed.first_join = builder.relaxed.model.predicates.len();
        builder.build(start);
        builder.relaxed
    }

    /// The facts here that hold if this one of the original does.
    pub(super) fn images(&self, fact: &GroundAtom) -> Vec<GroundAtom> {
        let parts = self.parts[fact.symbol.index()].iter().zip(&fact.objects);
        let parts = parts.map(|(&symbol, &object)| GroundAtom {
            symbol,
            objects: vec![object],
        });
        parts.chain([fact.clone()]).collect()
    }
}

impl Builder<'_> {
    fn declare(&mut self, parameters: Vec<Variable>) -> SymbolId {
        let predicates = &mut self.relaxed.model.predicates;
        // No file can spell this name.
        let name = format!("[{}]", predicates.len());
        SymbolId::new(
            predicates
                .insert_full(name.into(), Signature::new(parameters))
                .0,
        )
    }

    fn push(&mut self, action: Action, origin: Option<Origin>) {
        self.relaxed.model.actions.push(action);
        self.relaxed.origins.push(origin);
    }

    fn parts_of(&self, atom: &Atom) -> Vec<Atom> {
        let parts = self.relaxed.parts[atom.symbol.index()]
            .iter()
            .zip(&atom.terms);
        parts
            .map(|(&symbol, &term)| Atom::new(symbol, [term]))
            .collect()
    }

    /// A formula in negation normal form that holds wherever this one has the truth value `wanted`.
    fn weakened(&self, formula: &Formula, wanted: bool) -> Formula {
        let each = |parts: &[Formula]| parts.iter().map(|it| self.weakened(it, wanted)).collect();
        match (formula, wanted) {
            (Formula::Atom(atom), _) if !self.relaxed.parts[atom.symbol.index()].is_empty() => {
                let parts = if wanted {
                    self.parts_of(atom)
                } else {
                    Vec::new()
                };
                Formula::And(parts.into_iter().map(Formula::Atom).collect())
            }
            (Formula::Atom(atom), false) if self.is_derived[atom.symbol.index()] => {
                Formula::constant(true)
            }
            (Formula::Compare(..), _) if !self.sees_numbers => Formula::constant(true),
            // Without their places, like joins of different actions are equal.
            (Formula::Atom(atom), true) => {
                Formula::Atom(Atom::new(atom.symbol, atom.terms.clone()))
            }
            (Formula::Equal(..) | Formula::Compare(..), true) => formula.clone(),
            (Formula::Atom(_) | Formula::Equal(..) | Formula::Compare(..), false) => {
                formula.clone().negated()
            }
            (Formula::Not(inner), _) => self.weakened(inner, !wanted),
            (Formula::And(parts), true) | (Formula::Or(parts), false) => Formula::And(each(parts)),
            (Formula::And(parts), false) | (Formula::Or(parts), true) => Formula::Or(each(parts)),
            (Formula::Imply(sides), _) => {
                let [condition, consequence] = (**sides).clone();
                self.weakened(&Formula::Or(vec![condition.negated(), consequence]), wanted)
            }
            (Formula::Exists(bound, body), true) | (Formula::Forall(bound, body), false) => {
                Formula::Exists(bound.clone(), Box::new(self.weakened(body, wanted)))
            }
            (Formula::Exists(bound, body), false) | (Formula::Forall(bound, body), true) => {
                Formula::Forall(bound.clone(), Box::new(self.weakened(body, wanted)))
            }
        }
    }

    fn build(&mut self, start: &[&GroundAtom]) {
        let original = self.original;
        let mut rules = rules_of(original);
        for rule in &mut rules {
            rule.body = rule.body.iter().map(|it| self.weakened(it, true)).collect();
            rule.flatten();
        }
        // For each split predicate, one that lists its facts in the goal.
        let mut wanted = vec![None; original.predicates.len()];
        self.relaxed.model.goal.clear();
        for conjunct in &original.goal {
            let mut relaxed = self.weakened(conjunct, true);
            if let Formula::Atom(atom) = conjunct
                && !self.relaxed.parts[atom.symbol.index()].is_empty()
            {
                let parameters = &original.predicates[atom.symbol.index()].parameters;
                let symbol = *wanted[atom.symbol.index()]
                    .get_or_insert_with(|| self.declare(parameters.clone()));
                self.relaxed.model.set_initial(
                    GroundAtom {
                        symbol,
                        ..atom.bind(&[])
                    },
                    true,
                );
                relaxed = conjunct.clone();
            }
            self.relaxed.model.goal.push(relaxed);
        }
        let mut negated = HashSet::new();
        let mut read = Uses::default();
        for formula in rules
            .iter()
            .flat_map(|rule| &rule.body)
            .chain(&self.relaxed.model.goal)
        {
            read.formula(formula);
            formula.walk(true, &mut |part, is_positive| {
                if let Formula::Atom(atom) = part
                    && !is_positive
                {
                    negated.insert(atom.symbol);
                }
            });
        }
        for rule in &rules {
            if let Effect::Update(_, _, operand) = &rule.head
                && self.sees_numbers
            {
                operand.for_each_fluent(&mut |fluent| _ = read.functions.insert(fluent.symbol));
            }
        }
        for rule in rules {
            match &rule.head {
                Effect::Add(atom) if !self.relaxed.parts[atom.symbol.index()].is_empty() => {
                    for part in self.parts_of(atom) {
                        self.add(Rule {
                            head: Effect::Add(part),
                            ..rule.clone()
                        });
                    }
                    if let Some(symbol) = wanted[atom.symbol.index()] {
                        let mut whole = rule.clone();
                        whole.body.push(Formula::Atom(Atom {
                            symbol,
                            ..atom.clone()
                        }));
                        self.add(whole);
                    }
                }
                Effect::Delete(atom) if !negated.contains(&atom.symbol) => {}
                Effect::Update(_, fluent, _) if !read.functions.contains(&fluent.symbol) => {}
                _ => self.add(rule),
            }
        }
        self.start_with(start, &negated);
    }

    /// The grounder compiles away a fact that nothing deletes, so one action deletes those that have no other.
    fn start_with(&mut self, start: &[&GroundAtom], negated: &HashSet<SymbolId>) {
        let mut forget = Action::new("forget", Vec::new());
        let images: BTreeSet<_> = start
            .iter()
            .flat_map(|fact| self.relaxed.images(fact))
            .collect();
        for fact in images {
            if !negated.contains(&fact.symbol) {
                forget.effects.push(Effect::Delete(Atom::new(
                    fact.symbol,
                    fact.objects.iter().copied().map(Term::Object),
                )));
            }
            self.relaxed.model.set_initial(fact, true);
        }
        self.push(forget, None);
    }

    fn add(&mut self, mut rule: Rule) {
        let mut uses = Uses::default();
        uses.effects(std::slice::from_ref(&rule.head));
        let head = BTreeSet::from_iter(uses.variables);
        while let Some(bucket) = rule.take_bucket(&head, &self.sizes) {
            let result = self.join(&rule, bucket);
            rule.body.push(Formula::Atom(result));
        }
        let slots = Vec::from_iter(head);
        let action = action_over(&rule, &slots, rule.body.clone(), Some(rule.head.clone()));
        self.push(action, rule.action.map(|action| Origin { action, slots }));
    }

    /// The atom that holds where a bucket's conjuncts do.
    fn join(&mut self, rule: &Rule, Bucket { body, slots, kept }: Bucket) -> Atom {
        let slots = Vec::from_iter(slots);
        let mut action = action_over(rule, &slots, body, None);
        let columns: Vec<_> = (0..slots.len())
            .filter(|&at| kept.contains(&slots[at]))
            .collect();
        let known = self
            .joins
            .iter()
            .find(|(other, own, _)| *own == columns && *other == action);
        let symbol = known.map(|&(.., symbol)| symbol).unwrap_or_else(|| {
            let symbol = self.declare(
                kept.iter()
                    .map(|&slot| rule.variables[slot].clone())
                    .collect(),
            );
            self.joins.push((action.clone(), columns.clone(), symbol));
            action.effects.push(Effect::Add(Atom::new(
                symbol,
                columns.into_iter().map(Term::Variable),
            )));
            self.push(action, None);
            symbol
        });
        Atom::new(symbol, kept.into_iter().map(Term::Variable))
    }
}
