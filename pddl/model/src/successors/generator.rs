//! Which actions apply in a state, and where they lead.

use super::facts::{Facts, UNBOUND};
use super::join::{Conjunction, Visit};
use super::state::LiftedState;
use crate::input::diagnostic::{Diagnostic, Error};
use crate::lifted::{
    Action, ActionId, Atom, Axiom, Change, Costs, Effect, Formula, GroundAction, GroundAtom, Model,
    ObjectId, SymbolId, TOTAL_COST, Uses,
};
use std::collections::HashSet;
use std::ops::ControlFlow;

/// A step from a state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Successor {
    /// The step.
    pub action: GroundAction,
    /// Where it leads.
    pub state: LiftedState,
    /// What it adds to the metric, or 1 where there is none.
    pub cost: f64,
}

/// The lifted successor generator of a model. It numbers facts as it meets them, so a state belongs
/// to the generator that made it.
pub struct Successors<'m> {
    model: &'m Model,
    facts: Facts<'m>,
    start: LiftedState,
    preconditions: Vec<Conjunction>,
    /// The rules of each stratum, from the lowest.
    strata: Vec<Vec<(&'m Axiom, Conjunction)>>,
    costs: Costs,
    /// The functions that only count costs. States leave them out, or no state would come twice.
    counters: HashSet<SymbolId>,
}

/// What a step does, all read from the state before it.
#[derive(Default)]
struct Changes {
    deletes: Vec<GroundAtom>,
    adds: Vec<GroundAtom>,
    updates: Vec<(GroundAtom, Change, f64)>,
}

fn counters(model: &Model, costs: &Costs, conditions: &[&Formula]) -> HashSet<SymbolId> {
    let weighted = costs.weights.keys().map(|fluent| fluent.symbol);
    let mut counters: HashSet<_> = weighted.chain(model.function_named(TOTAL_COST)).collect();
    let mut is_read = |atom: &Atom| _ = counters.remove(&atom.symbol);
    let mut visit = |formula: &Formula, _| {
        if let Formula::Compare(_, sides, _) = formula {
            sides[0].for_each_fluent(&mut is_read);
            sides[1].for_each_fluent(&mut is_read);
        }
    };
    model.for_each_formula(&mut visit);
    for condition in conditions {
        condition.walk(true, &mut visit);
    }
    model.for_each_effect(|effect| {
        if let Effect::Update(change, fluent, operand) = effect {
            operand.for_each_fluent(&mut is_read);
            if change.sign().is_none() {
                is_read(fluent);
            }
        }
    });
    counters
}

fn strata(model: &Model) -> Result<Vec<Vec<(&Axiom, Conjunction)>>, Diagnostic> {
    let stratum_of = model.strata()?;
    let mut strata = Vec::new();
    for axiom in &model.axioms {
        let stratum = stratum_of[axiom.predicate.index()];
        strata.resize_with(strata.len().max(stratum + 1), Vec::new);
        let conjuncts = axiom.body.clone().into_conjuncts();
        strata[stratum].push((axiom, Conjunction::new(axiom.parameters.len(), &conjuncts)));
    }
    Ok(strata)
}

impl<'m> Successors<'m> {
    /// It refuses a model with `:constraints`, since those depend on more than the state. It
    /// ignores preferences, which forbid nothing.
    pub fn new(model: &'m Model) -> Result<Self, Error> {
        Self::with_conditions(model, &[])
    }

