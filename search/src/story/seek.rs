//! The frontier of one greedy search, for the story's goal or for the end of a path.

use super::guide::Estimate;
use super::paths::Path;
use super::task::GoalId;
use crate::StateId;
use questlab_task::OpId;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// An estimate counts so many times as much as the steps so far.
const WEIGHT: usize = 3;
/// One turn in so many goes to the steps that no relaxed plan has.
const OTHERS_TURN: usize = 4;

/// The path that a node carries, with its goal. The story's own search has none.
pub(super) type Errand = Option<(GoalId, Path)>;

pub(super) struct Node {
    pub(super) state: StateId,
    pub(super) errand: Errand,
    /// The node before it, and the step from there.
    pub(super) origin: Option<(usize, OpId)>,
    depth: usize,
    /// The steps to try: those of its relaxed plan, and the others. Each list has its next at the end.
    untried: [Vec<OpId>; 2],
}

#[derive(Default)]
pub(super) struct Frontier {
    pub(super) nodes: Vec<Node>,
    /// For each list of steps, the nodes that have some left.
    open: [BinaryHeap<Reverse<(usize, usize)>>; 2],
    seen: HashMap<StateId, Vec<Errand>>,
    turns: usize,
}

impl Frontier {
    pub(super) fn has_seen(&self, state: StateId, errand: &Errand) -> bool {
        let subsumes = |known: &Errand| match (known, errand) {
            (Some((goal, known)), Some((own, path))) => goal == own && known.subsumes(path),
            _ => true,
        };
        self.seen
            .get(&state)
            .is_some_and(|known| known.iter().any(subsumes))
    }

    /// Without an estimate it is a dead end. `steps` are those that apply.
    pub(super) fn add(
        &mut self,
        state: StateId,
        errand: Errand,
        origin: Option<(usize, OpId)>,
        estimate: Option<Estimate>,
        steps: &[OpId],
    ) {
        self.seen.entry(state).or_default().push(errand.clone());
        let Some((size, relaxed_plan)) = estimate else {
            return;
        };
        let depth = origin.map_or(0, |(node, _)| self.nodes[node].depth + 1);
        let untried: [Vec<_>; 2] = steps
            .iter()
            .rev()
            .partition(|op| relaxed_plan.contains(op))
            .into();
        for (open, _) in self
            .open
            .iter_mut()
            .zip(&untried)
            .filter(|(_, steps)| !steps.is_empty())
        {
            open.push(Reverse((depth + WEIGHT * size, self.nodes.len())));
        }
        self.nodes.push(Node {
            state,
            errand,
            origin,
            depth,
            untried,
        });
    }

    /// A node, and a step to try from it.
    pub(super) fn next(&mut self) -> Option<(usize, OpId)> {
        self.turns += 1;
        let due = usize::from(self.turns.is_multiple_of(OTHERS_TURN));
        let list = if self.open[due].is_empty() {
            1 - due
        } else {
            due
        };
        let &Reverse((_, node)) = self.open[list].peek()?;
        let untried = &mut self.nodes[node].untried[list];
        let op = untried.pop()?;
        if untried.is_empty() {
            self.open[list].pop();
        }
        Some((node, op))
    }

    /// The steps to a node, and then one more.
    pub(super) fn steps_through(&self, last: (usize, OpId)) -> Vec<OpId> {
        let back = std::iter::successors(Some(last), |&(node, _)| self.nodes[node].origin);
        let mut steps: Vec<_> = back.map(|(_, op)| op).collect();
        steps.reverse();
        steps
    }
}
