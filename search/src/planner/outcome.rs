//! How a search may end, and the limits that can end it.

use questlab_pddl::OpId;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// A sequence of operators that reaches the goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The operators, in order.
    pub steps: Vec<OpId>,
    /// Their total cost.
    pub cost: f64,
}

/// The limit that ended a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// The deadline passed.
    Time,
    /// The expansions ran out.
    Expansions,
    /// The states filled the memory allowed.
    Memory,
    /// The caller asked to stop.
    Cancelled,
}

/// Every way a search can end. A spent budget is not a proof.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// A plan was found.
    Solved(Plan),
    /// It is proved that there is no plan, or none within the cost bound.
    Unsolvable,
    /// The search ended without a plan or a proof.
    GaveUp,
    /// A limit was reached.
    OutOfBudget(Limit),
}

/// The result of a search.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub outcome: Outcome,
    /// The states expanded.
    pub expanded: u64,
    /// Whether a [`Strategy`](super::Strategy) has proved that no plan costs less.
    pub is_optimal: bool,
}

impl Report {
    pub(super) fn new(outcome: Outcome, expanded: u64) -> Self {
        Self { outcome, expanded, is_optimal: false }
    }
}

/// When to stop. The default is never. Clones share [`Self::cancel`] and [`Self::expanded`], so
/// another thread can watch and stop a search.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// The time at which to stop.
    pub deadline: Option<Instant>,
    /// The most states that one search may expand.
    pub max_expansions: Option<u64>,
    /// About the most bytes that one search may hold in states and queues.
    pub max_memory: Option<u64>,
    shared: Arc<Shared>,
    /// Set when a rival configuration has the answer.
    pub(super) race: Option<Arc<AtomicBool>>,
}

#[derive(Debug, Default)]
struct Shared {
    is_cancelled: AtomicBool,
    expanded: AtomicU64,
}

impl Limits {
    /// Stops every search under these limits.
    pub fn cancel(&self) {
        self.shared.is_cancelled.store(true, Relaxed);
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.shared.is_cancelled.load(Relaxed)
    }

    /// The states expanded so far under these limits, which lags a little while a search runs.
    pub fn expanded(&self) -> u64 {
        self.shared.expanded.load(Relaxed)
    }

    pub(super) fn count(&self, expanded: u64) {
        self.shared.expanded.fetch_add(expanded, Relaxed);
    }

    pub(super) fn check(&self, bytes: usize) -> Result<(), Limit> {
        if self.shared.is_cancelled.load(Relaxed)
            || self.race.as_ref().is_some_and(|is_won| is_won.load(Relaxed))
        {
            Err(Limit::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Limit::Time)
        } else if bytes as u64 >= self.max_memory.unwrap_or(u64::MAX) {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }
}
