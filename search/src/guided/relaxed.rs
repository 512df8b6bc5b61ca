//! An estimate of the rest of a play from a relaxed plan, with the rewards as soft goals.
//!
//! It is no bound. But it sees every variable, so it guides where the frame had to forget much.

use super::bound::Prospect;
use super::scoring::Scoring;
use crate::planner::SoftGoals;
use crate::simulator::{Gauge, Reward};
use crate::worth::Worth;
use indexmap::IndexMap;
use questlab_task::{Condition, OpId, QueryInstance, State};

/// To the relaxed planner, no step is dearer than so many of the cheapest.
const DEAREST_STEP: f64 = 100.0;

pub(super) struct Relaxed<'s> {
    planner: SoftGoals,
    /// For each operator of the planner's task, its reward if that is negative, and its step.
    charges: Vec<Worth>,
    /// What reaching each target earns.
    prizes: Vec<Worth>,
    price: f64,
    /// The rewards at the end that are not targets. They are taken to stay as they are.
    others: Vec<&'s Reward<QueryInstance>>,
}

impl<'s> Relaxed<'s> {
    /// Each step is charged `price`, and each step that is left is refunded.
    pub(super) fn new(scoring: &'s Scoring<'_>, price: f64) -> Self {
        let Scoring {
            rewards, causes, ..
        } = scoring;
        let earned = |op: &OpId| rewards.per_operator[op.index()];
        let mut targets = Vec::new();
        let mut prizes = Vec::new();
        // Operators that use up one thing are ways to one reward.
        let mut ways = IndexMap::<_, Vec<OpId>>::new();
        for &op in causes.operators.iter().filter(|op| earned(op) > 0.0) {
            if let Some(&guard) = causes.one_way_guards(op).first() {
                ways.entry(guard).or_default().push(op);
            }
        }
        for earners in ways.values() {
            targets.push(
                earners
                    .iter()
                    .map(|&op| causes.precondition(op))
                    .collect::<Vec<&Condition>>(),
            );
            prizes.push(Worth::new(
                earners.iter().map(earned).fold(0.0, f64::max) - price,
                1,
            ));
        }
        let mut others = Vec::new();
        for reward in &rewards.at_end {
            if let Some(prize) = reward.constant().filter(|&prize| prize > 0.0) {
                targets.push(vec![reward.gauge.condition()]);
                prizes.push(Worth::new(prize, 0));
            } else {
                others.push(reward);
            }
        }
        let charges: Vec<_> = causes
            .operators
            .iter()
            .map(|op| earned(op).min(0.0) - price)
            .collect();
        let mildest = charges
            .iter()
            .copied()
            .filter(|&charge| charge < 0.0)
            .fold(f64::MIN, f64::max);
        let cost = |op: OpId| {
            (charges[op.index()] / mildest)
                .round()
                .clamp(1.0, DEAREST_STEP)
        };
        let task = scoring.task();
        let task = task.part(&causes.operators, task.initial_state().view(), task.goal());
        Self {
            planner: SoftGoals::new(&task.with_costs(cost), &targets),
            charges: charges
                .iter()
                .map(|&charge| Worth::new(charge, 1))
                .collect(),
            prizes,
            price,
            others,
        }
    }

    /// `None` if it is certain that no play finishes from there.
    pub(super) fn at(&mut self, state: &State, steps_left: u32) -> Option<Prospect> {
        let standing = self
            .others
            .iter()
            .map(|reward| reward.weight * reward.gauge.read(state));
        let mut rest = Worth::new(
            standing.sum::<f64>() + self.price * f64::from(steps_left),
            0,
        );
        let mut to_goal = 0;
        let can_finish = self.planner.plan(state.view(), |target, steps| {
            let cost = steps
                .iter()
                .fold(Worth::ZERO, |sum, op| sum + self.charges[op.index()]);
            rest = rest
                + match target {
                    Some(target) => (cost + self.prizes[target]).max(Worth::ZERO),
                    None => {
                        to_goal = steps.len() as u32;
                        cost
                    }
                };
        });
        can_finish.then_some(Prospect {
            rest,
            distance: to_goal,
        })
    }
}
