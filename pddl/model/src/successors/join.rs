//! Finds the bindings under which a condition holds in a state, by joining its atoms with the facts.
//!
//! It backtracks. Each level takes the atom with the fewest facts left to try, and each conjunct is
//! tested as soon as its last variable is bound. Only variables that no atom binds are enumerated.
//!
//! A failure goes straight back to the last level that bound a variable to blame for it (Prosser 1993).
//! So parts of a condition that share no variables cost their sum, and not their product.

use super::facts::{Facts, UNBOUND};
use super::state::LiftedState;
use crate::lifted::{Atom, Formula, ObjectId, Term, Variable};
use std::ops::ControlFlow;

/// A set of variables. Those past the last bit share it.
type Blame = u64;

const SHARED_BIT: Blame = 1 << (Blame::BITS - 1);

fn blame(slots: impl IntoIterator<Item = usize>) -> Blame {
    let bit = |slot: usize| 1 << slot.min(Blame::BITS as usize - 1);
    slots.into_iter().fold(0, |all, slot| all | bit(slot))
}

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
    /// Those by which answers are told apart.
    distinct: Blame,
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
            distinct: Blame::MAX,
        }
    }

    /// The same, where an answer may be left out if it agrees with an earlier one on these variables.
    #[must_use]
    pub fn distinct_on(mut self, slots: impl Iterator<Item = usize>) -> Self {
        self.distinct = blame(slots);
        self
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
        .map_continue(drop)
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
    /// Tests the parts whose last variable has just been bound, and gives the first that fails.
    fn violated(&mut self, depth: usize) -> Option<&'q Part> {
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
                    return Some(part);
                }
                *tested_at = depth;
            }
        }
        None
    }

    /// The atom with the fewest facts to try, among those that bind something of use.
    fn narrowest(&self) -> Option<(&'q Part, &'q Atom, &'q [u32])> {
        let Conjunction {
            parts,
            required,
            wanted,
            ..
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

    /// Visits the answers below this level. It gives the variables of which one must change before there can be others.
    fn descend(&mut self, depth: usize, visit: &mut Visit<'_>) -> ControlFlow<(), Blame> {
        visit(None)?;
        if let Some(part) = self.violated(depth) {
            return ControlFlow::Continue(blame(part.slots.iter().copied()));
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
            let own = blame(open.iter().copied());
            let mut blamed = blame(part.slots.iter().copied());
            for &fact in candidates
                .iter()
                .filter(|&&fact| facts.is_true(fact, state))
            {
                let fits = unify(
                    facts,
                    variables,
                    &atom.terms,
                    facts.objects(fact),
                    &mut self.binding,
                );
                let below = if fits {
                    self.descend(depth + 1, visit)?
                } else {
                    own
                };
                for &slot in &open {
                    self.binding[slot] = UNBOUND;
                }
                if below & own == 0 {
                    return ControlFlow::Continue(below);
                }
                blamed |= below;
            }
            ControlFlow::Continue(blamed & (!own | SHARED_BIT))
        } else if let Some(slot) = self.conjunction.required.iter().copied().find(is_open) {
            let own = blame([slot]);
            let mut blamed = 0;
            for &object in facts.members(variables[slot].ty) {
                self.binding[slot] = object;
                let below = self.descend(depth + 1, visit)?;
                self.binding[slot] = UNBOUND;
                if below & own == 0 {
                    return ControlFlow::Continue(below);
                }
                blamed |= below;
            }
            ControlFlow::Continue(blamed & (!own | SHARED_BIT))
        } else {
            visit(Some(&self.binding))?;
            ControlFlow::Continue(self.conjunction.distinct)
        }
    }
}
