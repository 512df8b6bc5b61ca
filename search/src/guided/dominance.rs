//! Dominance on resources: a state with the same facts and more fuel, reached for no less utility, is as good.
//!
//! That holds for the fluents that are [monotone](Task::monotony) and that no reward prefers to be lower. It holds
//! for finished plays only, since a dead end may be what an unfinished one is after.

use crate::Registry;
use crate::simulator::Rewards;
use questlab_task::{FluentId, Monotony, OpId, Projection, QueryInstance, Task, Variable};

/// The fluents that states are compared by, each with 1 if more is better and -1 if less is.
#[derive(Default)]
pub(super) struct Dominance(Vec<(FluentId, f64)>);

impl Dominance {
    pub(super) fn new(
        task: &Task,
        operators: &[OpId],
        projection: &Projection,
        rewards: &Rewards<QueryInstance>,
    ) -> Self {
        let all = || rewards.running().chain(&rewards.at_end);
        let mut fluents = task.monotony(operators, all().map(|it| it.gauge.condition()));
        for fluent in rewards.running().flat_map(|it| it.gauge.value_fluents()) {
            fluents[fluent.index()] = Monotony::NONE;
        }
        for reward in &rewards.at_end {
            for fluent in reward.gauge.value_fluents() {
                let gain = reward
                    .gauge
                    .value_slope(fluent)
                    .map(|it| it * reward.weight);
                let one = &mut fluents[fluent.index()];
                one.more_is_as_good &= gain.is_some_and(|gain| gain >= 0.0);
                one.less_is_as_good &= gain.is_some_and(|gain| gain <= 0.0);
            }
        }
        let signed = |(fluent, monotony): (FluentId, Monotony)| match monotony {
            _ if !projection.has(Variable::Fluent(fluent)) => None,
            Monotony::NONE => None,
            _ if monotony.more_is_as_good => Some((fluent, 1.0)),
            _ => Some((fluent, -1.0)),
        };
        let ids = (0..).map(FluentId::new);
        Self(ids.zip(fluents).filter_map(signed).collect())
    }

    /// Whether the first key has at least as much of each resource as the second.
    pub(super) fn has_as_much(&self, one: &[u64], other: &[u64]) -> bool {
        self.0.iter().all(|&(fluent, sign)| {
            let [one, other] = [one, other].map(|key| key[fluent.index()]);
            one == other || sign * f64::from_bits(one) > sign * f64::from_bits(other)
        })
    }
}

/// For the states that differ only in resources, the labels that no other dominates.
pub(super) struct Fronts<'d, L> {
    dominance: &'d Dominance,
    /// Keys without their resources.
    rests: Registry,
    fronts: Vec<Vec<L>>,
    rest: Vec<u64>,
}

impl<'d, L> Fronts<'d, L> {
    /// `None` if there is no resource to compare.
    pub(super) fn new(dominance: &'d Dominance, key_words: usize) -> Option<Self> {
        (!dominance.0.is_empty()).then(|| Self {
            dominance,
            rests: Registry::new(key_words),
            fronts: Vec::new(),
            rest: vec![0; key_words],
        })
    }

    /// The front that a state belongs to.
    pub(super) fn of(&mut self, key: &[u64]) -> &mut Vec<L> {
        self.rest.copy_from_slice(key);
        for (fluent, _) in &self.dominance.0 {
            self.rest[fluent.index()] = 0;
        }
        let (id, is_new) = self.rests.insert(&self.rest);
        if is_new {
            self.fronts.push(Vec::new());
        }
        &mut self.fronts[id.index()]
    }
}
