//! Finds the bindings under which a condition holds in a state, by joining its atoms with the facts.

use super::facts::{Facts, UNBOUND, value};
use crate::model::{Atom, Formula, Term, Variable};
use std::ops::ControlFlow;

/// An atom, or its negation.
#[derive(Clone, PartialEq)]
pub(super) struct Signed {
    pub(super) atom: Atom,
    pub(super) is_true: bool,
}

impl Signed {
    pub(super) fn of(formula: &Formula) -> Option<Self> {
        match formula {
            Formula::Atom(atom) => Some(Self { atom: atom.clone(), is_true: true }),
            Formula::Not(inner) => Self::of(inner).map(|it| Self { is_true: !it.is_true, ..it }),
            _ => None,
        }
    }
}

pub(super) fn slots(terms: &[Term]) -> impl Iterator<Item = usize> {
    terms.iter().filter_map(|term| if let Term::Variable(slot) = term { Some(*slot) } else { None })
}

/// One conjunct, with the variables that it reads.
struct Part {
    formula: Formula,
    slots: Vec<usize>,
    /// A hint follows from later conditions. It need not be looked at, and binds only wanted variables.
    is_hint: bool,
}

pub(super) struct Query {
    parts: Vec<Part>,
    /// The variables that every answer binds.
    required: Vec<usize>,
    /// Those that it binds too, where a hint says how.
    wanted: Vec<usize>,
}

/// Takes each answer. It is also called with `None` now and then, to be able to stop a long search.
pub(super) type Visit<'v> = dyn FnMut(Option<&[u32]>) -> ControlFlow<()> + 'v;

impl Query {
    /// Over so many variables.
    pub(super) fn new(
        count: usize,
        conjuncts: &[Formula],
        hints: &[Signed],
        wanted: Vec<usize>,
    ) -> Self {
        let part = |formula: Formula, is_hint| {
            let mut read = Vec::new();
            formula.walk(true, &mut |inner, _| match inner {
                Formula::Atom(atom) => read.extend(slots(&atom.terms)),
                Formula::Equal(terms, _) => read.extend(slots(terms)),
                _ => {}
            });
            read.retain(|&slot| slot < count);
            Part { formula, slots: read, is_hint }
        };
        let hint = |Signed { atom, is_true }: &Signed| {
            let atom = Formula::Atom(atom.clone());
            part(if *is_true { atom } else { Formula::Not(Box::new(atom)) }, true)
        };
        let mut parts: Vec<_> =
            conjuncts.iter().map(|formula| part(formula.clone(), false)).collect();
        let required = parts.iter().flat_map(|part| part.slots.clone()).collect();
        parts.extend(hints.iter().map(hint).filter(|hint| !conjuncts.contains(&hint.formula)));
        // Quantified parts are the dearest to test.
        parts.sort_by_key(|part| Signed::of(&part.formula).is_none());
        Self { parts, required, wanted }
    }

    pub(super) fn requiring(mut self, slots: impl Iterator<Item = usize>) -> Self {
        self.required.extend(slots);
        self
    }

    pub(super) fn solve(
        &self,
        facts: &Facts,
        variables: &[Variable],
        binding: Vec<u32>,
        state: u32,
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        let tested_at = vec![usize::MAX; self.parts.len()];
        Join { query: self, facts, variables, binding, state, tested_at }.descend(0, visit)
    }
}

/// Extends a binding so that the terms are these objects, as far as those are known. On failure the
/// binding is spoilt.
pub(super) fn unify(
    facts: &Facts,
    variables: &[Variable],
    terms: &[Term],
    objects: &[u32],
    binding: &mut [u32],
) -> bool {
    terms.iter().zip(objects).all(|(&term, &object)| match term {
        Term::Variable(slot) if binding[slot] == UNBOUND && object != UNBOUND => {
            binding[slot] = object;
            facts.has_type(object, &variables[slot])
        }
        _ => object == UNBOUND || value(term, binding) == object,
    })
}

struct Join<'q> {
    query: &'q Query,
    facts: &'q Facts,
    variables: &'q [Variable],
    binding: Vec<u32>,
    state: u32,
    /// For each part, the depth at which it was found to hold on the way here, if below the present.
    tested_at: Vec<usize>,
}

impl<'q> Join<'q> {
    /// Tests the parts whose last variable has just been bound.
    fn passes(&mut self, depth: usize) -> bool {
        self.tested_at.iter_mut().filter(|at| **at >= depth).for_each(|at| *at = usize::MAX);
        for (part, tested_at) in self.query.parts.iter().zip(&mut self.tested_at) {
            if *tested_at == usize::MAX
                && part.slots.iter().all(|&slot| self.binding[slot] != UNBOUND)
            {
                if !self.facts.satisfies(&part.formula, &mut self.binding, self.state) {
                    return false;
                }
                *tested_at = depth;
            }
        }
        true
    }

    /// The atom with the fewest facts to try, among those that bind something of use.
    fn narrowest(&self) -> Option<(&'q Part, &'q Atom, &'q [u32])> {
        let Query { parts, required, wanted } = self.query;
        let is_open = |slot: &usize| self.binding[*slot] == UNBOUND;
        let joinable = parts.iter().filter_map(|part| {
            let Formula::Atom(atom) = &part.formula else { return None };
            let is_of_use = |slot: &usize| {
                is_open(slot) && (!part.is_hint || wanted.contains(slot) || required.contains(slot))
            };
            part.slots
                .iter()
                .any(is_of_use)
                .then(|| (part, atom, self.facts.candidates(atom, &self.binding)))
        });
        joinable.min_by_key(|(_, _, candidates)| candidates.len())
    }

    fn descend(&mut self, depth: usize, visit: &mut Visit<'_>) -> ControlFlow<()> {
        visit(None)?;
        if !self.passes(depth) {
            return ControlFlow::Continue(());
        }
        let facts = self.facts;
        if let Some((part, atom, candidates)) = self.narrowest() {
            let open: Vec<_> =
                part.slots.iter().copied().filter(|&slot| self.binding[slot] == UNBOUND).collect();
            let state = self.state;
            for &fact in candidates.iter().filter(|&&fact| facts.is_true(fact, state)) {
                if unify(facts, self.variables, &atom.terms, facts.objects(fact), &mut self.binding)
                {
                    self.descend(depth + 1, visit)?;
                }
                open.iter().for_each(|&slot| self.binding[slot] = UNBOUND);
            }
        } else if let Some(&slot) =
            self.query.required.iter().find(|&&slot| self.binding[slot] == UNBOUND)
        {
            for &object in &facts.members[self.variables[slot].ty.index()].0 {
                self.binding[slot] = object;
                self.descend(depth + 1, visit)?;
            }
            self.binding[slot] = UNBOUND;
        } else {
            visit(Some(&self.binding))?;
        }
        ControlFlow::Continue(())
    }
}
