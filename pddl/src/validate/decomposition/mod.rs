//! The tree of a hierarchical plan: each task must be broken down as its method says.

mod fitting;

use super::Obstacle;
use crate::diagnostic::{Diagnostic, counted};
use crate::hierarchy::network::{Callee, Network};
use crate::hierarchy::{Entry, HierarchicalPlan, Hierarchy};
use crate::model::{ObjectId, Term};
use crate::print::list;
use fitting::Fitting;
use std::collections::HashMap;

/// An entry of the plan, at the same position. The root comes last.
#[derive(Default)]
pub(super) struct Node<'h> {
    call: Option<(Callee, Vec<ObjectId>)>,
    /// Once fitted, in the order of the network's subtasks.
    pub(super) children: Vec<usize>,
    /// With its position among that one's children.
    pub(super) parent: Option<(usize, usize)>,
    /// Its first and its last action.
    actions: Option<(usize, usize)>,
    pub(super) network: Option<&'h Network>,
    /// The values of the variables that the network's tasks name.
    pub(super) binding: Vec<ObjectId>,
}

/// The order in which a line is first taken to list its subtasks.
#[derive(Clone, Copy)]
pub(super) enum Listing {
    AsDone,
    AsWritten,
}

pub(super) struct Tree<'h> {
    hierarchy: &'h Hierarchy,
    plan: &'h HierarchicalPlan,
    listing: Listing,
    pub(super) nodes: Vec<Node<'h>>,
}

impl<'h> Tree<'h> {
    pub(super) fn new(
        hierarchy: &'h Hierarchy,
        plan: &'h HierarchicalPlan,
        listing: Listing,
    ) -> Result<Self, Diagnostic> {
        let nodes = (0..=plan.entries.len()).map(|_| Node::default()).collect();
        let mut tree = Self { hierarchy, plan, listing, nodes };
        for node in 0..plan.entries.len() {
            tree.nodes[node].call =
                Some(tree.resolve(&plan.entries[node]).map_err(|it| tree.blame(node, it))?);
        }
        for node in tree.link()?.into_iter().rev() {
            if tree.entry(node).method.is_some() {
                tree.fit(node).map_err(|obstacle| tree.blame(node, obstacle))?;
            } else {
                tree.nodes[node].actions = Some((node, node));
            }
        }
        Ok(tree)
    }

    fn entry(&self, node: usize) -> &'h Entry {
        self.plan.entries.get(node).unwrap_or(&self.plan.root)
    }

    pub(super) fn subject(&self, node: usize) -> String {
        let Entry { id, call, method, .. } = self.entry(node);
        let text = list(&call.action, &call.arguments);
        match method {
            _ if node == self.plan.entries.len() => "the initial tasks".into(),
            None => format!("action {id}, {text}"),
            Some(method) => format!("task {id}, {text} by `{method}`"),
        }
    }

    pub(super) fn blame(&self, node: usize, obstacle: Obstacle) -> Diagnostic {
        let place = self.plan.source.locate(self.entry(node).call.span.range());
        obstacle.report(&self.hierarchy.model, &self.subject(node)).at(place)
    }

    fn resolve(
        &self,
        Entry { call, method, .. }: &Entry,
    ) -> Result<(Callee, Vec<ObjectId>), Obstacle> {
        let (model, tasks) = (&self.hierarchy.model, &self.hierarchy.networks.tasks);
        let callee = match method {
            Some(_) => tasks.get_index_of(&*call.action).map(Callee::Task).ok_or_else(|| {
                Obstacle::unknown("task", &call.action, tasks.keys().map(|it| &**it))
            }),
            None => model
                .action_names()
                .position(|it| it == call.action)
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
        let positions: HashMap<_, _> =
            self.plan.entries.iter().map(|entry| &entry.id).zip(0..).collect();
        let mut order = vec![root];
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for id in &self.entry(node).children {
                let Some(&child) = positions.get(id) else {
                    return Err(
                        self.blame(node, Obstacle::because(format!("no line has the id {id}")))
                    );
                };
                if let Some((other, _)) = self.nodes[child].parent.replace((node, 0)) {
                    return Err(self.blame(
                        node,
                        Obstacle::because(format!(
                            "{id} is a subtask of {} already",
                            self.subject(other)
                        )),
                    ));
                }
                self.nodes[node].children.push(child);
                order.push(child);
            }
            next += 1;
        }
        match (0..root).rfind(|&node| self.nodes[node].parent.is_none()) {
            Some(stray) => {
                Err(self.blame(stray, Obstacle::because("no initial task leads to it".into())))
            }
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
        let (methods, name) = (
            &self.hierarchy.networks.methods,
            self.entry(node).method.as_deref().unwrap_or_default(),
        );
        let method = methods
            .get(name)
            .ok_or_else(|| Obstacle::unknown("method", name, methods.keys().map(|it| &**it)))?;
        let mut binding = vec![None; method.network.named];
        let fits = if *callee == Callee::Task(method.task) {
            self.unify(&method.network, &method.terms, objects, &mut binding)
        } else {
            Err(format!("that is a method of `{}`", self.hierarchy.name(Callee::Task(method.task))))
        };
        fits.map_err(|cause| Obstacle {
            span: Some(method.network.span),
            ..Obstacle::because(cause)
        })?;
        Ok((&method.network, binding))
    }

    /// Gives each subtask of the node's network one of its children. They may be listed in any order.
    fn fit(&mut self, node: usize) -> Result<(), Obstacle> {
        let (network, binding) = self.network_of(node)?;
        let listed = std::mem::take(&mut self.nodes[node].children);
        if listed.len() != network.subtasks.len() {
            let cause = format!(
                "there must be {}, found {}",
                counted(network.subtasks.len(), "subtask"),
                listed.len()
            );
            return Err(Obstacle { span: Some(network.span), ..Obstacle::because(cause) });
        }
        let (children, binding) = Fitting::new(self, network, &listed, binding).run()?;
        let ends = || children.iter().filter_map(|&child| self.nodes[child].actions);
        let actions = ends().map(|ends| ends.0).min().zip(ends().map(|ends| ends.1).max());
        for (position, &child) in children.iter().enumerate() {
            self.nodes[child].parent = Some((node, position));
        }
        let own = &mut self.nodes[node];
        *own = Node {
            children,
            actions,
            network: Some(network),
            binding,
            call: own.call.take(),
            parent: own.parent,
        };
        Ok(())
    }
}
