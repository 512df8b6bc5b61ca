//! Finds the bindings under which a condition holds in a state, by joining its atoms with the facts.
//!
//! It backtracks. Each level takes the atom with the fewest facts left to try, and each conjunct is
//! tested as soon as its last variable is bound. Only variables that no atom binds are enumerated.

use super::facts::{Facts, UNBOUND};
use super::state::LiftedState;
use crate::lifted::{Atom, Formula, ObjectId, Term, Variable};
use std::ops::ControlFlow;

/// One conjunct, with the variables that it reads.
struct Part {
    formula: Formula,
    slots: Vec<usize>,
    is_hint: bool,
}

/// A condition, prepared for joins.
pub struct Conjunction {
    parts: Vec<Part>,
    /// The variables that every answer binds.
    required: Vec<usize>,
    /// Those that it binds too, where a hint says how.
    wanted: Vec<usize>,
}

/// Takes each answer. It is also called with `None` at each step, to be able to stop a long join.
pub type Visit<'v> = dyn FnMut(Option<&[ObjectId]>) -> ControlFlow<()> + 'v;

fn is_literal(formula: &Formula) -> bool {
    match formula {
        Formula::Not(inner) => is_literal(inner),
        _ => matches!(formula, Formula::Atom(_)),
    }
}

impl Conjunction {
    /// One whose answers bind all of `count` variables.
    pub fn new(count: usize, conjuncts: &[Formula]) -> Self {
        Self::partial(count, conjuncts, &[], Vec::new()).requiring(0..count)
    }

    /// One whose answers bind only the variables that the conjuncts read. A *hint* is a literal
    /// that will have to hold anyway. It is tested once its variables are bound, and it is joined
    /// only to bind a `wanted` one.
    pub fn partial(
        count: usize,
        conjuncts: &[Formula],
        hints: &[Formula],
        wanted: Vec<usize>,
    ) -> Self {
        let part = |formula: &Formula, is_hint| {
            let slots = formula.terms().into_iter().filter_map(Term::slot);
            let slots = slots.filter(|&slot| slot < count).collect();
            Part {
                formula: formula.clone(),
                slots,
                is_hint,
            }
        };
        let mut parts: Vec<_> = conjuncts
            .iter()
            .map(|formula| part(formula, false))
            .collect();
        let required = parts.iter().flat_map(|part| part.slots.clone()).collect();
        let new_hints = hints.iter().filter(|hint| !conjuncts.contains(hint));
        parts.extend(new_hints.map(|hint| part(hint, true)));
        // Quantified parts are the dearest to test.
        parts.sort_by_key(|part| !is_literal(&part.formula));
        Self {
            parts,
            required,
            wanted,
        }
    }

    /// The same, where every answer binds these variables too.
    #[must_use]
    pub fn requiring(mut self, slots: impl Iterator<Item = usize>) -> Self {
        self.required.extend(slots);
        self
    }

    /// Visits each way to extend `binding`, in which open variables are [`UNBOUND`].
    pub fn solve(
        &self,
        facts: &Facts<'_>,
        variables: &[Variable],
        binding: Vec<ObjectId>,
        state: &LiftedState,
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        let tested_at = vec![usize::MAX; self.parts.len()];
        Join {
            conjunction: self,
            facts,
            variables,
            binding,
            state,
            tested_at,
        }
        .descend(0, visit)
    }

    /// All its answers.
    pub(super) fn answers(
        &self,
        facts: &Facts<'_>,
        variables: &[Variable],
        state: &LiftedState,
    ) -> Vec<Vec<ObjectId>> {
        let mut answers = Vec::new();
        let _ = self.solve(
            facts,
            variables,
            vec![UNBOUND; variables.len()],
            state,
            &mut |answer| {
                answers.extend(answer.map(<[_]>::to_vec));
                ControlFlow::Continue(())
            },
        );
        answers
    }
}

/// Extends a binding so that the terms are these objects, as far as those are known. On failure the
/// binding is spoilt.
#[inline]
pub fn unify(
    facts: &Facts<'_>,
    variables: &[Variable],
    terms: &[Term],
    objects: &[ObjectId],
    binding: &mut [ObjectId],
) -> bool {
    terms
        .iter()
        .zip(objects)
        .all(|(&term, &object)| match term {
            Term::Variable(slot) if binding[slot] == UNBOUND && object != UNBOUND => {
                binding[slot] = object;
                facts.has_type(object, variables[slot].ty)
            }
            _ => object == UNBOUND || term.resolve(binding) == object,
        })
}

struct Join<'q> {
    conjunction: &'q Conjunction,
    facts: &'q Facts<'q>,
    variables: &'q [Variable],
    binding: Vec<ObjectId>,
    state: &'q LiftedState,
    /// For each part, the depth at which it was found to hold on the way here, if below the present.
    tested_at: Vec<usize>,
}

impl<'q> Join<'q> {
    /// Tests the parts whose last variable has just been bound.
    fn passes(&mut self, depth: usize) -> bool {
        for at in self.tested_at.iter_mut().filter(|at| **at >= depth) {
            *at = usize::MAX;
        }
        for (part, tested_at) in self.conjunction.parts.iter().zip(&mut self.tested_at) {
            if *tested_at == usize::MAX
                && part.slots.iter().all(|&slot| self.binding[slot] != UNBOUND)
            {
                if !self
                    .facts
                    .satisfies(&part.formula, &mut self.binding, self.state)
                {
                    return false;
                }
                *tested_at = depth;
            }
        }
        true
    }

    /// The atom with the fewest facts to try, among those that bind something of use.
    fn narrowest(&self) -> Option<(&'q Part, &'q Atom, &'q [u32])> {
        let Conjunction {
            parts,
            required,
            wanted,
        } = self.conjunction;
        let is_open = |slot: &usize| self.binding[*slot] == UNBOUND;
        let joinable = parts.iter().filter_map(|part| {
            let Formula::Atom(atom) = &part.formula else {
                return None;
            };
            let is_of_use = |slot: &usize| {
                is_open(slot) && (!part.is_hint || wanted.contains(slot) || required.contains(slot))
            };
            let binds = part.slots.iter().any(is_of_use);
            binds.then(|| (part, atom, self.facts.candidates(atom, &self.binding)))
        });
        joinable.min_by_key(|(_, _, candidates)| candidates.len())
    }

    fn descend(&mut self, depth: usize, visit: &mut Visit<'_>) -> ControlFlow<()> {
        visit(None)?;
        if !self.passes(depth) {
            return ControlFlow::Continue(());
        }
        let Self {
            facts,
            state,
            variables,
            ..
        } = *self;
        let is_open = |slot: &usize| self.binding[*slot] == UNBOUND;
        if let Some((part, atom, candidates)) = self.narrowest() {
            let open: Vec<_> = part.slots.iter().copied().filter(is_open).collect();
            for &fact in candidates
                .iter()
                .filter(|&&fact| facts.is_true(fact, state))
            {
                if unify(
                    facts,
                    variables,
                    &atom.terms,
                    facts.objects(fact),
                    &mut self.binding,
                ) {
                    self.descend(depth + 1, visit)?;
                }
                for &slot in &open {
                    self.binding[slot] = UNBOUND;
                }
            }
        } else if let Some(slot) = self.conjunction.required.iter().copied().find(is_open) {
            for &object in facts.members(variables[slot].ty) {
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
