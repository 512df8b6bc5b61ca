//! A bound on the rewards that a limited resource must pay for, as health does for kills.
//!
//! Each such reward is an *item* that can be had once, and uses up some of the resource. What can be spent is what
//! the resource has above its floor, and all that the unused supplies can add.

use super::scoring::Scoring;
use crate::simulator::{Reward, Rewards};
use crate::worth::Worth;
use indexmap::IndexMap;
use questlab_task::{Literal, OpId, QueryInstance, Resource, StateRef, Variable};
use std::collections::HashSet;

/// Sums of amounts may be off by this share.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy)]
struct Item {
    /// It holds until the item is taken.
    is_left: Literal,
    /// In the units of a [`Worth`].
    prize: f64,
    /// The least that taking it uses up.
    weight: f64,
    /// Whether the prize is paid at the end, and so also where the item is gone.
    is_paid_at_end: bool,
}

pub(super) struct Knapsack {
    resource: Resource,
    /// Each holds until it is used, and adds at most so much.
    supplies: IndexMap<Literal, f64>,
    /// The best prize for its weight first.
    by_value: Vec<Item>,
    lightest_first: Vec<Item>,
    /// The rewards without the items.
    pub(super) rest: Rewards<QueryInstance>,
}

impl Knapsack {
    /// For the resource that rules out the most in this state, if any rules out something.
    pub(super) fn tightest(scoring: &Scoring<'_>, state: StateRef<'_>) -> Option<Self> {
        let ruled_out = |it: &Self| it.within(state, f64::INFINITY) - it.at(state).utility;
        let all = scoring.task().resources().into_iter();
        all.filter_map(|resource| Self::new(scoring, resource))
            .filter(|it| ruled_out(it) > 0.0)
            .max_by(|one, other| ruled_out(one).total_cmp(&ruled_out(other)))
    }

    /// `None` if the resource can be had again and again.
    fn new(scoring: &Scoring<'_>, resource: Resource) -> Option<Self> {
        let causes = &scoring.causes;
        let weight = |op: OpId| -resource.most_gain(op);
        let mut supplies = IndexMap::new();
        for &op in causes.operators.iter().filter(|&&op| weight(op) < 0.0) {
            let most = supplies.entry(causes.used_up(op).next()?).or_insert(0.0);
            *most = f64::max(*most, -weight(op));
        }
        let mut rest = scoring.rewards.clone();
        let mut items = IndexMap::new();
        // What an operator uses up may pay for one item only.
        let mut payers = HashSet::new();
        // An earner keeps the cost that other steps have, so that the rest still counts it as a step.
        let costs = rest.per_operator.iter().copied().filter(|&it| it <= 0.0);
        let step_cost = costs.reduce(f64::max).unwrap_or(0.0);
        for &op in &causes.operators {
            let reward = rest.per_operator[op.index()];
            if let Some(is_left) = causes
                .used_up(op)
                .next()
                .filter(|_| reward > 0.0 && weight(op) > 0.0)
            {
                let item = items.entry(is_left).or_insert(Item {
                    is_left,
                    prize: 0.0,
                    weight: f64::INFINITY,
                    is_paid_at_end: false,
                });
                item.prize = item
                    .prize
                    .max((Worth::new(reward, 0) - Worth::new(step_cost, 0)).utility);
                item.weight = item.weight.min(weight(op));
                rest.per_operator[op.index()] = step_cost;
                payers.insert(op);
            }
        }
        let mut items: Vec<_> = items.into_values().collect();
        let mut as_item = |reward: &Reward<QueryInstance>| {
            let condition = reward.gauge.condition();
            let (&[literal], []) = (condition.literals(), condition.tests()) else {
                return None;
            };
            let prize = reward
                .constant()
                .filter(|&it| it > 0.0 && !scoring.task().is_derived(literal.fact()))?;
            let makers = &causes.links(Variable::Fact(literal.fact())).writers;
            let least = makers.iter().map(|&op| weight(op)).reduce(f64::min)?;
            (least > 0.0 && !makers.iter().any(|op| payers.contains(op))).then(|| {
                payers.extend(makers);
                Item {
                    is_left: literal.negated(),
                    prize: Worth::new(prize, 0).utility,
                    weight: least,
                    is_paid_at_end: true,
                }
            })
        };
        rest.at_end
            .retain(|reward| as_item(reward).map(|item| items.push(item)).is_none());
        let mut lightest_first = items.clone();
        lightest_first.sort_by(|a, b| a.weight.total_cmp(&b.weight));
        items.sort_by(|a, b| (b.prize / b.weight).total_cmp(&(a.prize / a.weight)));
        Some(Self {
            resource,
            supplies,
            by_value: items,
            lightest_first,
            rest,
        })
    }

    /// No play from this state gets more from the items.
    pub(super) fn at(&self, state: StateRef<'_>) -> Worth {
        let unused = self.supplies.iter().filter(|&(&it, _)| state.satisfies(it));
        let capacity = self.resource.spare(state) + unused.map(|(_, amount)| amount).sum::<f64>();
        Worth {
            utility: self.within(state, capacity * (1.0 + ROUNDING)),
            steps: 0,
        }
    }

    /// The lower of two bounds: that with parts of items, and the best prize for as many as can fit.
    fn within(&self, state: StateRef<'_>, capacity: f64) -> f64 {
        let mut certain = 0.0;
        let mut in_parts = 0.0;
        let mut room = capacity;
        for item in &self.by_value {
            if state.satisfies(item.is_left) {
                in_parts += if item.weight <= room {
                    item.prize
                } else {
                    (item.prize * room.max(0.0) / item.weight).ceil()
                };
                room -= item.weight;
            } else if item.is_paid_at_end {
                certain += item.prize;
            }
        }
        let mut fitting = 0.0;
        let mut best_prize = 0.0_f64;
        let mut room = capacity;
        for item in self
            .lightest_first
            .iter()
            .filter(|it| state.satisfies(it.is_left))
        {
            best_prize = best_prize.max(item.prize);
            room -= item.weight;
            fitting += f64::from(room >= 0.0);
        }
        certain + in_parts.min(fitting * best_prize)
    }
}
