//! What HDDL adds to a model: compound tasks, the methods that break them down, and the tasks to do.

use crate::collections::hash::SymbolMap;
use crate::index_type;
use crate::lifted::{Action, ActionId, Formula, Model, Name, Signature, Span, Term, Variable};

index_type!(
    /// A compound task.
    pub TaskId
);
index_type!(
    /// A method.
    pub MethodId
);

/// What a subtask asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// An action.
    Action(ActionId),
    /// A compound task.
    Task(TaskId),
}

/// One part of a network.
#[derive(Clone, Debug)]
pub struct Subtask {
    /// What it asks for.
    pub callee: Callee,
    /// Its arguments.
    pub terms: Vec<Term>,
    /// The positions of those that must come right before it. They are all lower than its own.
    pub after: Vec<usize>,
    /// Its position in the text.
    pub written_at: usize,
    /// Where it is written.
    pub span: Span,
}

/// The body of a method, or the problem's `:htn`.
#[derive(Clone, Debug, Default)]
pub struct Network {
    /// First come those that its task or a subtask names.
    pub variables: Vec<Variable>,
    /// How many those are.
    pub named: usize,
    /// A conjunction, with the `:constraints`.
    pub precondition: Vec<Formula>,
    /// Each comes after all that it waits for.
    pub subtasks: Vec<Subtask>,
    /// Where the method's name is written.
    pub span: Span,
}

/// One way to do a compound task.
#[derive(Clone, Debug)]
pub struct Method {
    /// The task.
    pub task: TaskId,
    /// The task's arguments, over the network's variables.
    pub terms: Vec<Term>,
    /// What it takes.
    pub network: Network,
}

/// The tasks and methods of a domain.
#[derive(Clone, Debug, Default)]
pub struct Networks {
    /// By [`TaskId`].
    pub tasks: SymbolMap<Name, Signature>,
    /// By [`MethodId`]. The key has the task, since two tasks may each have a method of one name.
    pub methods: SymbolMap<(Name, TaskId), Method>,
    /// The reader keeps `:htn` here until it has read all.
    pub(crate) root: Option<Network>,
}

/// A domain and its problem with a task network, ready to plan for or validate against.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    /// The actions, the objects, the initial state and the goal.
    pub model: Model,
    /// The compound tasks and their methods.
    pub networks: Networks,
    /// The tasks to do.
    pub root: Network,
}

/// What a domain and a problem turn out to be.
#[derive(Clone, Debug)]
pub enum Problem {
    /// PDDL.
    Flat(Box<Model>),
    /// HDDL: the problem has an `:htn`.
    Hierarchical(Box<Hierarchy>),
}

impl Network {
    /// Adds a subtask that waits for the last one.
    pub fn push_ordered(&mut self, callee: Callee, terms: Vec<Term>) {
        let written_at = self.subtasks.len();
        let after = written_at.checked_sub(1).into_iter().collect();
        self.subtasks.push(Subtask {
            callee,
            terms,
            after,
            written_at,
            span: Span::default(),
        });
    }

    /// For each subtask, those that must come right after it.
    pub fn followers(&self) -> Vec<Vec<usize>> {
        let mut followers = vec![Vec::new(); self.subtasks.len()];
        for (position, subtask) in self.subtasks.iter().enumerate() {
            for &earlier in &subtask.after {
                followers[earlier].push(position);
            }
        }
        followers
    }

    /// The first subtask that need not wait for the one before it, if there is one.
    pub fn first_unordered(&self) -> Option<&Subtask> {
        let mut later = self.subtasks.iter().enumerate().skip(1);
        later
            .find(|(position, subtask)| !subtask.after.contains(&(position - 1)))
            .map(|(_, it)| it)
    }
}

impl Hierarchy {
    /// Those of the methods, by [`MethodId`], and last the initial network.
    pub fn all_networks(&self) -> impl Iterator<Item = &Network> {
        let methods = self.networks.methods.values();
        methods.map(|method| &method.network).chain([&self.root])
    }

    /// Whether each network has just one order.
    pub fn is_totally_ordered(&self) -> bool {
        self.all_networks()
            .all(|network| network.first_unordered().is_none())
    }

    /// The parameters that a subtask gives values to.
    pub fn parameters(&self, callee: Callee) -> &[Variable] {
        match callee {
            Callee::Action(action) => {
                let action = &self.model.actions[action.index()];
                &action.parameters[..action.shown]
            }
            Callee::Task(task) => &self.networks.tasks[task.index()].parameters,
        }
    }

    /// A compound task's name.
    pub fn task_name(&self, task: TaskId) -> &Name {
        self.networks
            .tasks
            .get_index(task.index())
            .expect("ids index their own table")
            .0
    }

    /// The name of an action or of a compound task.
    pub fn name(&self, callee: Callee) -> &str {
        match callee {
            Callee::Action(action) => &self.model.actions[action.index()].name,
            Callee::Task(task) => self.task_name(task),
        }
    }

    /// The model, with a further action for each method: its precondition, and no effect.
    pub fn with_methods_as_actions(&self) -> Model {
        let mut model = self.model.clone();
        for ((name, _), Method { network, .. }) in &self.networks.methods {
            let mut action = Action::new(name, network.variables.clone());
            action.precondition.clone_from(&network.precondition);
            action.span = network.span;
            model.actions.push(action);
        }
        model
    }
}
