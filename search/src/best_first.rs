//! Best-first search over any graph, with duplicate detection and reopening.
//!
//! The loop keeps the cheapest known way to each node, and expands nodes in the order of their
//! priorities. A [`Graph`] says all the rest: what its nodes are, and when to stop.

use crate::registry::StateId;
use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::ops::ControlFlow;

/// The node at which every search starts.
pub const START: StateId = StateId::new(0);

/// A graph to search. It numbers its nodes from [`START`] up, in the order in which it meets them.
pub trait Graph: Sized {
    /// What leads from one node to the next.
    type Edge: Copy;
    /// The cost of a path. Lower is better.
    type Cost: Copy + PartialOrd;
    /// The lowest goes first, and among equals the oldest node.
    type Priority: Ord;
    /// What the search ends with.
    type Answer;

    /// Ends the search, or else tells the frontier of the node's successors.
    fn expand(
        &mut self,
        node: StateId,
        priority: Self::Priority,
        frontier: &mut Frontier<Self>,
    ) -> ControlFlow<Self::Answer>;
}

/// The cheapest known way to a node.
struct Label<G: Graph> {
    cost: G::Cost,
    from: Option<(StateId, G::Edge)>,
    /// How often it has been replaced. An entry for an earlier version is stale.
    version: u32,
}

/// The ways that a search has found, and the nodes that wait.
pub struct Frontier<G: Graph> {
    labels: Vec<Label<G>>,
    open: BinaryHeap<Reverse<(G::Priority, StateId, u32)>>,
}

impl<G: Graph> Frontier<G> {
    /// With only [`START`], which has this cost and this priority.
    pub fn new(cost: G::Cost, priority: G::Priority) -> Self {
        let mut frontier = Self {
            labels: vec![Label {
                cost,
                from: None,
                version: 0,
            }],
            open: BinaryHeap::new(),
        };
        frontier.push(START, priority);
        frontier
    }

    /// Expands one node, for a search that takes turns with others. It ends with `None` if none is left.
    #[inline]
    pub fn step(&mut self, graph: &mut G) -> ControlFlow<Option<G::Answer>> {
        while let Some(Reverse((priority, node, version))) = self.open.pop() {
            if version == self.labels[node.index()].version {
                return graph.expand(node, priority, self).map_break(Some);
            }
        }
        ControlFlow::Break(None)
    }

    /// The cost of the cheapest known way to a node. `None` if it has not been reached.
    pub fn cost(&self, node: StateId) -> Option<G::Cost> {
        self.labels.get(node.index()).map(|label| label.cost)
    }

    /// Keeps a way to a node if it is the first or a cheaper one, and says whether it was. The node
    /// then waits only once it is [pushed](Self::push).
    pub fn reach(&mut self, node: StateId, cost: G::Cost, parent: StateId, edge: G::Edge) -> bool {
        let from = Some((parent, edge));
        match self.labels.get_mut(node.index()) {
            Some(known) if known.cost <= cost => return false,
            Some(known) => {
                *known = Label {
                    cost,
                    from,
                    version: known.version + 1,
                }
            }
            None => self.labels.push(Label {
                cost,
                from,
                version: 0,
            }),
        }
        true
    }

    /// Lets a node that has been reached wait for its turn.
    pub fn push(&mut self, node: StateId, priority: G::Priority) {
        self.open
            .push(Reverse((priority, node, self.labels[node.index()].version)));
    }

    /// The way from a node back to the start: each parent, with the edge that leaves it.
    pub fn way_back(&self, node: StateId) -> impl Iterator<Item = (StateId, G::Edge)> {
        let from = |node: StateId| self.labels[node.index()].from;
        std::iter::successors(from(node), move |&(parent, _)| from(parent))
    }

    /// The edges from the start to a node.
    pub fn path_to(&self, node: StateId) -> Vec<G::Edge> {
        let mut path: Vec<_> = self.way_back(node).map(|(_, edge)| edge).collect();
        path.reverse();
        path
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.labels[..]) + size_of_val(self.open.as_slice())
    }
}

/// Searches from [`START`], which has this cost and this priority. `None` if no node is left.
pub fn best_first<G: Graph>(
    graph: &mut G,
    cost: G::Cost,
    priority: G::Priority,
) -> Option<G::Answer> {
    let mut frontier = Frontier::new(cost, priority);
    loop {
        if let ControlFlow::Break(answer) = frontier.step(graph) {
            return answer;
        }
    }
}

/// A number that can be a priority.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TotalOrder(pub f64);

impl Eq for TotalOrder {}

impl Ord for TotalOrder {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for TotalOrder {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Edges as (from, to, cost), and an estimate for each node.
    struct Map {
        edges: [(usize, usize, u32); 4],
        estimates: [u32; 4],
        expanded: Vec<usize>,
    }

    impl Graph for Map {
        type Edge = usize;
        type Cost = u32;
        type Priority = u32;
        type Answer = (u32, Vec<usize>);

        fn expand(
            &mut self,
            node: StateId,
            _: u32,
            frontier: &mut Frontier<Self>,
        ) -> ControlFlow<Self::Answer> {
            let g = frontier.cost(node).unwrap();
            if node.index() == 3 {
                return ControlFlow::Break((g, frontier.path_to(node)));
            }
            self.expanded.push(node.index());
            for &(_, to, cost) in self.edges.iter().filter(|edge| edge.0 == node.index()) {
                if frontier.reach(StateId::new(to), g + cost, node, to) {
                    frontier.push(StateId::new(to), g + cost + self.estimates[to]);
                }
            }
            ControlFlow::Continue(())
        }
    }

    #[test]
    fn a_node_comes_back_only_if_a_cheaper_way_is_found_after_its_turn() {
        let edges = [(0, 1, 4), (0, 2, 1), (2, 1, 1), (1, 3, 10)];
        for (estimate, expanded) in [(0, vec![0, 2, 1]), (5, vec![0, 1, 2, 1])] {
            let mut map = Map {
                edges,
                estimates: [0, 0, estimate, 0],
                expanded: Vec::new(),
            };
            assert_eq!(best_first(&mut map, 0, 0), Some((12, vec![2, 1, 3])));
            assert_eq!(map.expanded, expanded);
        }
    }
}
