//! An upper bound on the rest of a play: the sum of the values of all shares of its rewards.
//!
//! That ignores the step limit. Where the limit binds, a second sum charges a price for each
//! step and refunds it for all the steps that are left, which is a Lagrangian bound. Where a resource
//! binds, a third sum leaves to a [`Knapsack`] the rewards that it must pay for.

use super::causes::Variables;
use super::frame::Frame;
use super::knapsack::Knapsack;
use super::product::{Product, Unused, Values};
use super::scoring::Scoring;
use super::shares::{carriers, everything, shares};
use crate::StateId;
use crate::simulator::{Reward, Rewards};
use crate::worth::Worth;
use questlab_task::{QueryInstance, State};
use std::iter::once_with;
use std::sync::Arc;

/// A share may multiply the frame by so much to be more telling.
const LOCAL_STATES: usize = 64;
/// So many prices are tried, by bisection.
const PRICES: usize = 4;

pub(super) struct Bound {
    frame: Arc<Frame>,
    max_entries: usize,
    care: Care,
    plain: Sum,
    priced: Option<Sum>,
    rationed: Option<(Knapsack, Sum)>,
    /// For each state of the frame, the fewest steps in which a play can stop.
    distances: Vec<u32>,
}

/// What a bound knows of a state.
#[derive(Clone, Copy)]
pub(super) struct Prospect {
    /// No play from there is worth more.
    pub(super) rest: Worth,
    /// None stops in fewer steps.
    pub(super) distance: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Care {
    /// No penalty counts, and shares are as small as they can be.
    Rough,
    Thorough,
}

struct Sum {
    /// What each step is charged beyond its own cost.
    price: f64,
    shares: Vec<Values>,
}

impl Sum {
    fn new(
        scoring: &Scoring<'_>,
        rewards: &Rewards<QueryInstance>,
        frame: &Frame,
        max_entries: usize,
        care: Care,
        price: f64,
    ) -> Option<Self> {
        let per_operator = &rewards.per_operator;
        let mut unused = Unused::new(frame, |op| per_operator[op.index()].min(0.0) - price);
        let dealt = shares(scoring, rewards, &frame.variables, care == Care::Thorough);
        let modest = LOCAL_STATES * frame.states.count().max(LOCAL_STATES);
        let mut solved = Vec::new();
        let mut entries_left = max_entries;
        for (least, share) in &dealt {
            let rewards = share.rewards(rewards);
            let fair = (2 * entries_left / (dealt.len() - solved.len())).min(entries_left);
            let mut carriers = carriers(&scoring.causes, least, &frame.variables);
            if care == Care::Rough {
                carriers.reverse();
            }
            let last_resort = once_with(|| everything(&scoring.causes, least, &frame.variables));
            let values = carriers
                .into_iter()
                .chain(last_resort)
                .find_map(|variables| {
                    let is_least = variables == *least && care == Care::Thorough;
                    let allowed = if is_least { fair } else { fair.min(modest) };
                    Product::explore(scoring, frame, &variables, &rewards, &unused, allowed)?
                        .saturate(&mut unused)
                })?;
            entries_left -= values.entries();
            solved.push(values);
        }
        Some(Self {
            price,
            shares: solved,
        })
    }

    #[inline]
    fn at(&self, key: &[u64], in_frame: StateId, frame: &Frame, steps_left: u32) -> Worth {
        let refund = Worth::new(self.price, 0).utility * f64::from(steps_left);
        let values = self
            .shares
            .iter()
            .map(|share| share.at(key, in_frame, frame));
        values.fold(
            Worth {
                utility: refund,
                steps: 0,
            },
            |sum, value| sum + value,
        )
    }
}

impl Bound {
    /// `None` if its values would take more than `max_entries`, or if in some abstraction a loop pays.
    pub(super) fn new(
        scoring: &Scoring<'_>,
        frame: Arc<Frame>,
        max_entries: usize,
    ) -> Option<Self> {
        Self::build(scoring, frame, max_entries, Care::Thorough)
    }

    /// A bound that is quick to make, since it has no frame and counts no penalty.
    pub(super) fn rough(scoring: &Scoring<'_>, max_entries: usize) -> Option<Self> {
        Self::build(
            scoring,
            Arc::new(Frame::empty(&scoring.causes)),
            max_entries,
            Care::Rough,
        )
    }

    fn build(
        scoring: &Scoring<'_>,
        frame: Arc<Frame>,
        max_entries: usize,
        care: Care,
    ) -> Option<Self> {
        let plain = Sum::new(scoring, &scoring.rewards, &frame, max_entries, care, 0.0)?;
        let distances = distances(scoring, &frame)?;
        Some(Self {
            frame,
            max_entries,
            care,
            plain,
            priced: None,
            rationed: None,
            distances,
        })
    }

