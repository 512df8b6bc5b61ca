//! The delete relaxation of a task, as flat arrays that all relaxation heuristics share.
//!
//! A *proposition* is a literal that some condition reads, a disjunction, a numeric comparison or
//! the goal. An *action* makes propositions true and never false. Negation and numbers are relaxed
//! optimistically, so whatever is unreachable here is unreachable in the task.

mod build;
mod exploration;
mod lists;

pub(super) use exploration::Exploration;
pub(super) use lists::Lists;

use questlab_pddl::task::Comparison;
use questlab_pddl::{FactId, StateRef};

pub(super) type Proposition = u32;

/// Holds in every state, so that each action has a precondition.
pub(super) const TRUE: Proposition = 0;
/// Holds where the task's goal does.
pub(super) const GOAL: Proposition = 1;
const UNREAD: Proposition = Proposition::MAX;

pub(super) struct Relaxation {
    pub(super) preconditions: Lists,
    pub(super) effects: Lists,
    /// For each proposition, the actions that need it.
    pub(super) consumers: Lists,
    /// Whole numbers: each is at most the operator's cost times `scale`.
    pub(super) costs: Vec<u32>,
    pub(super) scale: f64,
    /// The proposition of each fact, or [`UNREAD`].
    positive: Vec<Proposition>,
    negative: Vec<(FactId, Proposition)>,
    comparisons: Vec<(Comparison, Proposition)>,
}

impl Relaxation {
    pub(super) fn proposition_count(&self) -> usize {
        self.consumers.len()
    }

    /// Visits the literals and comparisons that hold in a state, and [`TRUE`].
    #[inline]
    pub(super) fn for_each_true(&self, state: StateRef<'_>, mut visit: impl FnMut(Proposition)) {
        visit(TRUE);
        state
            .facts()
            .map(|fact| self.positive[fact.index()])
            .filter(|&p| p != UNREAD)
            .for_each(&mut visit);
        self.negative.iter().filter(|(fact, _)| !state.holds(*fact)).for_each(|&(_, p)| visit(p));
        self.comparisons.iter().filter(|(test, _)| test.holds(state)).for_each(|&(_, p)| visit(p));
    }
}