    /// The same, where states also keep all that these further conditions read.
    pub fn with_conditions(model: &'m Model, conditions: &[&Formula]) -> Result<Self, Error> {
        model.check_structure()?;
        model.refuse_chance("lifted search")?;
        model.refuse_story("lifted search")?;
        if let Some(constraint) = model.constraints.first() {
            let refusal = Diagnostic::unsupported("lifted search does not take `:constraints`");
            return Err(refusal.at(model.locate(constraint.span)).into());
        }
        let costs = model.step_costs();
        let actions = model.actions.iter();
        let mut this = Self {
            model,
            facts: Facts::new(model),
            start: LiftedState::default(),
            preconditions: actions
                .map(|action| Conjunction::new(action.parameters.len(), &action.precondition))
                .collect(),
            strata: strata(model)?,
            counters: counters(model, &costs, conditions),
            costs,
        };
        let mut start = LiftedState::default();
        for fact in model.initial_facts() {
            this.facts.add(fact, &mut start);
        }
        this.derive(&mut start);
        this.start = start;
        Ok(this)
    }

    /// The same, where of steps that differ only in arguments that no effect reads, some may be left out.
    #[must_use]
    pub fn without_alike_steps(mut self) -> Self {
        let distinct = |(precondition, action): (Conjunction, &Action)| {
            let mut uses = Uses::default();
            uses.effects(&action.effects);
            precondition.distinct_on(uses.variables.into_iter())
        };
        self.preconditions = self
            .preconditions
            .into_iter()
            .zip(&self.model.actions)
            .map(distinct)
            .collect();
        self
    }

    /// The initial state.
    pub fn initial_state(&self) -> LiftedState {
        self.start.clone()
    }

