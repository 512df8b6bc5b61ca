//! The states of a story, and what each step and the events after it need and make true.

use super::super::Situation;
use super::super::obstacle::Obstacle;
use super::super::situation::guards;
use crate::collections::hash::SymbolSet;
use crate::lifted::{
    Action, ActionId, Effect, Formula, GroundAction, GroundAtom, Model, ObjectId, TOTAL_COST,
};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;
use std::rc::Rc;

/// After so many events in a row, they are taken to go round for ever.
pub const MAX_EVENTS: usize = 1_000;

/// A position in [`World::atoms`], and its truth.
pub(super) type Literal = (usize, bool);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct State {
    facts: BTreeSet<usize>,
    /// The bits of each value.
    values: BTreeMap<usize, u64>,
}

/// A step, or one of the events after it.
pub(super) struct Happening {
    pub(super) before: usize,
    pub(super) after: usize,
    pub(super) needs: BTreeSet<Literal>,
    pub(super) made: Vec<Literal>,
    pub(super) cost: f64,
}

pub(super) struct World<'m> {
    pub(super) model: &'m Model,
    /// It is moved from state to state.
    now: Situation<'m>,
    entered: usize,
    pub(super) atoms: SymbolSet<GroundAtom>,
    states: SymbolSet<State>,
    steps: HashMap<usize, Rc<[GroundAction]>>,
    taken: HashMap<(usize, GroundAction), Rc<[Happening]>>,
    /// About the facts that were looked at.
    pub(super) work: usize,
}

impl Situation<'_> {
    /// Adds the literals by which a formula has the truth `wanted`. Every part of a disjunction that holds counts.
    fn support(
        &self,
        wanted: bool,
        formula: &Formula,
        binding: &mut Vec<ObjectId>,
        out: &mut Vec<(GroundAtom, bool)>,
    ) {
        if !self.is(wanted, formula, binding) {
            return;
        }
        match formula {
            Formula::Atom(atom) => out.push((atom.bind(binding), wanted)),
            Formula::Equal(..) | Formula::Compare(..) => {}
            Formula::Not(inner) => self.support(!wanted, inner, binding, out),
            Formula::And(parts) | Formula::Or(parts) => parts
                .iter()
                .for_each(|it| self.support(wanted, it, binding, out)),
            Formula::Imply(sides) => {
                self.support(!wanted, &sides[0], binding, out);
                self.support(wanted, &sides[1], binding, out);
            }
            Formula::Exists(variables, body) | Formula::Forall(variables, body) => {
                let _ = self.each_binding(variables, &[], binding, &mut |binding| {
                    self.support(wanted, body, binding, out);
                    ControlFlow::Continue(())
                });
            }
        }
    }

    /// The same for the conditions of the effects that happen.
    fn effect_support(
        &self,
        effects: &[Effect],
        binding: &mut Vec<ObjectId>,
        out: &mut Vec<(GroundAtom, bool)>,
    ) {
        for effect in effects {
            match effect {
                Effect::When(condition, inner) if self.is(true, condition, binding) => {
                    self.support(true, condition, binding, out);
                    self.effect_support(inner, binding, out);
                }
                Effect::Forall(variables, inner) => {
                    let _ = self.each_binding(variables, &[], binding, &mut |binding| {
                        self.effect_support(inner, binding, out);
                        ControlFlow::Continue(())
                    });
                }
                _ => {}
            }
        }
    }
}

impl<'m> World<'m> {
    /// Its state 0 is that of `:init`, before any event.
    pub(super) fn new(model: &'m Model) -> Self {
        let mut world = Self {
            model,
            now: Situation::initial(model),
            entered: 0,
            atoms: SymbolSet::default(),
            states: SymbolSet::default(),
            steps: HashMap::new(),
            taken: HashMap::new(),
            work: 0,
        };
        world.record();
        world
    }

    fn number(&mut self, atom: &GroundAtom) -> usize {
        self.atoms
            .get_index_of(atom)
            .unwrap_or_else(|| self.atoms.insert_full(atom.clone()).0)
    }

    /// Numbers the state that `now` is in.
    fn record(&mut self) -> usize {
        let Self {
            now, atoms, model, ..
        } = self;
        // In order, so that the numbers are the same in every run.
        let mut new: Vec<_> = now
            .facts()
            .chain(now.values.keys())
            .filter(|&it| !atoms.contains(it))
            .cloned()
            .collect();
        new.sort();
        atoms.extend(new);
        let number = |atom| atoms.get_index_of(atom).expect("it was just added");
        let values = now
            .values()
            .filter(|(fluent, _)| &**model.function_name(fluent.symbol) != TOTAL_COST);
        let state = State {
            facts: now.facts().map(number).collect(),
            values: values
                .map(|(fluent, value)| (number(fluent), value.to_bits()))
                .collect(),
        };
        self.work += 20 + 2 * state.facts.len();
        self.entered = self.states.insert_full(state).0;
        self.entered
    }

