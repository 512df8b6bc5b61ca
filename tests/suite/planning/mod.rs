//! Classical, numeric and hierarchical planning.

pub(crate) mod alternatives;
pub(crate) mod budgets;
pub(crate) mod finite;
pub(crate) mod hierarchy;
pub(crate) mod hierarchy_data;
#[cfg(unix)]
pub(crate) mod lifted;
mod limits;
pub(crate) mod metrics;
pub(crate) mod numeric;
pub(crate) mod optimal;
pub(crate) mod partial_order;
pub(crate) mod parts;
pub(crate) mod planner;
pub(crate) mod real_data;
