//! Best-first search through states and task networks, with duplicate detection.

use super::estimate::Composition;
use super::moves::{Move, Mover, Node};
use super::tree::Tree;
use crate::best_first::{Frontier, Graph, TotalOrder};
use crate::hierarchy::chart::Step;
use crate::hierarchy::costs::LeastCosts;
use crate::hierarchy::goals::Landmarks;
use crate::hierarchy::progression::GoOn;
use crate::registry::StateId;
use indexmap::IndexSet;
use questlab_pddl::Error;
use questlab_pddl::hash::BuildWordHasher;
use questlab_pddl::hierarchy::Hierarchy;
use questlab_pddl::lifted::Comparator;
use std::cmp::Reverse;
use std::ops::ControlFlow;

/// How much the moves so far count, beside the estimate. With none, numbers that grow could lead it
/// on for ever.
const PATH_WEIGHT: f64 = 0.01;

/// A landmark takes about so many moves that the pending tasks do not show yet.
const LANDMARK_WEIGHT: f64 = 4.0;

/// What the search is after.
pub(in crate::hierarchy) enum Aim {
    /// Any plan.
    Any,
    /// A plan that costs less than this, and then a cheapest. It is A* on the least costs.
    Cheaper(LeastCosts, f64),
}

/// The estimate, then the tasks that are left, and among equals the newest node.
type Priority = (TotalOrder, usize, Reverse<usize>);

/// A graph that only names the next node, since an expansion needs what each turn brings.
struct Turns;

impl Graph for Turns {
    /// The node that it leads to. The move is found again when it is needed.
    type Edge = StateId;
    type Cost = f64;
    type Priority = Priority;
    type Answer = StateId;

    fn expand(
        &mut self,
        node: StateId,
        _: Priority,
        _: &mut Frontier<Self>,
    ) -> ControlFlow<StateId> {
        ControlFlow::Break(node)
    }
}

pub(in crate::hierarchy) struct Interleaving<'h> {
    pub(in crate::hierarchy) mover: Mover<'h>,
    nodes: IndexSet<Node, BuildWordHasher>,
    node_bytes: usize,
    frontier: Frontier<Turns>,
    aim: Aim,
    /// Without a composition, the estimate comes from the least number of moves, and the landmarks.
    least_moves: LeastCosts,
    landmarks: Landmarks,
    composition: Option<Composition<'h>>,
    /// Since this was last taken.
    effort: u64,
}

fn first_frontier() -> Frontier<Turns> {
    Frontier::new(0.0, (TotalOrder(0.0), 0, Reverse(0)))
}

impl<'h> Interleaving<'h> {
    pub(in crate::hierarchy) fn new(
        hierarchy: &'h Hierarchy,
        aim: Aim,
        composition: Option<Composition<'h>>,
    ) -> Result<Self, Error> {
        Ok(Self {
            mover: Mover::new(hierarchy)?,
            nodes: IndexSet::from_iter([Mover::start()]),
            node_bytes: 0,
            frontier: first_frontier(),
            aim,
            least_moves: LeastCosts::in_moves(hierarchy),
            landmarks: Landmarks::new(&hierarchy.model),
            composition,
            effort: 0,
        })
    }

    /// Forgets all, and searches from this node.
    pub(in crate::hierarchy) fn restart(&mut self, node: Node) {
        self.nodes = IndexSet::from_iter([node]);
        self.node_bytes = 0;
        self.frontier = first_frontier();
    }

    pub(in crate::hierarchy) fn generated(&self) -> usize {
        self.nodes.len()
    }

    pub(in crate::hierarchy) fn bytes(&self) -> usize {
        let estimates = self.composition.as_ref().map_or(0, Composition::bytes);
        self.node_bytes + self.frontier.bytes() + self.mover.moves.bytes() + estimates
    }

    pub(in crate::hierarchy) fn take_effort(&mut self) -> u64 {
        let estimates = self
            .composition
            .as_mut()
            .map_or(0, |it| std::mem::take(&mut it.effort));
        std::mem::take(&mut self.effort) + estimates
    }

    /// `None` for a node that leads to no plan, or to none that is cheap enough.
    fn priority(&mut self, node: &Node, cost: f64) -> Option<f64> {
        let callees = || node.network.tasks.iter().map(|task| task.callee);
        let moves = match &mut self.composition {
            Some(composition) => composition.estimate(&self.mover, node)?,
            None => {
                self.least_moves.of_all(callees())
                    + LANDMARK_WEIGHT
                        * f64::from(self.mover.moves.open_landmarks(&self.landmarks, node.state))
            }
        };
        match &self.aim {
            _ if moves.is_infinite() => None,
            Aim::Any => Some(moves + PATH_WEIGHT * cost),
            Aim::Cheaper(least, bound) => Some(cost + least.of_all(callees()))
                .filter(|&total| Comparator::Less.holds(total, *bound)),
        }
    }

    fn moves_to(&mut self, end: StateId) -> Vec<Move> {
        let mut path = Vec::new();
        for (parent, child) in self.frontier.way_back(end) {
            let moves = self
                .mover
                .moves_from(&self.nodes[parent.index()], &mut || true)
                .into_iter();
            let leading_there = moves.filter(|made| made.next == self.nodes[child.index()]);
            path.extend(leading_there.min_by(|one, other| one.cost.total_cmp(&other.cost)));
        }
        path.reverse();
        path
    }

    /// Expands one node. It ends with the moves to a goal, or with `None` if there is none.
    pub(in crate::hierarchy) fn expand(
        &mut self,
        go_on: &mut GoOn<'_>,
    ) -> ControlFlow<Option<Vec<Move>>> {
        let ControlFlow::Break(Some(id)) = self.frontier.step(&mut Turns) else {
            return ControlFlow::Break(None);
        };
        let node = &self.nodes[id.index()];
        if self.mover.is_goal(node) {
            return ControlFlow::Break(Some(self.moves_to(id)));
        }
        let so_far = self.frontier.cost(id).expect("it was reached");
        for made in self.mover.moves_from(node, go_on) {
            let tasks = made.next.network.tasks.len();
            self.effort += 100 + 8 * tasks as u64;
            let is_greedy = matches!(self.aim, Aim::Any);
            let cost = so_far + if is_greedy { 1.0 } else { made.cost };
            if is_greedy && self.nodes.contains(&made.next) {
                continue;
            }
            let Some(priority) = self.priority(&made.next, cost).filter(|_| go_on()) else {
                continue;
            };
            self.node_bytes += made.next.network.bytes();
            let child = self.nodes.insert_full(made.next).0;
            if self
                .frontier
                .reach(StateId::new(child), cost, id, StateId::new(child))
            {
                self.frontier.push(
                    StateId::new(child),
                    (TotalOrder(priority), tasks, Reverse(child)),
                );
            }
        }
        ControlFlow::Continue(())
    }

    /// For a search from the start. If `go_on` says no, it is left incomplete.
    pub(in crate::hierarchy) fn step(&mut self, go_on: &mut GoOn<'_>) -> Step {
        let path = match self.expand(go_on) {
            ControlFlow::Continue(()) => return Step::Going,
            ControlFlow::Break(None) => return Step::Exhausted,
            ControlFlow::Break(Some(path)) => path,
        };
        let mut tree = Tree::new();
        for made in &path {
            tree.follow(made);
        }
        Step::Solved(tree.decomposition().expect("no task is left at a goal"))
    }
}
