//! One step of a plan: its precondition, the condition to blame, and its effects.

use super::dice::Dice;
use super::obstacle::Obstacle;
use super::situation::{Situation, guards};
use crate::input::sexpr::Span;
use crate::lifted::number::Change;
use crate::lifted::{Action, Effect, Formula, GroundAtom, ObjectId};
use crate::plan::Step;
use crate::print::Printer;
use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

/// What a step does, all read from the state before it.
#[derive(Default)]
struct Changes {
    deletes: Vec<GroundAtom>,
    adds: Vec<GroundAtom>,
    updates: Vec<(GroundAtom, Change, f64, Span)>,
}

/// A step that can be taken.
pub(super) struct Transition<'m> {
    changes: Changes,
    values: Vec<(GroundAtom, f64)>,
    pub(super) cost: f64,
    /// The name of a preference for each time that the step violates it.
    pub(super) violations: Vec<&'m str>,
}

impl Transition<'_> {
    /// The facts and the fluents that it may change.
    pub(super) fn touched(
        &self,
    ) -> (
        impl Iterator<Item = &GroundAtom>,
        impl Iterator<Item = &GroundAtom>,
    ) {
        let facts = self.changes.deletes.iter().chain(&self.changes.adds);
        (facts, self.values.iter().map(|(fluent, _)| fluent))
    }

    /// The facts that it makes false, those that it then makes true, and its new values.
    pub(super) fn parts(&self) -> (&[GroundAtom], &[GroundAtom], &[(GroundAtom, f64)]) {
        (&self.changes.deletes, &self.changes.adds, &self.values)
    }

    pub(super) fn assigned_twice(&self) -> Option<&GroundAtom> {
        let mut seen = HashSet::new();
        let replacing = self
            .changes
            .updates
            .iter()
            .filter(|update| update.1.sign().is_none());
        replacing
            .map(|update| &update.0)
            .find(|&fluent| !seen.insert(fluent))
    }
}

