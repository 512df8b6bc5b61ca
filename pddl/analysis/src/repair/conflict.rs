//! The edits that could change what becomes of a plan.
//!
//! A step's condition changes its value only if the condition is edited, or a fact that it reads.
//! A fact changes only through an effect of one of the steps since it was last set.

use super::example::{Example, Expected};
use crate::edits::{ActionEdit, Clause, Vocabulary};
use crate::invariants::Branch;
use questlab_pddl::Situation;
use questlab_pddl::lifted::{Atom, Formula, GroundAction, GroundAtom, Model, ObjectId, Term};
use std::collections::HashSet;

/// The most atoms that are looked at under one step's quantifiers and rules.
const MAX_VISITS: usize = 2_000;

pub(super) struct Conflict<'c> {
    /// With the edits so far.
    example: &'c Example,
    steps: &'c [GroundAction],
    vocabulary: &'c Vocabulary<'c>,
    edits: Vec<ActionEdit>,
}

/// Collects the basic facts that a formula reads and that have not the value which it wants of them.
struct Flips<'f> {
    model: &'f Model,
    situation: &'f Situation<'f>,
    visits: usize,
    derived: HashSet<GroundAtom>,
    found: Vec<(GroundAtom, bool)>,
}

impl Flips<'_> {
    fn follow(&mut self, formula: &Formula, wanted: bool, binding: &[ObjectId]) {
        self.visits += 1;
        if self.visits > MAX_VISITS || self.situation.is(wanted, formula, &mut binding.to_vec()) {
            return;
        }
        match formula {
            Formula::Atom(atom) => {
                let fact = atom.bind(binding);
                let model = self.model;
                let mut rules = model
                    .axioms
                    .iter()
                    .filter(|it| it.predicate == fact.symbol)
                    .peekable();
                if rules.peek().is_none() {
                    self.found.push((fact, wanted));
                } else if self.derived.insert(fact.clone()) {
                    for rule in rules {
                        self.follow(&rule.body, wanted, &fact.objects);
                    }
                }
            }
            Formula::Not(inner) => self.follow(inner, !wanted, binding),
            Formula::And(parts) | Formula::Or(parts) => {
                for part in parts {
                    self.follow(part, wanted, binding);
                }
            }
            Formula::Imply(sides) => {
                self.follow(&sides[0], !wanted, binding);
                self.follow(&sides[1], wanted, binding);
            }
            Formula::Exists(variables, body) | Formula::Forall(variables, body) => {
                let situation = self.situation;
                for tuple in situation
                    .tuples(variables.iter().map(|it| it.ty).collect())
                    .take(MAX_VISITS)
                {
                    self.follow(body, wanted, &[binding, &tuple].concat());
                }
            }
            Formula::Equal(..) | Formula::Compare(..) => {}
        }
    }
}

/// `None` for a variable of `:vars`, which the step does not show.
fn object_of(term: Term, step: &GroundAction) -> Option<ObjectId> {
    match term {
        Term::Variable(slot) => step.arguments.get(slot).copied(),
        Term::Object(object) => Some(object),
    }
}

impl<'c> Conflict<'c> {
    pub(super) fn new(
        example: &'c Example,
        steps: &'c [GroundAction],
        vocabulary: &'c Vocabulary<'c>,
    ) -> Self {
        Self {
            example,
            steps,
            vocabulary,
            edits: Vec::new(),
        }
    }

    fn offer(&mut self, edit: ActionEdit) {
        if self.vocabulary.allows(&edit) && !self.edits.contains(&edit) {
            self.edits.push(edit);
        }
    }

    /// The conditions of a step, or after the last those of the goal, with their binding. `None` if
    /// the step does not show it all.
    fn conditions(&self, position: usize) -> Option<(&'c [Formula], &'c [ObjectId])> {
        let model = &self.example.model;
        let Some(step) = self.steps.get(position) else {
            return Some((&model.goal, &[]));
        };
        let action = &model.actions[step.action.index()];
        (step.arguments.len() == action.parameters.len())
            .then_some((&action.precondition, &step.arguments))
    }

