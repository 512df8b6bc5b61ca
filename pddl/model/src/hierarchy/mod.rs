//! Hierarchical tasks in HDDL (Höller et al. 2020): a model, with tasks to break down into its actions.

mod decomposition;
mod network;

pub use decomposition::{Decomposition, DecompositionNode, Refinement};
pub use network::{
    Callee, Hierarchy, Method, MethodId, Network, Networks, Problem, Subtask, TaskId,
};
