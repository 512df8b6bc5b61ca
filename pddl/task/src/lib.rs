//! A lifted model to a ground [`Task`] with bitset states, and what can be proved of such a task:
//! mutexes, variables, bounds and relevance.

pub mod candidate;
pub mod finite;
mod ground;
mod task;

pub use ground::{GroundOptions, Objective, Policy};
pub use task::{
    Bounds, Comparison, Condition, Effect, Expression, FactId, FluentId, Interval, Literal,
    Monotony, OpId, Operator, PatternTask, Projection, QueryInstance, Resource, Rule, State,
    StateRef, Sum, Task, Test, Update, Variable, byte_table,
};
