//! The decomposition that some moves have made so far.

use super::moves::{Move, Mover};
use questlab_pddl::hierarchy::{Callee, Decomposition, DecompositionNode, Refinement};
use questlab_pddl::lifted::Term;

#[derive(Clone)]
pub(in crate::hierarchy) struct TreeNode {
    pub(in crate::hierarchy) callee: Callee,
    /// A variable is an argument that is still open.
    pub(in crate::hierarchy) terms: Vec<Term>,
    /// `None` while it is pending.
    pub(in crate::hierarchy) refinement: Option<Refinement>,
    pub(in crate::hierarchy) children: Vec<usize>,
}

#[derive(Clone)]
pub(in crate::hierarchy) struct Tree {
    /// The root comes first.
    pub(in crate::hierarchy) nodes: Vec<TreeNode>,
    /// The node of each task of the network.
    pub(in crate::hierarchy) pending: Vec<usize>,
    /// The nodes in the order in which they were done or broken down.
    pub(in crate::hierarchy) order: Vec<usize>,
}

impl Tree {
    pub(in crate::hierarchy) fn new() -> Self {
        let root = TreeNode {
            callee: Mover::ROOT,
            terms: Vec::new(),
            refinement: None,
            children: Vec::new(),
        };
        Self {
            nodes: vec![root],
            pending: vec![0],
            order: Vec::new(),
        }
    }

    pub(in crate::hierarchy) fn follow(&mut self, made: &Move) {
        for term in self.nodes.iter_mut().flat_map(|node| &mut node.terms) {
            *term = term.slot().map_or(*term, |slot| made.outcomes[slot]);
        }
        let tasks = &made.next.network.tasks;
        let count = tasks.len() + 1 - self.pending.len();
        let children: Vec<_> = (self.nodes.len()..).take(count).collect();
        for task in &tasks[made.position..][..count] {
            self.nodes.push(TreeNode {
                callee: task.callee,
                terms: task.terms.to_vec(),
                refinement: None,
                children: Vec::new(),
            });
        }
        let node = self.pending[made.position];
        self.pending
            .splice(made.position..=made.position, children.clone());
        self.order.push(node);
        self.nodes[node].refinement = Some(made.refinement);
        self.nodes[node].children = children;
    }

    /// `None` while a task is pending.
    pub(in crate::hierarchy) fn decomposition(&self) -> Option<Decomposition> {
        let mut positions = vec![0; self.nodes.len()];
        for (position, &node) in self.order.iter().enumerate() {
            positions[node] = position;
        }
        let finished = |&node: &usize| {
            let TreeNode {
                terms,
                refinement,
                children,
                ..
            } = &self.nodes[node];
            Some(DecompositionNode {
                refinement: (*refinement)?,
                arguments: terms.iter().map(|term| term.resolve(&[])).collect(),
                children: children.iter().map(|&child| positions[child]).collect(),
            })
        };
        let order = self.pending.is_empty().then_some(&self.order)?;
        Some(Decomposition {
            nodes: order.iter().map(finished).collect::<Option<_>>()?,
        })
    }
}