    /// The edits that let a plan go on, where it stops after so many steps.
    pub(super) fn loosening(mut self, taken: usize) -> Vec<ActionEdit> {
        let example = self.example;
        let (situation, _) = example.situation(taken);
        let step = self.steps.get(taken);
        let Some((conditions, binding)) = self.conditions(taken) else {
            let action = self.steps[taken].action;
            for clause in example.model.actions[action.index()].precondition.clone() {
                self.offer(ActionEdit::removing(action, Clause::Precondition(clause)));
            }
            return self.edits;
        };
        if let Some(unmet) = conditions
            .iter()
            .find(|it| !situation.is(true, it, &mut binding.to_vec()))
        {
            if let Some(step) = step {
                self.offer(ActionEdit::removing(
                    step.action,
                    Clause::Precondition(unmet.clone()),
                ));
            }
            self.flip(&situation, unmet, true, binding, taken);
        }
        self.edits
    }

    /// The edits that stop a plan which goes too far.
    pub(super) fn tightening(mut self) -> Vec<ActionEdit> {
        let example = self.example;
        let may_stop_at = match example.expected {
            Expected::FailsAt(step) => step - 1..step,
            Expected::Fails => 0..self.steps.len() + 1,
            _ => 0..self.steps.len(),
        };
        let requirements = example.model.requirements_in_use();
        let may_negate = requirements.contains(&":negative-preconditions");
        let (mut situation, _) = example.situation(may_stop_at.start);
        for position in may_stop_at {
            if let Some((conditions, binding)) = self.conditions(position) {
                for condition in conditions {
                    self.flip(&situation, condition, false, binding, position);
                }
            }
            let Some(step) = self.steps.get(position) else {
                break;
            };
            for atom in self.vocabulary.atoms(step.action) {
                let holds = situation.holds(&atom.bind(&step.arguments));
                let formula = Formula::Atom(atom);
                if !holds {
                    self.offer(ActionEdit::adding(
                        step.action,
                        Clause::Precondition(formula),
                    ));
                } else if may_negate {
                    self.offer(ActionEdit::adding(
                        step.action,
                        Clause::Precondition(formula.negated()),
                    ));
                }
            }
            for (later, object) in step
                .arguments
                .iter()
                .enumerate()
                .filter(|_| requirements.contains(&":equality"))
            {
                for earlier in (0..later).filter(|&earlier| step.arguments[earlier] == *object) {
                    let same =
                        Formula::Equal([earlier, later].map(Term::Variable), Default::default());
                    self.offer(ActionEdit::adding(
                        step.action,
                        Clause::Precondition(same.negated()),
                    ));
                }
            }
            _ = situation.take(&example.plan.steps()[position]);
        }
        self.edits
    }

    /// Offers the edits to earlier steps that could give a condition this value.
    fn flip(
        &mut self,
        situation: &Situation<'_>,
        condition: &Formula,
        wanted: bool,
        binding: &[ObjectId],
        position: usize,
    ) {
        let mut flips = Flips {
            model: &self.example.model,
            situation,
            visits: 0,
            derived: HashSet::new(),
            found: Vec::new(),
        };
        flips.follow(condition, wanted, binding);
        for (fact, value) in flips.found {
            self.set(&fact, value, position);
        }
    }

    fn set(&mut self, fact: &GroundAtom, value: bool, position: usize) {
        let example = self.example;
        for step in self.steps[..position].iter().rev() {
            let is_object = |at: usize, term| object_of(term, step) == Some(fact.objects[at]);
            let is_fact = |atom: &&Atom| {
                atom.symbol == fact.symbol
                    && atom
                        .terms
                        .iter()
                        .enumerate()
                        .all(|(at, &term)| is_object(at, term))
            };
            let branch = Branch::unconditional(&example.model.actions[step.action.index()]);
            let opposed: Vec<_> = if value {
                branch
                    .deletes
                    .into_iter()
                    .filter(is_fact)
                    .cloned()
                    .map(Clause::Delete)
                    .collect()
            } else {
                branch
                    .adds
                    .into_iter()
                    .filter(is_fact)
                    .cloned()
                    .map(Clause::Add)
                    .collect()
            };
            // An add beats a delete of the same step.
            if value || opposed.is_empty() {
                for atom in self
                    .vocabulary
                    .atoms_where(step.action, fact.symbol, is_object)
                {
                    let clause = if value {
                        Clause::Add(atom)
                    } else {
                        Clause::Delete(atom)
                    };
                    self.offer(ActionEdit::adding(step.action, clause));
                }
            }
            if !opposed.is_empty() {
                for clause in opposed {
                    self.offer(ActionEdit::removing(step.action, clause));
                }
                return;
            }
        }
    }
}
