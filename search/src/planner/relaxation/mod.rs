//! The delete relaxation of a task, as flat arrays that all relaxation heuristics share.
//!
//! A *proposition* is a literal that some condition reads, a disjunction, a numeric subgoal or
//! the goal. An *action* makes propositions true and never false. Negation and numbers are relaxed
//! optimistically, so whatever is unreachable here is unreachable in the task.

mod build;
mod exploration;
mod nogood;
mod plan;
mod proposition;
pub(crate) mod soft_goals;
pub(crate) mod strips;
mod subgoals;

pub(crate) use build::cost_scale;
pub(crate) use exploration::{Exploration, UNREACHED};
pub(crate) use plan::RelaxedPlan;
pub(crate) use proposition::{GOAL, Proposition, TRUE};
pub(crate) use subgoals::{Gain, Subgoal};

use super::collections::lists::Lists;
use questlab_task::{Comparison, Condition, FactId, Literal, OpId, StateRef, Task};

const UNREAD: Proposition = Proposition::MAX;

pub(crate) struct Relaxation {
    pub(crate) preconditions: Lists,
    pub(crate) effects: Lists,
    /// For each proposition, the actions that need it.
    pub(crate) consumers: Lists,
    /// Whole numbers: each is at most the operator's cost times `scale`.
    pub(crate) costs: Vec<u32>,
    pub(crate) scale: f64,
    pub(crate) unit_costs: bool,
    /// The operator that each action is a part of, if any.
    pub(crate) operators: Vec<Option<OpId>>,
    pub(crate) precondition_counts: Vec<u32>,
    /// The proposition of each literal, or [`UNREAD`].
    of_literal: Vec<Proposition>,
    /// The goal's disjunctions.
    disjunctions: Vec<(Vec<Condition>, Proposition)>,
    negative: Vec<(FactId, Proposition)>,
    /// Those that are not linear.
    comparisons: Vec<(Comparison, Proposition)>,
    pub(crate) subgoals: Vec<(Subgoal, Proposition)>,
    /// One for each item of `effects`. Empty if there are no subgoals.
    gains: Vec<Gain>,
}

impl Relaxation {
    pub(crate) fn proposition_count(&self) -> usize {
        self.consumers.len()
    }

    /// About how many basic steps it takes to explore.
    pub(crate) fn size(&self) -> u64 {
        (self.preconditions.total() + self.effects.total() + 4 * self.proposition_count()) as u64
    }

    /// Each effect of an action with its gain, in a task that has subgoals.
    #[inline]
    pub(crate) fn gains(&self, action: u32) -> impl Iterator<Item = (Proposition, Gain)> {
        self.effects
            .get(action)
            .iter()
            .copied()
            .zip(self.gains[self.effects.span(action)].iter().copied())
    }

    /// `None` if no condition reads the literal.
    pub(crate) fn proposition(&self, literal: Literal) -> Option<Proposition> {
        Some(self.of_literal[literal.index()]).filter(|&proposition| proposition != UNREAD)
    }

    pub(crate) fn scaled_cost(&self, task: &Task, op: OpId) -> u32 {
        if self.unit_costs {
            1
        } else {
            questlab_pddl::tidy(task.operator(op).least_cost() * self.scale) as u32
        }
    }

    /// For each proposition that is a fact, the number of its predicate.
    pub(crate) fn families(&self, task: &Task) -> Vec<Option<usize>> {
        let mut families = vec![None; self.proposition_count()];
        for fact in (0..task.fact_count()).map(FactId::new) {
            if let Some(proposition) = self.proposition(Literal::new(fact, true)) {
                families[proposition as usize] = Some(task.predicate_index(fact));
            }
        }
        families
    }

    /// Like [`Self::for_each_true`], and the goal's disjunctions too.
    pub(crate) fn for_each_holding(&self, state: StateRef<'_>, mut visit: impl FnMut(Proposition)) {
        self.for_each_true(state, &mut [], &mut visit);
        let holding = self
            .disjunctions
            .iter()
            .filter(|(options, _)| options.iter().any(|o| o.holds(state)));
        for &(_, proposition) in holding {
            visit(proposition);
        }
    }

    /// Visits the literals and comparisons that hold in a state, and [`TRUE`]. Unless `shortfalls`
    /// is empty, it gets that of each subgoal, by its proposition.
    #[inline]
    pub(crate) fn for_each_true(
        &self,
        state: StateRef<'_>,
        shortfalls: &mut [f64],
        mut visit: impl FnMut(Proposition),
    ) {
        visit(TRUE);
        state
            .facts()
            .map(|fact| self.of_literal[Literal::new(fact, true).index()])
            .filter(|&p| p != UNREAD)
            .for_each(&mut visit);
        for &(_, p) in self.negative.iter().filter(|(fact, _)| !state.holds(*fact)) {
            visit(p);
        }
        for &(_, p) in self
            .comparisons
            .iter()
            .filter(|(test, _)| test.holds(state))
        {
            visit(p);
        }
        for &(ref subgoal, proposition) in &self.subgoals {
            let shortfall = subgoal.shortfall(state);
            if shortfall <= 0.0 {
                visit(proposition);
            }
            if let Some(slot) = shortfalls.get_mut(proposition as usize) {
                *slot = shortfall;
            }
        }
    }
}