    /// What holds in its states.
    #[inline]
    pub fn facts(&self) -> &Facts<'m> {
        &self.facts
    }

    /// A fluent's value. `None` if it has none, or if it only counts costs.
    pub fn value(&self, fluent: &GroundAtom, state: &LiftedState) -> Option<f64> {
        let value = self.facts.value(fluent, state);
        (!value.is_nan() && !self.counters.contains(&fluent.symbol)).then_some(value)
    }

    /// How many conjuncts of the goal do not hold. It is 0 in a goal state.
    pub fn open_goals(&self, state: &LiftedState) -> usize {
        let is_open = |goal: &&Formula| !self.facts.satisfies(goal, &mut Vec::new(), state);
        self.model.goal.iter().filter(is_open).count()
    }

    /// Every step that can be taken: by action as declared, and then by arguments.
    pub fn of(&mut self, state: &LiftedState) -> Vec<Successor> {
        let mut successors = Vec::new();
        for (index, schema) in self.model.actions.iter().enumerate() {
            let mut answers =
                self.preconditions[index].answers(&self.facts, &schema.parameters, state);
            answers.sort_unstable();
            for arguments in answers {
                let action = ActionId::new(index);
                if let Some((state, cost)) = self.apply(action, &arguments, state) {
                    let action = GroundAction { action, arguments };
                    successors.push(Successor {
                        action,
                        state,
                        cost,
                    });
                }
            }
        }
        successors
    }

    /// Visits the ways to complete an action's arguments so that its precondition holds. Those that
    /// are open are [`UNBOUND`].
    pub fn instances(
        &self,
        action: ActionId,
        arguments: Vec<ObjectId>,
        state: &LiftedState,
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        let parameters = &self.model.actions[action.index()].parameters;
        let mut given = arguments
            .iter()
            .zip(parameters)
            .filter(|(object, _)| **object != UNBOUND);
        if !given.all(|(&object, parameter)| self.facts.has_type(object, parameter.ty)) {
            return ControlFlow::Continue(());
        }
        self.preconditions[action.index()].solve(&self.facts, parameters, arguments, state, visit)
    }

    /// The state after a step that has all its arguments, and the cost. `None` if it cannot be taken.
    pub fn take(&mut self, step: &GroundAction, state: &LiftedState) -> Option<(LiftedState, f64)> {
        let stop_at_answer = &mut |answer: Option<&[ObjectId]>| {
            answer.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
        };
        self.instances(step.action, step.arguments.clone(), state, stop_at_answer)
            .break_value()?;
        self.apply(step.action, &step.arguments, state)
    }

    /// The state after an action whose precondition holds, and the cost. `None` if an effect has no
    /// defined value or conflicts with another, which forbids the step.
    pub fn apply(
        &mut self,
        action: ActionId,
        arguments: &[ObjectId],
        state: &LiftedState,
    ) -> Option<(LiftedState, f64)> {
        let mut changes = Changes::default();
        let effects = &self.model.actions[action.index()].effects;
        self.collect(effects, &mut arguments.to_vec(), state, &mut changes);
        let mut next = state.clone();
        let cost = self.update(&changes.updates, &mut next)?;
        if self.gives_two_values(&changes.adds) {
            return None;
        }
        for fact in &changes.deletes {
            self.facts.delete(fact, &mut next);
        }
        for fact in &changes.adds {
            self.facts.add(fact, &mut next);
        }
        self.derive(&mut next);
        Some((next, cost))
    }

    fn collect(
        &self,
        effects: &[Effect],
        binding: &mut Vec<ObjectId>,
        state: &LiftedState,
        changes: &mut Changes,
    ) {
        for effect in effects {
            match effect {
                Effect::Add(atom) => changes.adds.push(atom.bind(binding)),
                Effect::Delete(atom) => changes.deletes.push(atom.bind(binding)),
                Effect::Update(change, fluent, operand) => {
                    let operand = self.facts.evaluate(operand, binding, state);
                    changes
                        .updates
                        .push((fluent.bind(binding), *change, operand));
                }
                Effect::When(condition, inner) => {
                    if self.facts.satisfies(condition, binding, state) {
                        self.collect(inner, binding, state, changes);
                    }
                }
                Effect::Forall(bound, inner) => {
                    self.facts.exists(bound, binding, &mut |binding| {
                        self.collect(inner, binding, state, changes);
                        false
                    });
                }
                Effect::Chance(_) => unreachable!("a model with chance is refused"),
            }
        }
    }

    /// Changes the values of `state`, and returns the step's cost.
    fn update(
        &self,
        updates: &[(GroundAtom, Change, f64)],
        state: &mut LiftedState,
    ) -> Option<f64> {
        let mut spent = 0.0;
        for &(ref fluent, change, operand) in updates {
            let &(_, first, first_operand) = updates.iter().find(|other| other.0 == *fluent)?;
            let value = change.apply(self.facts.value(fluent, state), operand);
            if value.is_nan() || !Change::commute((first, first_operand), (change, operand)) {
                return None;
            }
            if let Some(weight) = self.costs.weights.get(fluent) {
                spent += weight * change.apply(0.0, operand);
            }
            if value == self.model.start_value(fluent) {
                state.values.remove(fluent);
            } else if !self.counters.contains(&fluent.symbol) {
                state.values.insert(fluent.clone(), value.to_bits());
            }
        }
        Some(self.costs.per_step + spent)
    }

    /// Whether an object fluent would get two values at once.
    fn gives_two_values(&self, adds: &[GroundAtom]) -> bool {
        let is_value = |fact: &&GroundAtom| self.model.predicates[fact.symbol.index()].is_function;
        adds.iter().filter(is_value).any(|one| {
            let last = one.objects.len() - 1;
            let mut alike = adds.iter().filter(|other| other.symbol == one.symbol);
            alike.any(|other| other.objects[..last] == one.objects[..last] && other != one)
        })
    }

    /// Recomputes the derived facts: a least fixpoint for each stratum in turn.
    fn derive(&mut self, state: &mut LiftedState) {
        for axiom in &self.model.axioms {
            self.facts.delete_all(axiom.predicate, state);
        }
        for stratum in &self.strata {
            let mut has_grown = true;
            while std::mem::take(&mut has_grown) {
                for (axiom, body) in stratum {
                    for objects in body.answers(&self.facts, &axiom.parameters, state) {
                        let fact = GroundAtom {
                            symbol: axiom.predicate,
                            objects,
                        };
                        has_grown |= !self.facts.holds(&fact, state);
                        self.facts.add(&fact, state);
                    }
                }
            }
        }
    }
}
