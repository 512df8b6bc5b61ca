//! What the best-first loop needs to know of the graph that it searches.

use super::features::Features;
use crate::StateId;
use crate::planner::heuristics::Growth;
use crate::planner::outcome::{Limits, Plan};
use questlab_pddl::Error;
use questlab_task::OpId;

/// A node, with the best way to it that is known.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) id: StateId,
    pub(crate) from: Option<(StateId, OpId)>,
    pub(crate) g: f64,
}

/// A graph whose nodes have keys of one length. One node at a time is *entered*.
pub(crate) trait Space {
    /// The first node, unless the task is plainly unsolvable.
    fn start(&self) -> Option<Vec<u64>>;
    fn heuristic_count(&self) -> usize;
    /// Whether no estimate passes the true cost.
    fn is_admissible(&self) -> bool;
    /// About how many basic steps it took to evaluate the last node.
    fn effort(&self) -> u64 {
        1
    }
    fn enter(&mut self, key: &[u64]);
    fn is_goal(&self) -> bool;
    /// Replaces `out` with the edges that leave the entered node, lowest id first.
    fn operators(&mut self, out: &mut Vec<OpId>);
    /// Drops those of them that need not be followed.
    fn prune(&mut self, _arrival: Arrival, _operators: &mut Vec<OpId>) {}
    /// Whether that leaves a cheapest plan wherever there is one.
    fn prunes_safely(&self) -> bool {
        true
    }
    /// Lets the heuristics prepare further, before the entered node is expanded.
    fn grow(&mut self, _arrival: Arrival, _limits: &Limits) -> Growth {
        Growth::default()
    }
    /// What breaks ties for the node last evaluated, if not the search's own rule.
    fn tie_breaker(&self) -> Option<f64> {
        None
    }
    /// Writes the key at the end of such an edge, and returns the edge's cost.
    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error>;
    /// Writes each heuristic's estimate for a node, or with no key the entered one.
    /// False for a proven dead end.
    fn evaluate(&mut self, key: Option<&[u64]>, arrival: Arrival, out: &mut [f64]) -> bool;
    /// How many new nodes the heuristics want to see together. 0 is each by itself.
    fn batch_size(&self) -> usize {
        0
    }
    /// Shows them the nodes that are about to be evaluated.
    fn prepare(&mut self, _keys: &[&[u64]]) {}
    /// Adds the operators that the heuristics prefer for the node last evaluated.
    fn preferred(&self, _out: &mut Vec<OpId>) {}
    /// How often in a row they would take one of those.
    fn repeats(&self, _op: OpId) -> u32 {
        1
    }
    /// What novelty should see of the entered node, if not the bits of its key.
    fn features(&mut self) -> Option<&Features> {
        None
    }
    /// Tells the heuristics of the entered node, which is passed without an estimate.
    fn pass(&mut self, _arrival: Arrival) {}
    /// Whether an operator is an edge of the entered node.
    fn allows(&self, _op: OpId) -> bool {
        false
    }
    /// The plan for a path from the first node to a goal.
    fn plan(&self, path: Vec<OpId>) -> Plan;
}
