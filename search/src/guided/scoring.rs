//! A utility rewritten for one kind of ending, in the form that bounds and pickups handle best.
//!
//! A play is *finished* if it reaches the end condition. Knowing whether it does settles some
//! rewards. And a reward for a counter at the end, such as gold, is paid as the counter changes.

use super::causes::Causes;
use super::dominance::Dominance;
use crate::simulator::{Game, Gauge, Reward, Rewards};
use crate::worth::Worth;
use questlab_task::{OpId, Projection, QueryInstance, State, Task};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Plays {
    Finished,
    /// These may stop anywhere, which covers dead ends and the step limit.
    Unfinished,
}

pub(super) struct Scoring<'t> {
    pub(super) plays: Plays,
    /// What is still to earn from a state is these rewards, plus [`Self::counted`] there.
    pub(super) rewards: Rewards<QueryInstance>,
    counters: Vec<Reward<QueryInstance>>,
    /// Forgets what affects neither the rewards nor the end condition.
    pub(super) projection: Projection,
    pub(super) causes: Causes<'t>,
    pub(super) dominance: Dominance,
}

impl Reward<QueryInstance> {
    /// What it gives where its condition holds, if that is the same in every state.
    pub(super) fn constant(&self) -> Option<f64> {
        self.gauge.constant_value().map(|value| self.weight * value)
    }

    pub(super) fn is_penalty(&self) -> bool {
        self.constant().is_some_and(|worth| worth <= 0.0)
    }
}

impl<'t> Scoring<'t> {
    pub(super) fn new(game: Game<'t, Task, Rewards<&'t QueryInstance>>, plays: Plays) -> Self {
        let task = game.world();
        let real = game.utility();
        let owned = |reward: &Reward<&QueryInstance>| Reward {
            weight: reward.weight,
            gauge: reward.gauge.clone(),
        };
        let mut rewards = Rewards {
            per_operator: real.per_operator.clone(),
            per_step: real
                .per_step
                .iter()
                .map(|(one, by)| (owned(one), by.clone()))
                .collect(),
            per_state: real.per_state.iter().map(owned).collect(),
            at_end: Vec::new(),
        };
        let mut counters = Vec::new();
        for &Reward { weight, gauge } in &real.at_end {
            let gauge = match plays {
                Plays::Finished => gauge.given(task.goal()),
                Plays::Unfinished if gauge.condition().implies(task.goal()) => continue,
                Plays::Unfinished => gauge.clone(),
            };
            if gauge.condition().is_trivial()
                && let Some(shifts) = task.value_shifts(&gauge)
            {
                for (earned, shift) in rewards.per_operator.iter_mut().zip(shifts) {
                    *earned += weight * shift;
                }
                counters.push(Reward { weight, gauge });
            } else {
                rewards.at_end.push(Reward { weight, gauge });
            }
        }
        let all = || (0..task.operators().len()).map(OpId::new);
        // Where passing time can pay, even an operator that changes nothing matters.
        let waiting_may_pay = !rewards.running().all(Reward::is_penalty);
        let earners = all().filter(|op| waiting_may_pay || rewards.per_operator[op.index()] > 0.0);
        let instances = rewards
            .running()
            .chain(&rewards.at_end)
            .map(|reward| &reward.gauge);
        let projection = task.project(instances, earners);
        let kept = all().filter(|&op| projection.keeps(op)).collect();
        let causes = Causes::new(task, kept, game.cancellation());
        let dominance = match plays {
            Plays::Finished => Dominance::new(task, &causes.operators, &projection, &rewards),
            Plays::Unfinished => Dominance::default(),
        };
        Self {
            plays,
            rewards,
            counters,
            projection,
            causes,
            dominance,
        }
    }

    pub(super) fn task(&self) -> &'t Task {
        self.causes.task
    }

    /// What the counters are worth as they stand.
    pub(super) fn counted(&self, state: &State) -> Worth {
        Worth::new(
            self.counters
                .iter()
                .map(|one| one.weight * one.gauge.read(state))
                .sum(),
            0,
        )
    }
}
