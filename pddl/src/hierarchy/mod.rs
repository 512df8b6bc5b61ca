//! Hierarchical tasks in HDDL (Höller et al. 2020): a model, with tasks to break down into its actions.

mod composition;
mod facts;
mod inference;
pub(crate) mod network;
mod plan;
#[doc(hidden)]
#[allow(missing_docs)]
pub mod progression;
mod query;

pub(crate) use plan::Entry;
pub use plan::HierarchicalPlan;

use crate::model::{Model, Variable};
use crate::sexpr::Span;
use network::{Callee, Network, Networks};

/// A domain and its problem with a task network, checked and ready to plan for or validate against.
#[derive(Clone, Debug)]
pub struct Hierarchy {
    pub(crate) model: Model,
    pub(crate) networks: Networks,
    pub(crate) root: Network,
}

/// What a domain and a problem turn out to be.
#[derive(Clone, Debug)]
pub enum Problem {
    /// PDDL.
    Flat(Box<Model>),
    /// HDDL: the problem has an `:htn`.
    Hierarchical(Box<Hierarchy>),
}

impl Hierarchy {
    /// The actions, the objects, the initial state and the goal, without the tasks.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn parameters(&self, callee: Callee) -> &[Variable] {
        match callee {
            Callee::Action(action) => {
                &self.model.actions[action].parameters[..self.model.actions[action].shown]
            }
            Callee::Task(task) => &self.networks.tasks[task].parameters,
        }
    }

    pub(crate) fn name(&self, callee: Callee) -> &str {
        match callee {
            Callee::Action(action) => &self.model.actions[action].name,
            Callee::Task(task) => self.networks.tasks.get_index(task).map_or("", |(name, _)| name),
        }
    }

    /// A name in the case that its declaration has, since the competition's verifier minds that.
    fn spelling(&self, span: Span) -> &str {
        &self.model.sources[span.file as usize].text()[span.range()]
    }
}
