//! One step of a plan: its precondition, the condition to blame, and its effects.

use super::Obstacle;
use super::situation::{Situation, guards};
use crate::lifted::Lifter;
use crate::model::{Action, Effect, Formula, GroundAtom, ObjectId};
use crate::number::Change;
use crate::sexpr::Span;
use std::collections::HashMap;
use std::ops::ControlFlow;

/// What a step does, all read from the state before it.
#[derive(Default)]
struct Changes {
    deletes: Vec<GroundAtom>,
    adds: Vec<GroundAtom>,
    updates: Vec<(GroundAtom, Change, f64, Span)>,
}

impl Formula {
    /// The place of the first atom or comparison.
    pub(crate) fn span(&self) -> Option<Span> {
        let mut first = None;
        self.walk(true, &mut |formula, _| match formula {
            Formula::Atom(atom) => _ = first.get_or_insert(atom.span),
            Formula::Equal(_, span) | Formula::Compare(_, _, span) => {
                _ = first.get_or_insert(*span)
            }
            _ => {}
        });
        first
    }
}

impl Situation<'_> {
    /// Applies an action and returns its cost. On failure nothing changes.
    pub(super) fn apply(
        &mut self,
        action: &Action,
        mut objects: Vec<ObjectId>,
    ) -> Result<f64, Obstacle> {
        if let Some(obstacle) = self.first_unmet(&action.precondition, &objects, "the precondition")
        {
            return Err(obstacle);
        }
        let mut changes = Changes::default();
        self.collect(&action.effects, &mut objects, &mut changes);
        let values = self.updated_values(&changes)?;
        let cost = self.model.metric.as_ref().map_or(1.0, |metric| {
            let spent = |(fluent, weight): &(GroundAtom, f64)| -> f64 {
                let updates = changes.updates.iter().filter(|update| update.0 == *fluent);
                updates.map(|&(_, change, by, _)| weight * change.apply(0.0, by)).sum()
            };
            metric.per_step + metric.weights.iter().map(spent).sum::<f64>()
        });
        self.values.extend(values);
        changes.deletes.iter().for_each(|fact| self.set(fact, false));
        changes.adds.iter().for_each(|fact| self.set(fact, true));
        self.derive();
        Ok(cost)
    }

    fn collect(&self, effects: &[Effect], binding: &mut Vec<ObjectId>, changes: &mut Changes) {
        for effect in effects {
            match effect {
                Effect::Add(atom) => changes.adds.push(atom.bind(binding)),
                Effect::Delete(atom) => changes.deletes.push(atom.bind(binding)),
                Effect::Update(change, fluent, value) => {
                    let value = self.value(value, binding);
                    changes.updates.push((fluent.bind(binding), *change, value, fluent.span));
                }
                Effect::When(condition, inner) => {
                    if self.is(true, condition, binding) {
                        self.collect(inner, binding, changes);
                    }
                }
                Effect::Forall(variables, inner) => {
                    let mut needed = Vec::new();
                    if let [Effect::When(condition, _)] = &inner[..] {
                        guards(condition, true, &mut needed);
                    }
                    let _ = self.each_binding(variables, &needed, binding, &mut |binding| {
                        self.collect(inner, binding, changes);
                        ControlFlow::Continue(())
                    });
                }
            }
        }
    }

    fn updated_values(&self, changes: &Changes) -> Result<Vec<(GroundAtom, f64)>, Obstacle> {
        let mut updated: HashMap<&GroundAtom, (f64, (Change, f64))> = HashMap::new();
        for &(ref fluent, change, operand, span) in &changes.updates {
            let old = *self.values.get(fluent).unwrap_or(&f64::NAN);
            let (value, first) = updated.entry(fluent).or_insert((old, (change, operand)));
            *value = change.apply(*value, operand);
            let fault = match () {
                () if value.is_nan() => "has no defined value",
                () if !Change::commute(*first, (change, operand)) => "conflicts with another",
                () => continue,
            };
            let cause = format!("the effect on {} {fault}", self.model.fluent_text(fluent));
            return Err(Obstacle { cause, span: Some(span), suggestion: None });
        }
        Ok(updated.into_iter().map(|(fluent, (value, _))| (fluent.clone(), value)).collect())
    }

    /// The smallest part of a conjunction that is to blame for its failure.
    pub(super) fn first_unmet(
        &self,
        conjuncts: &[Formula],
        binding: &[ObjectId],
        role: &str,
    ) -> Option<Obstacle> {
        let mut binding = binding.to_vec();
        let unmet = conjuncts.iter().find(|part| !self.is(true, part, &mut binding))?;
        match unmet {
            Formula::And(parts) => return self.first_unmet(parts, &binding, role),
            Formula::Forall(bound, body) => {
                let fails = |binding: &mut Vec<ObjectId>| !self.is(true, body, binding);
                let witness = self.find(bound, body, false, &mut binding, fails)?;
                return self.first_unmet(std::slice::from_ref(body), &witness, role);
            }
            _ => {}
        }
        let text = Lifter::bound(self.model, &binding).formula(unmet);
        let cause = format!("{role} {text} does not hold{}", self.values_in(unmet, &binding));
        Some(Obstacle { cause, span: unmet.span(), suggestion: None })
    }

    /// The values that a comparison reads, each after a semicolon.
    pub(super) fn values_in(&self, formula: &Formula, binding: &[ObjectId]) -> String {
        let mut cause = String::new();
        if let Formula::Compare(_, sides, _) = formula {
            sides.iter().for_each(|side| {
                side.for_each_fluent(&mut |atom| {
                    let fluent = atom.bind(binding);
                    let value = self.values.get(&fluent).map_or("undefined".into(), f64::to_string);
                    cause += &format!("; {} is {value}", self.model.fluent_text(&fluent));
                });
            });
        }
        cause
    }
}
