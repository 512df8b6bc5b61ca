//! The tree of a hierarchical plan: each task must be broken down as its method says.

mod fitting;

use super::Obstacle;
use crate::hierarchy::{Callee, Hierarchy, Network, TaskId};
use crate::input::diagnostic::{Diagnostic, counted};
use crate::lifted::{ObjectId, Term};
use crate::plan::{Entry, HierarchicalPlan};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};

/// The most times that an id is tried for a subtask, beyond a few for each line: some seconds.
const MAX_ATTEMPTS: usize = 20_000_000;

/// Children for the subtasks of a network.
#[derive(Clone, Default)]
pub(super) struct Fit {
    /// In the order of the subtasks.
    pub(super) children: Vec<usize>,
    /// The values of the variables that the network's tasks name.
    pub(super) binding: Vec<ObjectId>,
}

/// An entry of the plan, at the same position. The root comes last.
#[derive(Default)]
pub(super) struct Node<'h> {
    call: Option<(Callee, Vec<ObjectId>)>,
    parent: Option<usize>,
    /// Its first and its last action.
    pub(super) actions: Option<(usize, usize)>,
    pub(super) network: Option<&'h Network>,
    /// The first that was found. Until then, the children are as listed.
    pub(super) fit: Fit,
}

pub(super) struct Tree<'h> {
    hierarchy: &'h Hierarchy,
    plan: &'h HierarchicalPlan,
    pub(super) nodes: Vec<Node<'h>>,
    /// The most tasks that lie above one another.
    pub(super) depth: usize,
    attempts_left: Cell<usize>,
}

impl<'h> Tree<'h> {
    /// It has no links until [`Self::build`].
    pub(super) fn new(hierarchy: &'h Hierarchy, plan: &'h HierarchicalPlan) -> Self {
        let nodes = (0..=plan.entries.len()).map(|_| Node::default()).collect();
        let attempts_left = Cell::new(MAX_ATTEMPTS + 100 * plan.entries.len());
        Self {
            hierarchy,
            plan,
            nodes,
            depth: 0,
            attempts_left,
        }
    }

    /// False if none is left.
    pub(super) fn spend_attempt(&self) -> bool {
        self.attempts_left
            .set(self.attempts_left.get().saturating_sub(1));
        !self.is_spent()
    }

    /// If so, a failure may be for want of attempts.
    pub(super) fn is_spent(&self) -> bool {
        self.attempts_left.get() == 0
    }

