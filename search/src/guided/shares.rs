//! Deals out the rewards, so that each lands in a small abstraction that can tell when it is paid.
//!
//! A *share* is some rewards, with the variables beyond the frame that they depend on. A part of
//! the end condition that the frame forgets gets a share too, with no reward.

use super::causes::{Causes, Variables};
use super::scoring::{Plays, Scoring};
use crate::simulator::{Reward, Rewards};
use indexmap::IndexMap;
use questlab_task::{OpId, QueryInstance, Variable};

/// A share takes in all that can affect it, if that is no more variables than this.
const FEW: usize = 6;
/// Or else what is used up on the way to it, if that is no more than this.
const SOME: usize = 64;

#[derive(Default)]
pub(super) struct Share<'s> {
    /// The operators whose positive reward it has.
    earners: Vec<OpId>,
    per_step: Vec<&'s (Reward<QueryInstance>, Vec<bool>)>,
    per_state: Vec<&'s Reward<QueryInstance>>,
    at_end: Vec<&'s Reward<QueryInstance>>,
}

impl Share<'_> {
    pub(super) fn rewards(&self, dealt: &Rewards<QueryInstance>) -> Rewards<QueryInstance> {
        let all = &dealt.per_operator;
        let mut per_operator = vec![0.0; all.len()];
        for op in &self.earners {
            per_operator[op.index()] = all[op.index()];
        }
        Rewards {
            per_operator,
            per_step: self.per_step.iter().copied().cloned().collect(),
            per_state: self.per_state.iter().copied().cloned().collect(),
            at_end: self.at_end.iter().copied().cloned().collect(),
        }
    }
}

/// The shares, by the least variables that each needs. The frame's own is the first.
/// Without `penalties` there are fewer, and the bound is higher.
pub(super) fn shares<'s>(
    scoring: &Scoring<'_>,
    rewards: &'s Rewards<QueryInstance>,
    frame: &Variables,
    penalties: bool,
) -> IndexMap<Variables, Share<'s>> {
    let causes = &scoring.causes;
    let needs = |reward: &Reward<QueryInstance>| {
        let fluents = reward
            .gauge
            .value_fluents()
            .into_iter()
            .map(Variable::Fluent);
        causes.with_inputs(
            reward
                .gauge
                .condition()
                .variables()
                .into_iter()
                .chain(fluents),
            frame,
        )
    };
    let counts = |reward: &Reward<QueryInstance>| penalties || !reward.is_penalty();
    let mut shares = IndexMap::from([(Variables::new(), Share::default())]);
    for &op in causes
        .operators
        .iter()
        .filter(|op| rewards.per_operator[op.index()] > 0.0)
    {
        let once = causes.one_way_guards(op).into_iter().next();
        let guards = once.map_or_else(|| causes.guards(op), |guard| vec![guard]);
        shares
            .entry(causes.with_inputs(guards, frame))
            .or_default()
            .earners
            .push(op);
    }
    for earned in rewards.per_step.iter().filter(|(reward, _)| counts(reward)) {
        shares
            .entry(needs(&earned.0))
            .or_default()
            .per_step
            .push(earned);
    }
    for reward in rewards.per_state.iter().filter(|reward| counts(reward)) {
        shares
            .entry(needs(reward))
            .or_default()
            .per_state
            .push(reward);
    }
    for reward in rewards.at_end.iter().filter(|reward| counts(reward)) {
        shares.entry(needs(reward)).or_default().at_end.push(reward);
    }
    if scoring.plays == Plays::Finished {
        for variable in scoring.task().goal().variables() {
            shares
                .entry(causes.with_inputs([variable], frame))
                .or_default();
        }
    }
    shares
}

/// All that any operator needs. With these a share knows which steps can fill a wait, and so a
/// reward for passing time is not earned for ever.
pub(super) fn everything(causes: &Causes<'_>, least: &Variables, frame: &Variables) -> Variables {
    let needs = causes
        .operators
        .iter()
        .flat_map(|&op| causes.precondition(op).variables());
    causes.with_inputs(needs.chain(least.iter().copied()), frame)
}

/// The sets of variables that could carry a share that needs `least`, the most telling first.
pub(super) fn carriers(
    causes: &Causes<'_>,
    least: &Variables,
    frame: &Variables,
) -> Vec<Variables> {
    let seeds = || least.iter().copied();
    let all = causes.upstream(seeds(), frame, FEW);
    let used_up = causes.closure(seeds(), frame, SOME, |op| causes.guards(op));
    let mut carriers: Vec<_> = [all, used_up, Some(least.clone())]
        .into_iter()
        .flatten()
        .collect();
    carriers.dedup();
    carriers
}
