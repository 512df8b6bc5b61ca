//! When to prepare. Searching pays for it: each piece waits for searching in proportion to its
//! work, and the longer the less that the last ones achieved.

/// A few milliseconds.
const FIRST_PHASE: u64 = 1_500_000;
/// So many phases are too short to judge.
const UNJUDGED_PHASES: u32 = 4;
const FIRST_WAIT: f64 = 0.7;

pub(super) struct Pace {
    pub(super) phase: u32,
    searched: u64,
    /// The searching that each unit of preparation waits for.
    wait: f64,
    /// The recent orders that raised no estimate.
    misses: u32,
    next_phase: u64,
    next_order: u64,
}

impl Pace {
    pub(super) fn new() -> Self {
        Self {
            phase: 0,
            searched: 0,
            wait: FIRST_WAIT,
            misses: 0,
            next_phase: 0,
            next_order: 0,
        }
    }

    #[inline]
    pub(super) fn count_search(&mut self, work: u64) {
        self.searched += work;
    }

    pub(super) fn is_phase_due(&self) -> bool {
        self.searched >= self.next_phase
    }

    pub(super) fn is_order_due(&self) -> bool {
        self.searched >= self.next_order
    }

    /// For each kind of abstraction in the next phase.
    pub(super) fn budget(&self) -> u64 {
        FIRST_PHASE << self.phase.min(30)
    }

    /// `raised` is the share of some states whose estimates rose during the phase before.
    pub(super) fn after_phase(&mut self, work: u64, raised: f64) {
        if self.phase >= UNJUDGED_PHASES {
            self.wait *= match raised {
                ..0.1 => 2.5,
                0.1..0.4 => 1.5,
                _ => 1.0,
            };
        }
        self.next_phase = self
            .searched
            .saturating_add((work.max(self.budget()) as f64 * self.wait) as u64);
        self.phase += 1;
        self.misses = 0;
    }

    pub(super) fn after_order(&mut self, work: u64, has_raised: bool) {
        self.misses = if has_raised {
            self.misses / 2
        } else {
            self.misses + 1
        };
        let wait = self.wait * f64::from(1 + self.misses);
        self.next_order = self.searched.saturating_add((work as f64 * wait) as u64);
    }
}