    /// Whether it knows exactly which states can reach the end.
    pub(super) fn is_informed(&self) -> bool {
        self.frame.is_complete
    }

    /// What a step is worth where steps are scarce, and else 0.
    pub(super) fn price(&self) -> f64 {
        self.priced.as_ref().map_or(0.0, |sum| sum.price)
    }

    /// Finds the price that bounds this state best, unless it has one. Returns whether it did.
    pub(super) fn set_price(
        &mut self,
        scoring: &Scoring<'_>,
        key: &[u64],
        steps_left: u32,
    ) -> bool {
        let frame = &*self.frame;
        let Some(in_frame) = frame.states.find_masked(key, &frame.mask) else {
            return false;
        };
        let Rewards {
            per_operator,
            at_end,
            ..
        } = &scoring.rewards;
        let prizes = per_operator
            .iter()
            .copied()
            .chain(at_end.iter().filter_map(Reward::constant));
        let mut too_low = 0.0;
        let mut too_high = prizes.fold(0.0, f64::max);
        if self.priced.is_some() || too_high == 0.0 {
            return false;
        }
        let mut lowest = Worth::UNBOUNDED;
        for _ in 0..PRICES {
            let price = Worth::new((2.0 * too_low + too_high) / 3.0, 0).reward();
            let Some(sum) = Sum::new(
                scoring,
                &scoring.rewards,
                frame,
                self.max_entries,
                Care::Thorough,
                price,
            ) else {
                break;
            };
            let rest = sum.at(key, in_frame, frame, steps_left);
            if rest.steps > steps_left as i32 {
                too_low = price;
            } else {
                too_high = price;
            }
            if rest < lowest {
                lowest = rest;
                self.priced = Some(sum);
            }
        }
        self.priced.is_some()
    }

    /// Looks for a resource that rules out some rewards in this state, unless it has one. Returns whether it found one.
    pub(super) fn ration(&mut self, scoring: &Scoring<'_>, state: &State) -> bool {
        if self.rationed.is_some() {
            return false;
        }
        self.rationed = Knapsack::tightest(scoring, state.view()).and_then(|knapsack| {
            let rest = Sum::new(
                scoring,
                &knapsack.rest,
                &self.frame,
                self.max_entries,
                self.care,
                0.0,
            )?;
            Some((knapsack, rest))
        });
        self.rationed.is_some()
    }

    #[inline]
    fn unlimited(&self, key: &[u64], state: &State, in_frame: StateId) -> Worth {
        let plain = self.plain.at(key, in_frame, &self.frame, 0);
        match &self.rationed {
            Some((knapsack, rest)) => {
                plain.min(knapsack.at(state.view()) + rest.at(key, in_frame, &self.frame, 0))
            }
            None => plain,
        }
    }

    /// For any number of steps. `None` if no play of its kind goes through this state, whose projected key comes first.
    #[inline]
    pub(super) fn at(&self, key: &[u64], state: &State) -> Option<Prospect> {
        self.prospect(key, |in_frame| self.unlimited(key, state, in_frame))
    }

    /// The same for at most `steps_left`.
    #[inline]
    pub(super) fn within(&self, key: &[u64], state: &State, steps_left: u32) -> Option<Prospect> {
        let lowest = |in_frame| {
            let priced = self
                .priced
                .iter()
                .map(|sum| sum.at(key, in_frame, &self.frame, steps_left));
            priced.fold(self.unlimited(key, state, in_frame), Worth::min)
        };
        self.prospect(key, lowest)
            .filter(|found| found.distance <= steps_left)
    }

    #[inline]
    fn prospect(&self, key: &[u64], rest: impl FnOnce(StateId) -> Worth) -> Option<Prospect> {
        let in_frame = self.frame.states.find_masked(key, &self.frame.mask)?;
        let rest = rest(in_frame);
        rest.is_possible().then(|| Prospect {
            rest,
            distance: self.distances[in_frame.index()],
        })
    }
}

fn distances(scoring: &Scoring<'_>, frame: &Frame) -> Option<Vec<u32>> {
    let nothing = Rewards::new(scoring.task().operators().len());
    let mut unused = Unused::new(frame, |_| 0.0);
    let product = Product::explore(
        scoring,
        frame,
        &Variables::new(),
        &nothing,
        &unused,
        usize::MAX,
    )?;
    let values = product.saturate(&mut unused)?;
    let states = (0..frame.states.count()).map(StateId::new);
    Some(
        states
            .map(|state| values.in_frame(state).steps as u32)
            .collect(),
    )
}
