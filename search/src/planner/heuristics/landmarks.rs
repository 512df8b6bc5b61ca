//! The landmark count (Richter and Westphal 2010): the landmarks that the path to a state has not
//! reached, and those that it has lost and needs again.

use super::landmark_graph::LandmarkGraph;
use super::{Heuristic, Node};
use crate::planner::Limits;
use crate::planner::collections::lists::Lists;
use crate::planner::relaxation::Relaxation;
use questlab_pddl::bits;
use questlab_task::Task;
use std::rc::Rc;

pub(crate) struct LandmarkCount {
    relaxation: Rc<Relaxation>,
    graph: LandmarkGraph,
    /// For each proposition, the landmarks that it makes true.
    satisfies: Lists,
    /// For each state in turn, the set of landmarks that its path has reached.
    reached: Vec<u64>,
    holding: Vec<u64>,
}

impl LandmarkCount {
    pub(crate) fn new(task: &Task, relaxation: Rc<Relaxation>, limits: &Limits) -> Self {
        let graph = LandmarkGraph::new(task, &relaxation, limits);
        let satisfies = graph.members.inverted(relaxation.proposition_count());
        let holding = vec![0; graph.members.len().div_ceil(64)];
        Self {
            relaxation,
            graph,
            satisfies,
            reached: Vec::new(),
            holding,
        }
    }
}

impl Heuristic for LandmarkCount {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        self.pass(node);
        let Self { graph, holding, .. } = self;
        let reached = &self.reached[node.id.index() * holding.len()..][..holding.len()];
        let is_needed = |&landmark: &usize| {
            !bits::contains(reached, landmark)
                || graph.is_goal[landmark]
                || graph
                    .enables
                    .get(landmark as u32)
                    .iter()
                    .any(|&later| !bits::contains(reached, later as usize))
        };
        let missing = bits::ones(holding.iter().map(|word| !word))
            .take_while(|&landmark| landmark < graph.costs.len());
        let total: u64 = missing
            .filter(is_needed)
            .map(|landmark| u64::from(graph.costs[landmark]))
            .sum();
        Some(total as f64 / self.relaxation.scale)
    }

    fn pass(&mut self, node: &Node<'_>) {
        let Self {
            relaxation,
            satisfies,
            reached,
            holding,
            ..
        } = self;
        holding.fill(0);
        relaxation.for_each_holding(node.state, |proposition| {
            for &landmark in satisfies.get(proposition) {
                bits::insert(holding, landmark as usize);
            }
        });
        let words = holding.len();
        let start = node.id.index() * holding.len();
        reached.resize(reached.len().max(start + words), 0);
        if let Some(parent) = node.parent {
            reached.copy_within(parent.index() * words..(parent.index() + 1) * words, start);
        }
        bits::unite(&mut reached[start..], holding);
    }
}