    fn entry(&self, node: usize) -> &'h Entry {
        self.plan.entries.get(node).unwrap_or(&self.plan.root)
    }

    pub(super) fn subject(&self, node: usize) -> String {
        let Entry {
            id, call, method, ..
        } = self.entry(node);
        let text = call.to_string();
        match method {
            _ if node == self.plan.entries.len() => "the initial tasks".into(),
            None => format!("action {id}, {text}"),
            Some(method) => format!("task {id}, {text} by `{method}`"),
        }
    }

    pub(super) fn blame(&self, node: usize, obstacle: Obstacle) -> Diagnostic {
        let place = self.plan.source.locate(self.entry(node).call.span.range());
        obstacle
            .report(&self.hierarchy.model, &self.subject(node))
            .at(place)
    }

    fn resolve(
        &self,
        Entry { call, method, .. }: &Entry,
    ) -> Result<(Callee, Vec<ObjectId>), Obstacle> {
        let model = &self.hierarchy.model;
        let tasks = &self.hierarchy.networks.tasks;
        let callee = match method {
            Some(_) => tasks
                .get_index_of(&*call.action)
                .map(TaskId::new)
                .map(Callee::Task)
                .ok_or_else(|| {
                    Obstacle::unknown("task", &call.action, tasks.keys().map(|it| &**it))
                }),
            None => model
                .action_named(&call.action)
                .map(Callee::Action)
                .ok_or_else(|| Obstacle::unknown("action", &call.action, model.action_names())),
        }?;
        let parameters = self.hierarchy.parameters(callee);
        if parameters.len() != call.arguments.len() {
            let wanted = counted(parameters.len(), "argument");
            return Err(Obstacle::because(format!(
                "`{}` takes {wanted}, found {}",
                call.action,
                call.arguments.len()
            )));
        }
        Ok((callee, model.first_arguments(parameters, call)?))
    }

    /// Finds each node's children, and returns the nodes with parents first.
    fn link(&mut self) -> Result<Vec<usize>, Diagnostic> {
        let root = self.plan.entries.len();
        let positions: HashMap<_, _> = self
            .plan
            .entries
            .iter()
            .map(|entry| &entry.id)
            .zip(0..)
            .collect();
        let mut order = vec![root];
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for id in &self.entry(node).children {
                let Some(&child) = positions.get(id) else {
                    return Err(
                        self.blame(node, Obstacle::because(format!("no line has the id {id}")))
                    );
                };
                if let Some(other) = self.nodes[child].parent.replace(node) {
                    return Err(self.blame(
                        node,
                        Obstacle::because(format!(
                            "{id} is a subtask of {} already",
                            self.subject(other)
                        )),
                    ));
                }
                self.nodes[node].fit.children.push(child);
                order.push(child);
            }
            next += 1;
        }
        match (0..root).rfind(|&node| self.nodes[node].parent.is_none()) {
            Some(stray) => Err(self.blame(
                stray,
                Obstacle::because("no initial task leads to it".into()),
            )),
            None => Ok(order),
        }
    }

    /// Extends the binding so that the terms are these objects.
    fn unify(
        &self,
        network: &Network,
        terms: &[Term],
        objects: &[ObjectId],
        binding: &mut [Option<ObjectId>],
    ) -> Result<(), String> {
        let model = &self.hierarchy.model;
        for (&term, &object) in terms.iter().zip(objects) {
            let name = model.object_name(object);
            match term {
                Term::Object(wanted) if wanted != object => {
                    return Err(format!("`{name}` is not `{}`", model.object_name(wanted)));
                }
                Term::Object(_) => {}
                Term::Variable(slot) => {
                    let variable = &network.variables[slot];
                    let known = *binding[slot].get_or_insert(object);
                    if known != object {
                        return Err(format!(
                            "`{}` cannot be both `{}` and `{name}`",
                            variable.name,
                            model.object_name(known)
                        ));
                    } else if !model.is_subtype(model.objects[object.index()].ty, variable.ty) {
                        return Err(format!(
                            "`{name}` does not have type `{}`",
                            model.type_name(variable.ty)
                        ));
                    }
                }
            }
        }
        Ok(())
    }

    /// A node's network, with what its own task says of the variables.
    fn network_of(&self, node: usize) -> Result<(&'h Network, Vec<Option<ObjectId>>), Obstacle> {
        let Some((callee, objects)) = &self.nodes[node].call else {
            return Ok((&self.hierarchy.root, vec![None; self.hierarchy.root.named]));
        };
        let methods = &self.hierarchy.networks.methods;
        let name = self.entry(node).method.as_deref().unwrap_or_default();
        let own = match *callee {
            Callee::Task(task) => methods.get(&(name.into(), task)),
            Callee::Action(_) => None,
        };
        let of_another_task = || {
            methods
                .iter()
                .find(|((other, _), _)| **other == *name)
                .map(|(_, method)| method)
        };
        let method = own.or_else(of_another_task).ok_or_else(|| {
            Obstacle::unknown("method", name, methods.keys().map(|(name, _)| &**name))
        })?;
        let mut binding = vec![None; method.network.named];
        let fits = if *callee == Callee::Task(method.task) {
            self.unify(&method.network, &method.terms, objects, &mut binding)
        } else {
            Err(format!(
                "that is a method of `{}`",
                self.hierarchy.name(Callee::Task(method.task))
            ))
        };
        fits.map_err(|cause| Obstacle {
            span: Some(method.network.span),
            ..Obstacle::because(cause)
        })?;
        Ok((&method.network, binding))
    }

    /// Whether its children could fit in another way too.
    pub(super) fn has_alike_subtasks(&self, node: usize) -> bool {
        let mut callees = HashSet::new();
        let mut subtasks = self.nodes[node]
            .network
            .iter()
            .flat_map(|network| &network.subtasks);
        subtasks.any(|subtask| !callees.insert(subtask.callee))
    }
}
