//! The search space of lifted states.
//!
//! A state can have millions of successors, so a node is a state with a *round*. The first round lists
//! the preferred steps and a few of each action. Where that is not all, one more edge leads to the next
//! round, which lists several times as many. So nothing is lost, and little is listed in vain.

use super::estimate::Estimator;
use crate::planner::best_first::features::Features;
use crate::planner::best_first::{Arrival, Space};
use crate::planner::heuristics::Growth;
use crate::planner::outcome::{Limits, Plan};
use crate::planner::strategy::shorten::eliminate;
use indexmap::IndexSet;
use questlab_pddl::Error;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::lifted::{ActionId, GroundAction, Model, sum};
use questlab_pddl::successors::{LiftedState, Successors, UNBOUND};
use questlab_task::OpId;
use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;

/// The edge to the next round. Each other one is a step, by its position plus one.
const MORE: OpId = OpId::new(0);
/// In the first round, a join ends after so many answers or so many of its own steps.
const FIRST_ANSWERS: u64 = 256;
const FIRST_JOIN_STEPS: u64 = 50_000;
const GROWTH_PER_ROUND: u64 = 8;
const EFFORT_PER_JOIN_STEP: u64 = 40;
const EFFORT_PER_FACT: u64 = 4;
const SHORTENING_STEPS: usize = 50_000;

/// What a search has met.
pub(super) struct Store<'m> {
    successors: Successors<'m>,
    states: IndexSet<LiftedState, BuildWordHasher>,
    steps: IndexSet<GroundAction, BuildWordHasher>,
    bytes: usize,
}

impl<'m> Store<'m> {
    pub(super) fn new(successors: Successors<'m>) -> Self {
        Self {
            states: [successors.initial_state()].into_iter().collect(),
            successors,
            steps: IndexSet::default(),
            bytes: 0,
        }
    }

    pub(super) fn step(&self, op: OpId) -> &GroundAction {
        &self.steps[op.index() - 1]
    }

    /// The plan without the steps that it does not need.
    pub(super) fn shortened(&mut self, plan: Plan) -> Plan {
        let successors = RefCell::new(&mut self.successors);
        let take = |state: &mut LiftedState, op: OpId| {
            let (next, cost) = successors
                .borrow_mut()
                .take(&self.steps[op.index() - 1], state)?;
            *state = next;
            Some(cost)
        };
        eliminate(
            plan,
            self.states[0].clone(),
            SHORTENING_STEPS,
            take,
            |state| successors.borrow().open_goals(state) == 0,
        )
    }

    /// The state after a step, and its cost. A step with an undefined effect leads nowhere.
    fn follow(&mut self, state: usize, op: OpId) -> (usize, f64) {
        let GroundAction { action, arguments } = &self.steps[op.index() - 1];
        let Some((next, cost)) = self
            .successors
            .apply(*action, arguments, &self.states[state])
        else {
            return (state, 0.0);
        };
        let bytes = next.bytes();
        let (next, is_new) = self.states.insert_full(next);
        self.bytes += if is_new { bytes } else { 0 };
        (next, cost)
    }
}

pub(super) struct LiftedSpace<'s, 'm> {
    model: &'m Model,
    store: &'s RefCell<Store<'m>>,
    estimator: Option<Estimator<'s>>,
    /// If not, the count of open goals is a second heuristic.
    is_admissible: bool,
    limits: Limits,
    state: usize,
    round: u32,
    preferred: Vec<OpId>,
    /// The work that the loop has not been told of.
    effort: Cell<u64>,
}

fn split_key(key: &[u64]) -> (usize, u32) {
    (key[0] as u32 as usize, (key[0] >> 32) as u32)
}

impl<'s, 'm> LiftedSpace<'s, 'm> {
    pub(super) fn new(
        model: &'m Model,
        store: &'s RefCell<Store<'m>>,
        estimator: Option<Estimator<'s>>,
        is_admissible: bool,
        limits: &Limits,
    ) -> Self {
        Self {
            model,
            store,
            estimator,
            is_admissible,
            limits: limits.clone(),
            state: 0,
            round: 0,
            preferred: Vec::new(),
            effort: Cell::new(0),
        }
    }

