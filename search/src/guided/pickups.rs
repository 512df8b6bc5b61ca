//! Operators that apply once, harm nothing and pay for their own step, such as taking a coin.
//!
//! A finished play that takes such a *pickup* later is as good with it first, and one that never
//! does is better with it. So where steps are not limited, a pickup is taken as soon as it
//! applies, and no other order is tried.

use super::causes::{Variables, made_by, written_by};
use super::scoring::Scoring;
use crate::simulator::Reward;
use crate::worth::Worth;
use questlab_task::{Literal, OpId, Variable};
use std::collections::BTreeMap;

pub(super) struct Pickup {
    pub(super) op: OpId,
    /// What its step earns where no penalty applies.
    pub(super) reward: Worth,
}

/// Who would mind a change.
struct Stakes<'s> {
    scoring: &'s Scoring<'s>,
    /// What must not change, whichever way.
    untouchable: Variables,
    /// For each literal, the operators that may need it.
    needed_by: BTreeMap<Literal, Vec<OpId>>,
    /// For each literal, the operators that may make it true.
    made_by: BTreeMap<Literal, Vec<OpId>>,
    /// For each literal, the reward that it alone earns at the end.
    prizes: BTreeMap<Literal, f64>,
    /// The literals without which some reward may be lower.
    valued: Vec<Literal>,
}

/// The pickups, lowest id first.
pub(super) fn pickups(scoring: &Scoring<'_>) -> Vec<Pickup> {
    // Moving a step changes which states are counted. That is only known to be safe for penalties.
    if !scoring.rewards.running().all(Reward::is_penalty) {
        return Vec::new();
    }
    let stakes = Stakes::new(scoring);
    scoring
        .causes
        .operators
        .iter()
        .filter_map(|&op| stakes.pickup(op))
        .collect()
}

impl<'s> Stakes<'s> {
    fn new(scoring: &'s Scoring<'s>) -> Self {
        let task = scoring.task();
        let mut stakes = Self {
            scoring,
            untouchable: task.goal().variables().into_iter().collect(),
            needed_by: BTreeMap::new(),
            made_by: BTreeMap::new(),
            prizes: BTreeMap::new(),
            valued: Vec::new(),
        };
        stakes
            .untouchable
            .extend(task.rules().iter().flat_map(|rule| rule.body().variables()));
        for &op in &scoring.causes.operators {
            let operator = task.operator(op);
            let needed_by = &mut stakes.needed_by;
            operator
                .precondition()
                .for_each_literal(&mut |l| needed_by.entry(l).or_default().push(op));
            for literal in made_by(operator) {
                stakes.made_by.entry(literal).or_default().push(op);
            }
            for effect in operator.effects() {
                stakes.untouchable.extend(effect.condition().variables());
                stakes
                    .untouchable
                    .extend(effect.operands().into_iter().map(Variable::Fluent));
            }
        }
        for reward in scoring.rewards.running().chain(&scoring.rewards.at_end) {
            let condition = reward.gauge.condition();
            let mut fluents = reward.gauge.value_fluents();
            condition.for_each_comparison(&mut |comparison| fluents.extend(comparison.fluents()));
            stakes
                .untouchable
                .extend(fluents.into_iter().map(Variable::Fluent));
            match reward.constant() {
                None => stakes.untouchable.extend(condition.variables()),
                Some(worth) => condition.for_each_literal(&mut |literal| {
                    stakes.valued.push(if worth > 0.0 {
                        literal
                    } else {
                        literal.negated()
                    });
                }),
            }
        }
        stakes.valued.sort_unstable();
        for reward in &scoring.rewards.at_end {
            let condition = reward.gauge.condition();
            if let (&[literal], [], Some(worth)) =
                (condition.literals(), condition.tests(), reward.constant())
            {
                let wanted = if worth > 0.0 {
                    literal
                } else {
                    literal.negated()
                };
                *stakes.prizes.entry(wanted).or_default() += worth.abs();
            }
        }
        stakes
    }

    fn pickup(&self, op: OpId) -> Option<Pickup> {
        let task = self.scoring.task();
        let operator = task.operator(op);
        if self.scoring.causes.one_way_guards(op).is_empty() {
            return None;
        }
        let is_harmless = operator
            .effects()
            .iter()
            .all(|effect| effect.literals().is_empty())
            && written_by(operator).all(|variable| !self.untouchable.contains(&variable))
            && operator
                .literals()
                .iter()
                .all(|&literal| self.nobody_misses(literal.negated(), op))
            && self.shifts_are_welcome(op);
        if !is_harmless {
            return None;
        }
        let start = task.initial_state();
        let is_its_alone = |literal: &&Literal| {
            self.made_by[literal] == [op] && !start.view().satisfies(**literal)
        };
        let prizes = operator
            .literals()
            .iter()
            .filter(is_its_alone)
            .filter_map(|l| self.prizes.get(l));
        let reward = Worth::new(self.scoring.rewards.per_operator[op.index()], 1);
        let pays = reward + Worth::new(prizes.sum(), 0) > Worth::ZERO;
        pays.then_some(Pickup { op, reward })
    }

    /// Whether no reward and no operator but `op` wants a literal, and nothing brings it back.
    fn nobody_misses(&self, lost: Literal, op: OpId) -> bool {
        self.needed_by
            .get(&lost)
            .is_none_or(|needers| needers.iter().all(|&other| other == op))
            && !self.made_by.contains_key(&lost)
            && self.valued.binary_search(&lost).is_err()
    }

    /// Whether it only moves counters, and each in a way that fails no other precondition.
    fn shifts_are_welcome(&self, op: OpId) -> bool {
        let task = self.scoring.task();
        let mut fluents = task
            .operator(op)
            .effects()
            .iter()
            .flat_map(|effect| effect.fluents());
        fluents.all(|fluent| {
            let links = self.scoring.causes.links(Variable::Fluent(fluent));
            let Some(shift) = task.operator(op).shift(fluent) else {
                return false;
            };
            let mut is_welcome = links
                .writers
                .iter()
                .all(|&other| task.operator(other).shift(fluent).is_some());
            for &other in links.readers.iter().filter(|&&other| other != op) {
                task.operator(other)
                    .precondition()
                    .for_each_comparison(&mut |comparison| {
                        is_welcome &= !comparison.fluents().contains(&fluent)
                            || comparison.survives(fluent, shift);
                    });
            }
            is_welcome
        })
    }
}
