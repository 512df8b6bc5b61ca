//! A model as rules with one effect each, and those rules as chains of small joins (Helmert 2009).
//!
//! An action with ten parameters has too many instances, but each of its effects reads few of them.
//! The others are eliminated one at a time, the cheapest first (Dechter 1999).

use questlab_pddl::lifted::{ActionId, Atom, Effect, Formula, Model, Term, Variable};
use std::collections::BTreeSet;

/// If the body holds for some values of the variables, the head happens.
#[derive(Clone)]
pub(super) struct Rule {
    /// The action's parameters come first.
    pub(super) variables: Vec<Variable>,
    pub(super) body: Vec<Formula>,
    /// An add, a delete or an update.
    pub(super) head: Effect,
    /// `None` for the rule of a derived predicate.
    pub(super) action: Option<ActionId>,
}

/// Makes room for further variables at the end of a scope of this length.
fn widen(formulas: &mut [Formula], scope: usize, count: usize) {
    for formula in formulas {
        for _ in 0..count {
            formula.insert_slot(scope);
        }
    }
}

fn collect(
    effects: &[Effect],
    variables: &[Variable],
    body: &[Formula],
    action: ActionId,
    out: &mut Vec<Rule>,
) {
    for effect in effects {
        match effect {
            Effect::When(condition, inner) => {
                let body = [body, std::slice::from_ref(condition)].concat();
                collect(inner, variables, &body, action, out);
            }
            Effect::Forall(bound, inner) => {
                let mut body = body.to_vec();
                widen(&mut body, variables.len(), bound.len());
                collect(inner, &[variables, bound].concat(), &body, action, out);
            }
            Effect::Chance(_) => unreachable!("the successor generator refuses chance"),
            head => out.push(Rule {
                variables: variables.to_vec(),
                body: body.to_vec(),
                head: head.clone(),
                action: Some(action),
            }),
        }
    }
}

/// A rule for each effect of each action, and for each rule of a derived predicate.
pub(super) fn rules_of(model: &Model) -> Vec<Rule> {
    let mut rules = Vec::new();
    for (id, action) in (0..).map(ActionId::new).zip(&model.actions) {
        collect(
            &action.effects,
            &action.parameters,
            &action.precondition,
            id,
            &mut rules,
        );
    }
    for axiom in &model.axioms {
        let head = Atom::new(
            axiom.predicate,
            (0..axiom.parameters.len()).map(Term::Variable),
        );
        rules.push(Rule {
            variables: axiom.parameters.clone(),
            body: vec![axiom.body.clone()],
            head: Effect::Add(head),
            action: None,
        });
    }
    rules
}

/// A test that can be dropped where joining its variables for its sake would cost too much.
fn is_filter(formula: &Formula, slots: &BTreeSet<usize>) -> bool {
    matches!(formula, Formula::Not(_)) && slots.len() > 1
}

/// The conjuncts that are joined to eliminate a variable.
pub(super) struct Bucket {
    pub(super) body: Vec<Formula>,
    /// The variables that they read.
    pub(super) slots: BTreeSet<usize>,
    /// Those of them that the rest of the rule reads too.
    pub(super) kept: Vec<usize>,
}

impl Rule {
    /// Splits the body into conjuncts, and makes the variables of an `exists` among them the rule's own.
    pub(super) fn flatten(&mut self) {
        loop {
            self.body = Formula::And(std::mem::take(&mut self.body)).into_conjuncts();
            let Some(position) = self
                .body
                .iter()
                .position(|it| matches!(it, Formula::Exists(..)))
            else {
                return;
            };
            if let Formula::Exists(bound, inner) = self.body.remove(position) {
                widen(&mut self.body, self.variables.len(), bound.len());
                self.variables.extend(bound);
                self.body.push(*inner);
            }
        }
    }

    fn slots(&self, formula: &Formula) -> BTreeSet<usize> {
        let slots = formula.terms().into_iter().filter_map(Term::slot);
        slots.filter(|&slot| slot < self.variables.len()).collect()
    }

    /// Takes the cheapest bucket out of the body, while that reads variables outside `head`.
    /// `sizes` has the number of objects of each type.
    pub(super) fn take_bucket(&mut self, head: &BTreeSet<usize>, sizes: &[f64]) -> Option<Bucket> {
        let parts: Vec<_> = std::mem::take(&mut self.body)
            .into_iter()
            .map(|it| (self.slots(&it), it))
            .collect();
        let joined_with = |slot: usize| -> BTreeSet<usize> {
            let sharing = parts
                .iter()
                .filter(|(slots, it)| slots.contains(&slot) && !is_filter(it, slots));
            sharing
                .flat_map(|(slots, _)| slots)
                .copied()
                .chain([slot])
                .collect()
        };
        let size = |slots: &BTreeSet<usize>| -> f64 {
            slots
                .iter()
                .map(|&slot| sizes[self.variables[slot].ty.index()])
                .product()
        };
        let open: BTreeSet<_> = parts
            .iter()
            .flat_map(|(slots, _)| slots.difference(head))
            .copied()
            .collect();
        let cheapest = open
            .into_iter()
            .map(|slot| (slot, joined_with(slot)))
            .min_by(|a, b| size(&a.1).total_cmp(&size(&b.1)));
        let Some((eliminated, slots)) = cheapest else {
            self.body = parts.into_iter().map(|(_, it)| it).collect();
            return None;
        };
        let mut body = Vec::new();
        let mut read_later = head.clone();
        for (own, formula) in parts {
            if !own.is_empty() && own.is_subset(&slots) {
                body.push(formula);
            } else if !own.contains(&eliminated) {
                read_later.extend(own);
                self.body.push(formula);
            }
        }
        let kept = slots.intersection(&read_later).copied().collect();
        Some(Bucket { body, slots, kept })
    }
}
