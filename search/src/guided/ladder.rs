//! Bounds that grow with the search: a small frame first, and a larger one only when a search
//! has spent about as much as that will cost.

use super::bound::Bound;
use super::frame::Frame;
use super::scoring::Scoring;
use super::shares::shares;
use std::sync::Arc;

const FIRST_RUNG: usize = 2_000;
const GROWTH: usize = 8;
/// The values of a bound may take so many entries for each state of the budget.
pub(super) const ENTRIES_PER_STATE: usize = 16;

pub(super) struct Ladder {
    /// The budget of the latest frame.
    rung: usize,
    pub(super) frame: Arc<Frame>,
    /// The best so far. Some utilities have none.
    pub(super) bound: Option<Bound>,
    /// About how many entries a bound takes for each state of its frame.
    breadth: usize,
}

impl Ladder {
    pub(super) fn new(scoring: &Scoring<'_>, max_states: usize) -> Self {
        let rung = FIRST_RUNG.min(max_states);
        let frame = Arc::new(Frame::choose(&scoring.causes, rung));
        let entries = max_states.saturating_mul(ENTRIES_PER_STATE);
        let bound = Bound::new(scoring, Arc::clone(&frame), entries);
        let breadth = 2 * shares(scoring, &scoring.rewards, &frame.variables, true).len();
        Self {
            rung,
            frame,
            bound,
            breadth,
        }
    }

    fn highest_rung(&self, max_states: usize) -> usize {
        (max_states / 2).min(max_states.saturating_mul(ENTRIES_PER_STATE) / self.breadth)
    }

    /// The states that a search should try before a climb. `None` at the top.
    pub(super) fn patience(&self, max_states: usize) -> Option<usize> {
        let can_climb = !self.frame.is_complete && self.rung < self.highest_rung(max_states);
        can_climb.then_some(self.rung * GROWTH)
    }

    pub(super) fn climb(&mut self, scoring: &Scoring<'_>, max_states: usize) {
        self.rung = (self.rung * GROWTH).min(self.highest_rung(max_states));
        let frame = Frame::choose(&scoring.causes, self.rung);
        if frame.variables != self.frame.variables {
            self.frame = Arc::new(frame);
            let entries = max_states.saturating_mul(ENTRIES_PER_STATE);
            self.bound =
                Bound::new(scoring, Arc::clone(&self.frame), entries).or(self.bound.take());
        }
    }
}