    /// Adds some ways to complete a step in the entered state, and says whether there may be more.
    fn complete(
        &self,
        step: GroundAction,
        most_answers: u64,
        most_steps: u64,
        out: &mut Vec<OpId>,
    ) -> bool {
        let Store {
            successors,
            states,
            steps,
            bytes,
        } = &mut *self.store.borrow_mut();
        let GroundAction { action, arguments } = step;
        let mut answers = 0;
        let mut join_steps = 0;
        let flow = successors.instances(action, arguments, &states[self.state], &mut |answer| {
            join_steps += 1;
            if let Some(arguments) = answer {
                let (position, is_new) = steps.insert_full(GroundAction {
                    action,
                    arguments: arguments.to_vec(),
                });
                *bytes += if is_new {
                    80 + size_of_val(arguments)
                } else {
                    0
                };
                out.push(OpId::new(position + 1));
                answers += 1;
            }
            let must_stop =
                join_steps % FIRST_JOIN_STEPS == 0 && self.limits.check(*bytes).is_err();
            if answers >= most_answers || join_steps >= most_steps || must_stop {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        self.effort
            .update(|effort| effort + EFFORT_PER_JOIN_STEP * (join_steps + answers));
        flow.is_break()
    }
}

impl Space for LiftedSpace<'_, '_> {
    fn start(&self) -> Option<Vec<u64>> {
        Some(vec![0])
    }

    fn heuristic_count(&self) -> usize {
        if self.is_admissible { 1 } else { 2 }
    }

    fn is_admissible(&self) -> bool {
        self.is_admissible
    }

    fn effort(&self) -> u64 {
        self.effort.take()
            + self
                .estimator
                .as_ref()
                .map_or(0, |it| it.heuristic.effort())
    }

    fn enter(&mut self, key: &[u64]) {
        (self.state, self.round) = split_key(key);
    }

    fn is_goal(&self) -> bool {
        let store = self.store.borrow();
        store.successors.open_goals(&store.states[self.state]) == 0
    }

    fn operators(&mut self, out: &mut Vec<OpId>) {
        let mut preferred = Vec::new();
        if let Some(estimator) = self
            .estimator
            .as_ref()
            .filter(|_| !self.is_admissible && self.round == 0)
        {
            for step in estimator.relaxed_plan(self.model) {
                self.complete(step, 1, FIRST_JOIN_STEPS, &mut preferred);
            }
        }
        preferred.sort_unstable();
        preferred.dedup();
        out.clone_from(&preferred);
        self.preferred = preferred;
        let factor = GROWTH_PER_ROUND.saturating_pow(self.round);
        for (action, schema) in (0..).map(ActionId::new).zip(&self.model.actions) {
            let step = GroundAction {
                action,
                arguments: vec![UNBOUND; schema.parameters.len()],
            };
            if self.complete(
                step,
                FIRST_ANSWERS.saturating_mul(factor),
                FIRST_JOIN_STEPS.saturating_mul(factor),
                out,
            ) {
                out.push(MORE);
            }
        }
        out.sort_unstable();
        out.dedup();
    }

    fn grow(&mut self, _: Arrival, _: &Limits) -> Growth {
        let store = self.store.borrow();
        Growth {
            bytes: store.bytes + store.successors.facts().bytes(),
            ..Growth::default()
        }
    }

    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error> {
        if op == MORE {
            key[0] = self.state as u64 | u64::from(self.round + 1) << 32;
            return Ok(0.0);
        }
        let (next, cost) = self.store.borrow_mut().follow(self.state, op);
        self.effort
            .update(|effort| effort + 4 * EFFORT_PER_JOIN_STEP);
        key[0] = next as u64;
        Ok(cost.max(0.0))
    }

    fn evaluate(&mut self, key: Option<&[u64]>, _: Arrival, out: &mut [f64]) -> bool {
        let (state, round) = key.map_or((self.state, self.round), split_key);
        let Store {
            successors, states, ..
        } = &*self.store.borrow();
        let state = &states[state];
        let facts = state.bits().count() + 10 * self.model.goal.len();
        self.effort
            .update(|effort| effort + EFFORT_PER_FACT * facts as u64);
        let Some(estimate) = self
            .estimator
            .as_mut()
            .map_or(Some(0.0), |it| it.estimate(successors, state))
        else {
            return false;
        };
        if self.is_admissible {
            out[0] = estimate;
        } else {
            // A later round waits, as if it were a step further from the goal.
            out[0] = estimate + f64::from(round);
            out[1] = successors.open_goals(state) as f64 + f64::from(round);
        }
        true
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        out.extend(&self.preferred);
    }

    fn features(&mut self) -> Option<&Features> {
        self.estimator.as_ref().map(|it| &it.features)
    }

    fn plan(&self, mut steps: Vec<OpId>) -> Plan {
        steps.retain(|&op| op != MORE);
        let mut state = 0;
        let mut cost = 0.0;
        for &op in &steps {
            let (next, own) = self.store.borrow_mut().follow(state, op);
            state = next;
            cost = sum(cost, own);
        }
        Plan { steps, cost }
    }
}
