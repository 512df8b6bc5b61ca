//! The Manhattan distance to the goal (Chen and Thiébaux 2024): 1 for each missing literal, and
//! for each comparison the gap between its sides.

use super::{Heuristic, Node};
use crate::planner::relaxation::Subgoal;
use questlab_task::{Comparison, Condition, StateRef, Test};

pub(crate) struct GoalDistance<'t> {
    goal: &'t Condition,
    implied: Vec<Subgoal>,
}

impl<'t> GoalDistance<'t> {
    pub(crate) fn new(goal: &'t Condition) -> Self {
        Self {
            goal,
            implied: Subgoal::implied_by(goal),
        }
    }
}

fn gap(comparison: &Comparison, state: StateRef<'_>) -> f64 {
    if comparison.holds(state) {
        return 0.0;
    }
    let [left, right] = comparison.sides().each_ref().map(|side| side.value(state));
    let gap = left
        .zip(right)
        .map_or(0.0, |(left, right)| (left - right).abs());
    // A strict comparison fails with no gap at all, and so does one of an undefined value.
    if gap > 0.0 { gap } else { 1.0 }
}

fn distance(condition: &Condition, state: StateRef<'_>) -> f64 {
    let missing = condition
        .literals()
        .iter()
        .filter(|&&literal| !state.satisfies(literal))
        .count();
    let of_test = |test: &Test| match test {
        Test::Compare(comparison) => gap(comparison, state),
        Test::Any(options) => {
            let mut least = f64::MAX;
            for option in options {
                least = least.min(distance(option, state));
                if least == 0.0 {
                    break;
                }
            }
            least
        }
    };
    missing as f64 + condition.tests().iter().map(of_test).sum::<f64>()
}

impl Heuristic for GoalDistance<'_> {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let implied = self
            .implied
            .iter()
            .map(|subgoal| subgoal.shortfall(node.state).max(0.0));
        Some(distance(self.goal, node.state) + implied.sum::<f64>().round())
    }

    fn effort(&self) -> u64 {
        let mut parts = self.goal.literals().len() + self.implied.len();
        self.goal.for_each_comparison(&mut |_| parts += 3);
        parts as u64
    }
}
