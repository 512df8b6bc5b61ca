//! How a search may end, and the limits that can end it.

use questlab_pddl::Cancellation;
use questlab_task::OpId;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, OnceLock};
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
    /// The counted work ran out.
    Work,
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
    /// Whether it is proved that no plan costs less.
    pub is_optimal: bool,
    /// What else was counted.
    pub statistics: Statistics,
}

/// What searches counted. Where there were several, the counts are sums.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// The first heuristic's estimate of the start, unless that is a dead end.
    pub initial_h: Option<f64>,
    /// The states that were estimated.
    pub evaluated: u64,
    /// The successors that were built, known ones included.
    pub generated: u64,
    /// In an A* that found an optimal plan, the states expanded with `g + h` below its cost.
    /// Unlike all expansions, they do not depend on how ties are broken.
    pub expanded_before_last_layer: Option<u64>,
}

impl Report {
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            expanded: 0,
            is_optimal: false,
            statistics: Statistics::default(),
        }
    }

    /// This report, with the work of a search that went before it or beside it.
    pub(crate) fn after(mut self, other: &Self) -> Self {
        let own = &mut self.statistics;
        own.initial_h = other.statistics.initial_h.or(own.initial_h);
        own.evaluated += other.statistics.evaluated;
        own.generated += other.statistics.generated;
        own.expanded_before_last_layer =
            own.expanded_before_last_layer.map(|it| it + other.expanded);
        self.expanded += other.expanded;
        self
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
    /// The most work that one search may do. It is counted, so it ends a search at the same point on
    /// every machine. A second is about 200 million.
    pub max_work: Option<u64>,
    /// About the most bytes that one search may hold in states and queues.
    pub max_memory: Option<u64>,
    /// Once searches that take turns hold about this much together, the largest ends. It never ends the last.
    pub crowded_memory: Option<u64>,
    /// About the most bytes that a heuristic may take for its tables. Without it they get a
    /// quarter of `max_memory`, and at most 1 GB.
    pub max_table_memory: Option<u64>,
    /// What [`Self::cancel`] sets. Give it to grounding too, and that stops as well.
    pub cancellation: Cancellation,
    shared: Arc<Shared>,
    /// Set when a parallel search has the answer.
    pub(crate) race: Option<Arc<AtomicBool>>,
}

#[derive(Debug, Default)]
struct Shared {
    expanded: AtomicU64,
    evaluated: AtomicU64,
    generated: AtomicU64,
    initial_h: OnceLock<f64>,
}

impl Limits {
    /// Stops every search under these limits.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Whether [`Self::cancel`] has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// The states expanded so far under these limits, which lags a little while a search runs.
    pub fn expanded(&self) -> u64 {
        self.shared.expanded.load(Relaxed)
    }

    /// The other counts so far, likewise.
    pub fn statistics(&self) -> Statistics {
        Statistics {
            initial_h: self.shared.initial_h.get().copied(),
            evaluated: self.shared.evaluated.load(Relaxed),
            generated: self.shared.generated.load(Relaxed),
            expanded_before_last_layer: None,
        }
    }

    /// Whether the deadline has passed or the search is cancelled. Long preparations ask this.
    pub fn is_over(&self) -> bool {
        matches!(self.check(0), Err(Limit::Time | Limit::Cancelled))
    }

    pub(crate) fn table_memory(&self) -> usize {
        let share = self
            .max_table_memory
            .or(self.max_memory.map(|most| most / 4));
        share.unwrap_or(u64::MAX).min(1 << 30) as usize
    }

    pub(crate) fn count(&self, expanded: u64, more: &Statistics) {
        self.shared.expanded.fetch_add(expanded, Relaxed);
        self.shared.evaluated.fetch_add(more.evaluated, Relaxed);
        self.shared.generated.fetch_add(more.generated, Relaxed);
        if let Some(estimate) = more.initial_h {
            self.shared.initial_h.get_or_init(|| estimate);
        }
    }

    pub(crate) fn check(&self, bytes: usize) -> Result<(), Limit> {
        if self.cancellation.is_cancelled()
            || self
                .race
                .as_ref()
                .is_some_and(|is_won| is_won.load(Relaxed))
        {
            Err(Limit::Cancelled)
        } else if self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Limit::Time)
        } else if bytes as u64 >= self.max_memory.unwrap_or(u64::MAX) {
            Err(Limit::Memory)
        } else {
            Ok(())
        }
    }
}