    pub(super) fn enter(&mut self, state: usize) -> &Situation<'m> {
        if state != self.entered {
            let [old, new] = [self.entered, state].map(|it| &self.states[it]);
            for &atom in old.facts.symmetric_difference(&new.facts) {
                self.now.set(&self.atoms[atom], new.facts.contains(&atom));
            }
            for &fluent in old.values.keys() {
                self.now.values.remove(&self.atoms[fluent]);
            }
            let values = new
                .values
                .iter()
                .map(|(&fluent, &bits)| (self.atoms[fluent].clone(), f64::from_bits(bits)));
            self.now.values.extend(values);
            if !self.model.axioms.is_empty() {
                let derived = self.model.derived_predicates();
                self.now.derived = self
                    .now
                    .facts()
                    .filter(|it| derived[it.symbol.index()])
                    .cloned()
                    .collect();
            }
            self.work += 5 + new.facts.len() / 4;
            self.entered = state;
        }
        &self.now
    }

    pub(super) fn facts(&self, state: usize) -> &BTreeSet<usize> {
        &self.states[state].facts
    }

    pub(super) fn holds(&self, state: usize, (atom, truth): Literal) -> bool {
        self.facts(state).contains(&atom) == truth
    }

    /// The literals by which the goal of an attitude holds in a state. `None` if it does not.
    pub(super) fn goal_support(&mut self, state: usize, attitude: usize) -> Option<Vec<Literal>> {
        let GroundAtom {
            symbol,
            mut objects,
        } = self.atoms[attitude].clone();
        let goal = self.model.attitude(symbol)?.goal.as_ref()?;
        let now = self.enter(state);
        let mut support = Vec::new();
        now.is(true, goal, &mut objects)
            .then(|| now.support(true, goal, &mut objects, &mut support))?;
        Some(
            support
                .iter()
                .map(|(atom, truth)| (self.number(atom), *truth))
                .collect(),
        )
    }

    fn instances(
        &mut self,
        state: usize,
        is_wanted: impl Fn(&Action) -> bool,
    ) -> Vec<GroundAction> {
        let model = self.model;
        let now = self.enter(state);
        let mut found = Vec::new();
        let mut tried = 0;
        for (index, action) in model
            .actions
            .iter()
            .enumerate()
            .filter(|it| is_wanted(it.1))
        {
            let mut needed = Vec::new();
            action
                .precondition
                .iter()
                .for_each(|it| guards(it, true, &mut needed));
            let _ = now.each_binding(
                &action.parameters,
                &needed,
                &mut Vec::new(),
                &mut |binding| {
                    if action
                        .precondition
                        .iter()
                        .all(|it| now.is(true, it, binding))
                    {
                        found.push(GroundAction {
                            action: ActionId::new(index),
                            arguments: binding.clone(),
                        });
                    }
                    tried += 1;
                    ControlFlow::Continue(())
                },
            );
        }
        self.work += 10 * (model.actions.len() + tried);
        found
    }

    /// The steps whose preconditions hold.
    pub(super) fn steps(&mut self, state: usize) -> Rc<[GroundAction]> {
        if !self.steps.contains_key(&state) {
            let steps = self.instances(state, |action| !action.is_event());
            self.steps.insert(state, steps.into());
        }
        Rc::clone(&self.steps[&state])
    }

    fn happen(&mut self, before: usize, step: &GroundAction) -> Result<Happening, Obstacle> {
        let action = &self.model.actions[step.action.index()];
        let now = self.enter(before);
        let transition = now.outcomes_of(action, step.arguments.clone())?.remove(0);
        let mut needs = Vec::new();
        let binding = &mut step.arguments.clone();
        action
            .precondition
            .iter()
            .for_each(|it| now.support(true, it, binding, &mut needs));
        now.effect_support(&action.effects, binding, &mut needs);
        let cost = transition.cost;
        self.now.enter(transition);
        let after = self.record();
        let [old, new] = [before, after].map(|state| self.facts(state));
        Ok(Happening {
            before,
            after,
            made: old
                .symmetric_difference(new)
                .map(|&atom| (atom, new.contains(&atom)))
                .collect(),
            needs: needs
                .iter()
                .map(|(atom, truth)| (self.number(atom), *truth))
                .collect(),
            cost,
        })
    }

    /// The events from a state on. Each time it is the first that would change something.
    pub(super) fn events(&mut self, mut state: usize) -> Result<Vec<Happening>, Obstacle> {
        let mut events = Vec::new();
        while self.model.actions.iter().any(Action::is_event) {
            let mut due = self.instances(state, Action::is_event).into_iter();
            let Some(event) =
                due.find_map(|it| self.happen(state, &it).ok().filter(|it| it.after != state))
            else {
                break;
            };
            state = event.after;
            events.push(event);
            if events.len() > MAX_EVENTS {
                return Err(Obstacle::because(format!(
                    "the axioms still fire after {MAX_EVENTS} events"
                )));
            }
        }
        Ok(events)
    }

    /// A step, and then the events that it sets off.
    pub(super) fn take(
        &mut self,
        state: usize,
        step: &GroundAction,
    ) -> Result<Rc<[Happening]>, Obstacle> {
        let key = (state, step.clone());
        if !self.taken.contains_key(&key) {
            let own = self.happen(state, step)?;
            let events = self.events(own.after)?;
            self.taken
                .insert(key.clone(), [own].into_iter().chain(events).collect());
        }
        Ok(Rc::clone(&self.taken[&key]))
    }
}