impl<'m> Situation<'m> {
    /// The outcome for each way to bind the parameters that are not given.
    pub(super) fn outcomes_of(
        &self,
        action: &'m Action,
        mut given: Vec<ObjectId>,
    ) -> Result<Vec<Transition<'m>>, Obstacle> {
        let hidden = &action.parameters[given.len()..];
        if hidden.is_empty() {
            return Ok(vec![self.outcome(action, given)?]);
        }
        let mut needed = Vec::new();
        for formula in &action.precondition {
            guards(formula, true, &mut needed);
        }
        let mut outcomes = Vec::new();
        let _ = self.each_binding(hidden, &needed, &mut given, &mut |binding| {
            outcomes.extend(self.outcome(action, binding.clone()).ok());
            ControlFlow::Continue(())
        });
        if outcomes.is_empty() {
            return Err(Obstacle::no_value(hidden, hidden[0].span));
        }
        Ok(outcomes)
    }

    fn outcome(
        &self,
        action: &'m Action,
        objects: Vec<ObjectId>,
    ) -> Result<Transition<'m>, Obstacle> {
        let mut dice = Dice::default();
        let transition = self.outcome_under(action, objects, &mut dice)?;
        if dice.advance() {
            return Err(Obstacle::because(
                "it has several outcomes, and a plan cannot choose among them".into(),
            ));
        }
        Ok(transition)
    }

    pub(super) fn outcome_under(
        &self,
        action: &'m Action,
        mut objects: Vec<ObjectId>,
        dice: &mut Dice,
    ) -> Result<Transition<'m>, Obstacle> {
        if let Some(obstacle) = self.first_unmet(&action.precondition, &objects, "the precondition")
        {
            return Err(obstacle);
        }
        let mut changes = Changes::default();
        self.collect(&action.effects, &mut objects, dice, &mut changes);
        let values = self.updated_values(&changes)?;
        self.check_single_values(&changes.adds)?;
        let spent = |(fluent, change, by, _): &(GroundAtom, Change, f64, Span)| {
            self.costs
                .weights
                .get(fluent)
                .map_or(0.0, |weight| weight * change.apply(0.0, *by))
        };
        let cost = self.costs.per_step + changes.updates.iter().map(spent).sum::<f64>();
        let mut violations = Vec::new();
        for preference in &action.preferences {
            let _ = self.each_binding(&preference.variables, &[], &mut objects, &mut |binding| {
                violations.extend(
                    (!self.is(true, &preference.formula, binding)).then_some(&*preference.name),
                );
                ControlFlow::Continue(())
            });
        }
        Ok(Transition {
            changes,
            values,
            cost,
            violations,
        })
    }

    /// An object fluent cannot be given two values at once.
    fn check_single_values(&self, adds: &[GroundAtom]) -> Result<(), Obstacle> {
        let mut values = HashMap::new();
        for fact in adds
            .iter()
            .filter(|fact| self.model.predicates[fact.symbol.index()].is_function)
        {
            let (value, arguments) = fact
                .objects
                .split_last()
                .expect("an object fluent has a value");
            if *values.entry((fact.symbol, arguments)).or_insert(value) != value {
                let fluent = self
                    .model
                    .call_text(self.model.predicate_name(fact.symbol), arguments);
                let cause = format!("the effect on {fluent} conflicts with another");
                return Err(Obstacle::because(cause));
            }
        }
        Ok(())
    }

    pub(super) fn enter(
        &mut self,
        Transition {
            changes, values, ..
        }: Transition<'m>,
    ) {
        self.values.extend(values);
        for fact in &changes.deletes {
            self.set(fact, false);
        }
        for fact in &changes.adds {
            self.set(fact, true);
        }
        self.derive();
    }

    fn collect(
        &self,
        effects: &[Effect],
        binding: &mut Vec<ObjectId>,
        dice: &mut Dice,
        changes: &mut Changes,
    ) {
        for effect in effects {
            match effect {
                Effect::Add(atom) => changes.adds.push(atom.bind(binding)),
                Effect::Delete(atom) => changes.deletes.push(atom.bind(binding)),
                Effect::Update(change, fluent, value) => {
                    let value = self.value(value, binding);
                    changes
                        .updates
                        .push((fluent.bind(binding), *change, value, fluent.span));
                }
                Effect::When(condition, inner) => {
                    if self.is(true, condition, binding) {
                        self.collect(inner, binding, dice, changes);
                    }
                }
                Effect::Chance(branches) => {
                    let branch = &branches[dice.roll(branches.len())];
                    self.collect(&branch.effects, binding, dice, changes);
                }
                Effect::Forall(variables, inner) => {
                    let mut needed = Vec::new();
                    if let [Effect::When(condition, _)] = &inner[..] {
                        guards(condition, true, &mut needed);
                    }
                    let _ = self.each_binding(variables, &needed, binding, &mut |binding| {
                        self.collect(inner, binding, dice, changes);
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
            return Err(Obstacle {
                cause,
                span: Some(span),
                suggestion: None,
            });
        }
        Ok(updated
            .into_iter()
            .map(|(fluent, (value, _))| (fluent.clone(), value))
            .collect())
    }

    /// The smallest part of a conjunction that is to blame for its failure.
    pub(super) fn first_unmet(
        &self,
        conjuncts: &[Formula],
        binding: &[ObjectId],
        role: &str,
    ) -> Option<Obstacle> {
        let mut binding = binding.to_vec();
        let unmet = conjuncts
            .iter()
            .find(|part| !self.is(true, part, &mut binding))?;
        match unmet {
            Formula::And(parts) => return self.first_unmet(parts, &binding, role),
            Formula::Forall(bound, body) => {
                let fails = |binding: &mut Vec<ObjectId>| !self.is(true, body, binding);
                let witness = self.find(bound, body, false, &mut binding, fails)?;
                return self.first_unmet(std::slice::from_ref(body), &witness, role);
            }
            _ => {}
        }
        let text = Printer::bound(self.model, &binding).formula(unmet);
        let cause = format!(
            "{role} {text} does not hold{}",
            self.values_in(unmet, &binding)
        );
        Some(Obstacle {
            cause,
            span: unmet.span(),
            suggestion: None,
        })
    }

    /// The values that a comparison reads, each after a semicolon.
    pub fn values_in(&self, formula: &Formula, binding: &[ObjectId]) -> String {
        let mut cause = String::new();
        if let Formula::Compare(_, sides, _) = formula {
            for side in sides.iter() {
                side.for_each_fluent(&mut |atom| {
                    let fluent = atom.bind(binding);
                    let value = self
                        .values
                        .get(&fluent)
                        .map_or("undefined".into(), f64::to_string);
                    cause += &format!("; {} is {value}", self.model.fluent_text(&fluent));
                });
            }
        }
        cause
    }
}

impl<'m> Situation<'m> {
    /// What a step may do: one or more outcomes. Where actions share a name, the first that
    /// applies counts.
    pub(super) fn outcomes(&self, step: &Step) -> Result<Vec<Transition<'m>>, Obstacle> {
        let model = self.model;
        let mut first_obstacle = None;
        for action in model
            .actions
            .iter()
            .filter(|action| *action.name == *step.action)
        {
            match model
                .arguments_for(action, step)
                .and_then(|objects| self.outcomes_of(action, objects))
            {
                Ok(outcomes) => return Ok(outcomes),
                Err(obstacle) => _ = first_obstacle.get_or_insert(obstacle),
            }
        }
        Err(first_obstacle
            .unwrap_or_else(|| Obstacle::unknown("action", &step.action, model.action_names())))
    }

    /// Takes a step to its first outcome. On failure nothing changes.
    pub fn take(&mut self, step: &Step) -> Result<(), Obstacle> {
        let outcome = self.outcomes(step)?.remove(0);
        self.enter(outcome);
        Ok(())
    }
}
