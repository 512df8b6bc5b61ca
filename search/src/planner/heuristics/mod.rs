//! Estimates of the cost from a state to the goal.

pub(crate) mod blind;
mod combined;
pub(crate) mod distance;
pub(crate) mod ff;
pub(crate) mod h2;
mod landmark_graph;
pub(crate) mod landmarks;
pub(crate) mod lmcut;
pub(crate) mod relaxed_cost;
mod supplies;

pub use combined::Combined;

use super::outcome::Limits;
use crate::StateId;
use questlab_task::{OpId, StateRef};

/// A state that the search wants an estimate for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Node<'s> {
    /// The state.
    pub state: StateRef<'s>,
    /// Its id in this search, for heuristics that keep data about states.
    pub id: StateId,
    /// The state it was reached from, which has been estimated or passed.
    pub parent: Option<StateId>,
    /// The operator that led here from the parent.
    pub op: Option<OpId>,
    /// The cost of that path from the start.
    pub g: f64,
}

impl<'s> Node<'s> {
    /// A state as the start of a search, to try a heuristic on.
    pub fn start(state: StateRef<'s>) -> Self {
        Self {
            state,
            id: StateId::new(0),
            parent: None,
            op: None,
            g: 0.0,
        }
    }
}

/// What [`Heuristic::grow`] did.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Growth {
    /// Whether the node's estimate may have risen since it was made. A* then asks again.
    pub is_stale: bool,
    /// The basic steps that it took.
    pub effort: u64,
    /// The memory that the heuristic now holds.
    pub bytes: usize,
}

impl std::iter::Sum for Growth {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, one| Self {
            is_stale: all.is_stale || one.is_stale,
            effort: all.effort + one.effort,
            bytes: all.bytes + one.bytes,
        })
    }
}

/// An estimate of the cost from a state to the goal.
pub trait Heuristic {
    /// A number from 0 up. `None` says that it is *certain* that the goal cannot be reached.
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64>;

    /// Whether it never passes the true cost. Only then is A*'s plan called optimal.
    fn is_admissible(&self) -> bool {
        false
    }

    /// Adds the operators that look most useful from the node last estimated, soonest first.
    /// They need not apply yet.
    fn preferred(&self, _out: &mut Vec<OpId>) {}

    /// How often in a row a preferred operator looks worth taking.
    fn repeats(&self, _op: OpId) -> u32 {
        1
    }

    /// About how many basic steps the last estimate took. Searches that take turns share work by it.
    fn effort(&self) -> u64 {
        1
    }

    /// Above 0, an eager search gathers at least so many new states while it can, and shows them to [`Self::prepare`].
    fn batch_size(&self) -> usize {
        0
    }

    /// Sees the states that it is about to be asked for, in that order, to work them out together.
    fn prepare(&mut self, _states: &[StateRef<'_>]) {}

    /// Sees a node that a lookahead passes through without an estimate. It may be a later parent.
    fn pass(&mut self, _node: &Node<'_>) {}

    /// Sees a node that is about to be expanded. A heuristic that prepares as the search goes on
    /// does so here, within the limits.
    fn grow(&mut self, _node: &Node<'_>, _limits: &Limits) -> Growth {
        Growth::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::planner::HeuristicKind;
    use HeuristicKind::{Blind, Distance, Ff, H2, Hadd, Hmax, LmCut, Supplies};
    use questlab_pddl::{Model, ReadOptions, Source};
    use questlab_task::{GroundOptions, Task};

    /// Each action is its precondition, its effect and its cost.
    fn estimates(actions: &[(&str, &str, u32)], goal: &str, kinds: &[HeuristicKind]) -> Vec<f64> {
        let action = |(number, (needs, gives, cost)): (usize, &(&str, &str, u32))| {
            format!(
                "(:action a{number} :precondition (and {needs})
                   :effect (and {gives} (increase (total-cost) {cost})))"
            )
        };
        let actions: String = actions.iter().enumerate().map(action).collect();
        let domain = format!(
            "(define (domain d) (:predicates (a) (b) (c) (key)) (:functions (total-cost) (x) (y)) {actions})"
        );
        let problem = format!(
            "(define (problem p) (:init (= (x) 0) (= (y) 0)) (:goal (and {goal})) (:metric minimize (total-cost)))"
        );
        let [domain, problem] = [domain, problem].map(|text| Source::new("pddl", text));
        let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
        let task = Task::ground(&model, &[], &GroundOptions::default()).unwrap();
        let state = task.initial_state();
        let node = Node::start(state.view());
        let estimate = |kind: &HeuristicKind| kind.build(&task).unwrap().estimate(&node).unwrap();
        kinds.iter().map(estimate).collect()
    }

    #[test]
    fn a_shared_subgoal_counts_once_in_a_relaxed_plan_and_for_each_goal_in_hadd() {
        let actions = [
            ("", "(key)", 5),
            ("(key)", "(a)", 1),
            ("(key)", "(b)", 2),
            ("(key)", "(c)", 4),
        ];
        // hmax is 5 + 4, h2 is 5 + 2 + 4, hadd is 6 + 7 + 9, and every action is a landmark.
        let found = estimates(&actions, "(a) (b) (c)", &[Blind, Hmax, H2, Hadd, Ff, LmCut]);
        assert_eq!(found, [1.0, 9.0, 11.0, 22.0, 12.0, 12.0]);
    }

    #[test]
    fn an_effect_counts_as_often_as_it_must_be_repeated() {
        let actions = [
            ("", "(key)", 5),
            ("(key)", "(increase (x) 2)", 1),
            ("", "(increase (y) 1)", 3),
        ];
        // x takes the key and 4 steps, or 3.5 as LM-cut counts them, and y takes 4 steps of cost 3.
        let found = estimates(
            &actions,
            "(>= (x) 7) (>= (y) 4)",
            &[Hmax, Hadd, Ff, LmCut, Distance],
        );
        assert_eq!(found, [12.0, 21.0, 21.0, 21.0, 11.0]);
    }

    #[test]
    fn supplies_pay_for_what_the_plan_uses_up() {
        let actions = [
            ("", "(increase (x) 1)", 1),
            ("(>= (x) 2)", "(decrease (x) 2) (increase (y) 1)", 10),
        ];
        assert_eq!(
            estimates(&actions, "(>= (y) 3)", &[Ff, Supplies]),
            [2.0 + 30.0, 6.0 + 30.0]
        );
    }

    #[test]
    fn lmcut_shares_out_the_cost_of_an_action_that_serves_two_goals() {
        let actions = [("", "(a) (b)", 3), ("", "(a) (c)", 4), ("", "(b) (c)", 5)];
        // The cut for c takes 4, and leaves 1 of the third action for the cut for b. The optimum is 7.
        assert_eq!(
            estimates(&actions, "(a) (b) (c)", &[Hmax, Hadd, Ff, LmCut]),
            [4.0, 10.0, 7.0, 5.0]
        );
    }
}
