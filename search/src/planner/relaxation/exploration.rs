//! The cost of every proposition from a state, by a generalised Dijkstra search
//! (Bonet and Geffner 2001). An action costs the sum, or the maximum, of its preconditions.
//! For a numeric subgoal it is paid for as often as it must be repeated.

use super::proposition::{GOAL, Proposition};
use super::{Gain, Relaxation};
use crate::planner::collections::cost_queue::CostQueue;
use questlab_task::StateRef;

pub(crate) const UNREACHED: u32 = u32::MAX;

/// Sums of costs can grow exponentially, and stop here.
const CEILING: u32 = 1 << 30;

const COUNT_BITS: u32 = 26;

pub(crate) struct Exploration {
    pub(crate) costs: Vec<u32>,
    /// The action that first reached each proposition at its cost. [`UNREACHED`] if it held.
    pub(crate) supporters: Vec<u32>,
    /// How often each proposition's supporter must be repeated.
    pub(crate) repeats: Vec<u32>,
    pub(crate) shortfalls: Vec<f64>,
    /// For each subgoal, the least that any action pays for each unit that it adds.
    prices: Vec<f64>,
    /// For each action, its cost so far above [`COUNT_BITS`] that count its unmet preconditions.
    tallies: Vec<u64>,
    first_tallies: Vec<u64>,
    queue: CostQueue,
    batch: Vec<Proposition>,
    ready: Vec<u32>,
}

fn prices(relaxation: &Relaxation) -> Vec<f64> {
    if relaxation.subgoals.is_empty() {
        return Vec::new();
    }
    let mut prices = vec![f64::INFINITY; relaxation.proposition_count()];
    for (action, &cost) in (0..).zip(&relaxation.costs) {
        for (effect, gain) in relaxation.gains(action) {
            let price = if let Gain::Constant(gain) = gain {
                f64::from(cost) / gain
            } else {
                0.0
            };
            prices[effect as usize] = prices[effect as usize].min(price);
        }
    }
    prices
}

impl Exploration {
    pub(crate) fn new(relaxation: &Relaxation) -> Self {
        let parts = relaxation.costs.iter().zip(&relaxation.precondition_counts);
        let tallies: Vec<_> = parts
            .map(|(&cost, &count)| u64::from(cost) << COUNT_BITS | u64::from(count))
            .collect();
        Self {
            costs: vec![UNREACHED; relaxation.proposition_count()],
            supporters: vec![UNREACHED; relaxation.proposition_count()],
            repeats: vec![1; relaxation.proposition_count()],
            shortfalls: vec![0.0; relaxation.proposition_count()],
            prices: prices(relaxation),
            ready: vec![0; tallies.len() + 1],
            first_tallies: tallies.clone(),
            tallies,
            queue: CostQueue::new(),
            batch: Vec::new(),
        }
    }

    /// Bars an action by one more precondition that never holds, or lifts such a bar.
    pub(crate) fn set_barred(&mut self, action: u32, is_barred: bool) {
        let tally = &mut self.first_tallies[action as usize];
        *tally = if is_barred { *tally + 1 } else { *tally - 1 };
    }

    /// After a run that summed: an action's cost with that of its preconditions, if it was reached.
    pub(crate) fn action_cost(&self, action: u32) -> Option<u64> {
        let tally = self.tallies[action as usize];
        (tally & ((1 << COUNT_BITS) - 1) == 0).then_some(tally >> COUNT_BITS)
    }

    /// The cost of the goal. With `to_the_end`, dearer propositions get their costs too.
    pub(crate) fn run<const SUM: bool>(
        &mut self,
        relaxation: &Relaxation,
        state: StateRef<'_>,
        to_the_end: bool,
    ) -> Option<u32> {
        let Self {
            costs,
            supporters,
            repeats,
            shortfalls,
            prices,
            tallies,
            first_tallies,
            queue,
            batch,
            ready,
        } = self;
        let is_numeric = !relaxation.subgoals.is_empty();
        let costs = &mut costs[..];
        let supporters = &mut supporters[..];
        let tallies = &mut tallies[..];
        let ready = &mut ready[..];
        costs.fill(UNREACHED);
        tallies.copy_from_slice(first_tallies);
        queue.clear();
        relaxation.for_each_true(state, shortfalls, |proposition| {
            (
                costs[proposition as usize],
                supporters[proposition as usize],
            ) = (0, UNREACHED);
            queue.push(0, proposition);
        });
        // The goal has one action, so its first cost is final.
        while (to_the_end || costs[GOAL as usize] == UNREACHED)
            && let Some(cost) = queue.pop_batch(batch)
        {
            let (summand, base) = if SUM {
                (u64::from(cost), 0)
            } else {
                (0, u64::from(cost))
            };
            let step = (summand << COUNT_BITS).wrapping_sub(1);
            let mut count = 0;
            for &proposition in batch.iter().filter(|&&p| costs[p as usize] == cost) {
                // Whether an action is ready cannot be predicted, so this loop does not branch on it.
                for &action in relaxation.consumers.get(proposition) {
                    let tally = tallies[action as usize].wrapping_add(step);
                    (tallies[action as usize], ready[count]) = (tally, action);
                    count += usize::from(tally & ((1 << COUNT_BITS) - 1) == 0);
                }
            }
            for &action in &ready[..count] {
                let after = (base + (tallies[action as usize] >> COUNT_BITS))
                    .clamp(cost.into(), CEILING.into()) as u32;
                if !is_numeric {
                    for &effect in relaxation.effects.get(action) {
                        if after < costs[effect as usize] {
                            (costs[effect as usize], supporters[effect as usize]) = (after, action);
                            queue.push(after, effect);
                        }
                    }
                    continue;
                }
                let once = f64::from(relaxation.costs[action as usize]);
                for (effect, gain) in relaxation.gains(action) {
                    let index = effect as usize;
                    if after >= costs[index] {
                        continue;
                    }
                    let steps = gain.steps(effect, shortfalls).ceil();
                    // Cheaper actions may take over after the first step, so hmax pays the best price.
                    let in_all = if SUM {
                        steps * once
                    } else {
                        (shortfalls[index] * prices[index] - 1e-6).ceil().max(once)
                    };
                    let total = (f64::from(after) + in_all - once).min(CEILING.into()) as u32;
                    if total < costs[index] {
                        (costs[index], supporters[index]) = (total, action);
                        repeats[index] = steps as u32;
                        queue.push(total, effect);
                    }
                }
            }
        }
        Some(costs[GOAL as usize]).filter(|&cost| cost != UNREACHED)
    }
}
