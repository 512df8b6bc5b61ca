//! A plan for a hierarchy: the actions, with the tasks and methods that they came from.

use super::network::{Hierarchy, MethodId};
use crate::lifted::{ActionId, GroundAction, ObjectId, Span};

/// How one task of a plan was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refinement {
    /// It is the initial network.
    Root,
    /// It is this action.
    Action(ActionId),
    /// It is this method's task, and was broken down by it.
    Method(MethodId),
}

/// A task or an action of a plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DecompositionNode {
    /// What it is.
    pub refinement: Refinement,
    /// The arguments of the task or the action.
    pub arguments: Vec<ObjectId>,
    /// The positions of its subtasks among the nodes, in the order of its network's.
    pub children: Vec<usize>,
}

/// The tree of a hierarchical plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decomposition {
    /// The root comes first, and the actions come in the order in which they are taken.
    pub nodes: Vec<DecompositionNode>,
}

impl Decomposition {
    /// The actions, in order.
    pub fn actions(&self) -> impl Iterator<Item = GroundAction> {
        self.nodes.iter().filter_map(|node| match node.refinement {
            Refinement::Action(action) => Some(GroundAction {
                action,
                arguments: node.arguments.clone(),
            }),
            _ => None,
        })
    }

    /// The plan in the format of the hierarchical competition.
    pub fn text(&self, hierarchy: &Hierarchy) -> String {
        let Hierarchy {
            model, networks, ..
        } = hierarchy;
        let mut actions = String::from("==>\n");
        let mut tasks = String::new();
        for (id, node) in self.nodes.iter().enumerate() {
            let mut objects = String::new();
            for &object in &node.arguments {
                let span = model.objects[object.index()].span;
                objects += &format!(" {}", hierarchy.spelt(model.object_name(object), span));
            }
            let children: String = node
                .children
                .iter()
                .map(|child| format!(" {child}"))
                .collect();
            match node.refinement {
                Refinement::Root => tasks += &format!("root{children}\n"),
                Refinement::Action(action) => {
                    let action = &model.actions[action.index()];
                    let name = hierarchy.spelt(&action.name, action.span);
                    actions += &format!("{id} {name}{objects}\n");
                }
                Refinement::Method(method) => {
                    let (name, task) = networks.methods.keys()[method.index()].clone();
                    let span = networks.methods[method.index()].network.span;
                    let method = hierarchy.spelt(&name, span);
                    let span = networks.tasks[task.index()].span;
                    let task = hierarchy.spelt(hierarchy.task_name(task), span);
                    tasks += &format!("{id} {task}{objects} -> {method}{children}\n");
                }
            }
        }
        actions + &tasks + "<==\n"
    }
}

impl Hierarchy {
    /// A name in the case that its declaration has, since the competition's verifier minds that.
    fn spelt<'h>(&'h self, name: &'h str, span: Span) -> &'h str {
        let source = self.model.sources.get(span.file as usize);
        let written = source.and_then(|source| source.text().get(span.range()));
        written
            .filter(|written| written.to_lowercase() == name)
            .unwrap_or(name)
    }
}
