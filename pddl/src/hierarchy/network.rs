//! What HDDL adds to a model: compound tasks, the methods that break them down, and the tasks to do.

use crate::hash::SymbolMap;
use crate::model::{Formula, Name, Signature, Term, Variable};
use crate::sexpr::Span;

/// An action or a compound task, by its position among those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Action(usize),
    Task(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Subtask {
    pub(crate) callee: Callee,
    pub(crate) terms: Vec<Term>,
    /// The positions of those that must come right before it. They are all lower than its own.
    pub(crate) after: Vec<usize>,
    /// Its position in the text.
    pub(crate) written_at: usize,
    pub(crate) span: Span,
}

/// The body of a method, or the problem's `:htn`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    /// First come those that its task or a subtask names.
    pub(crate) variables: Vec<Variable>,
    pub(crate) named: usize,
    /// A conjunction, with the `:constraints`.
    pub(crate) precondition: Vec<Formula>,
    pub(crate) subtasks: Vec<Subtask>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub(crate) task: usize,
    pub(crate) terms: Vec<Term>,
    pub(crate) network: Network,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Networks {
    pub(crate) tasks: SymbolMap<Name, Signature>,
    /// By name and task, since two tasks may each have a method of one name.
    pub(crate) methods: SymbolMap<(Name, usize), Method>,
    pub(crate) root: Option<Network>,
}

impl Network {
    /// For each subtask, those that must come right after it.
    pub(crate) fn followers(&self) -> Vec<Vec<usize>> {
        let mut followers = vec![Vec::new(); self.subtasks.len()];
        for (position, subtask) in self.subtasks.iter().enumerate() {
            for &earlier in &subtask.after {
                followers[earlier].push(position);
            }
        }
        followers
    }

    /// The first subtask that need not wait for the one before it, if there is one.
    pub(crate) fn first_unordered(&self) -> Option<&Subtask> {
        let mut later = self.subtasks.iter().enumerate().skip(1);
        later.find(|(position, subtask)| !subtask.after.contains(&(position - 1))).map(|(_, it)| it)
    }
}
