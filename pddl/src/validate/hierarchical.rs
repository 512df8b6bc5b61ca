//! A hierarchical plan: its tree, its actions, and the preconditions of its methods.
//!
//! A method's precondition must hold in some state after all that comes before its task, and before
//! all of its subtasks. The earliest such state leaves the most room for the rest, so one pass
//! through the states is enough.

use super::decomposition::{Listing, Tree};
use super::situation::{Situation, guards};
use super::{Evaluation, Failure, Obstacle, Verdict};
use crate::diagnostic::Diagnostic;
use crate::hierarchy::network::Network;
use crate::hierarchy::{HierarchicalPlan, Hierarchy};
use crate::model::ObjectId;
use std::ops::ControlFlow;

impl Situation<'_> {
    fn unmet_for(&self, network: &Network, named: &[ObjectId]) -> Option<Obstacle> {
        let free = &network.variables[network.named..];
        if free.is_empty() {
            return self.first_unmet(&network.precondition, named, "the precondition");
        }
        let mut needed = Vec::new();
        network.precondition.iter().for_each(|formula| guards(formula, true, &mut needed));
        let search = self.each_binding(free, &needed, &mut named.to_vec(), &mut |binding| {
            let holds = network.precondition.iter().all(|formula| self.is(true, formula, binding));
            if holds { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        search.is_continue().then(|| Obstacle::no_value(free, network.span))
    }
}

/// How far each node of a tree has come.
struct Progress<'t> {
    tree: &'t Tree<'t>,
    /// For each node, the siblings that wait for it, and how many it waits for, its parent included.
    followers: Vec<Vec<usize>>,
    waits_for: Vec<usize>,
    children_left: Vec<usize>,
    /// The compound tasks whose turn has come, and whose preconditions have yet to hold.
    due: Vec<usize>,
}

impl<'t> Progress<'t> {
    fn new(tree: &'t Tree<'t>) -> Self {
        let mut followers = vec![Vec::new(); tree.nodes.len()];
        let mut waits_for = vec![0; tree.nodes.len()];
        for node in &tree.nodes {
            for (subtask, &child) in
                node.network.iter().flat_map(|it| &it.subtasks).zip(&node.children)
            {
                waits_for[child] = 1 + subtask.after.len();
                subtask
                    .after
                    .iter()
                    .for_each(|&earlier| followers[node.children[earlier]].push(child));
            }
        }
        let children_left = tree.nodes.iter().map(|node| node.children.len()).collect();
        Self { tree, followers, waits_for, children_left, due: vec![tree.nodes.len() - 1] }
    }

    fn release(&mut self, node: usize) {
        self.waits_for[node] -= 1;
        if self.waits_for[node] == 0 && self.tree.nodes[node].network.is_some() {
            self.due.push(node);
        }
    }

    fn finish(&mut self, mut node: usize) {
        loop {
            for follower in std::mem::take(&mut self.followers[node]) {
                self.release(follower);
            }
            let Some((parent, _)) = self.tree.nodes[node].parent else { return };
            self.children_left[parent] -= 1;
            if self.children_left[parent] > 0 {
                return;
            }
            node = parent;
        }
    }

    /// Begins every method that can begin, and returns why each other that is due cannot.
    fn begin_all(&mut self, situation: &Situation<'_>) -> Vec<(usize, Obstacle)> {
        let mut held_up = Vec::new();
        while let Some(index) = self.due.pop() {
            let node = &self.tree.nodes[index];
            match node.network.and_then(|network| situation.unmet_for(network, &node.binding)) {
                Some(obstacle) => held_up.push((index, obstacle)),
                None if node.children.is_empty() => self.finish(index),
                None => node.children.iter().for_each(|&child| self.release(child)),
            }
        }
        self.due = held_up.iter().map(|&(node, _)| node).collect();
        held_up
    }
}

impl Hierarchy {
    /// A step that fails ends the pass, and is left for the flat validator to name.
    fn check_methods(&self, plan: &HierarchicalPlan, listing: Listing) -> Result<(), Diagnostic> {
        let tree = Tree::new(self, plan, listing)?;
        let mut progress = Progress::new(&tree);
        let mut situation = Situation::initial(&self.model);
        for (action, step) in plan.steps().steps.iter().enumerate() {
            let mut held_up = progress.begin_all(&situation);
            if progress.waits_for[action] > 0 {
                let above: Vec<_> =
                    std::iter::successors(Some(action), |&it| Some(tree.nodes[it].parent?.0))
                        .collect();
                held_up.sort_by_key(|(node, _)| above.contains(node));
                let early = Obstacle::because("it comes before its turn".into());
                let (node, obstacle) = held_up.pop().unwrap_or((action, early));
                return Err(tree.blame(node, obstacle));
            } else if situation.take(step).is_err() {
                return Ok(());
            }
            progress.finish(action);
        }
        progress
            .begin_all(&situation)
            .pop()
            .map_or(Ok(()), |(node, obstacle)| Err(tree.blame(node, obstacle)))
    }

    /// Checks that the plan breaks the initial tasks down by the methods, that its actions can be
    /// taken, and that they reach the goal.
    pub fn evaluate(&self, plan: &HierarchicalPlan) -> Evaluation {
        // Two like subtasks, one of them without actions, fit either way round. Only the
        // preconditions tell them apart.
        let check = |listing| self.check_methods(plan, listing);
        match check(Listing::AsDone).or_else(|first| check(Listing::AsWritten).map_err(|_| first)) {
            Ok(()) => self.model.evaluate(plan.steps()),
            Err(diagnostic) => Evaluation {
                verdict: Verdict::Invalid(Failure { step: None, diagnostic }),
                metric: None,
                warnings: Vec::new(),
            },
        }
    }
}
