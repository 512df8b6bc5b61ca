//! Weighted measures as a [`Utility`], for a task and for its packed form.

use crate::file::{Personas, Timing};
use questlab_pddl::task::{Projection, QueryInstance};
use questlab_pddl::{OpId, State, Task};
use questlab_search::simulator::{Packed, PackedState, Probe, Simulator, Utility};

/// A weight times what `gauge` reads in a state.
#[derive(Clone, Debug)]
pub(crate) struct Reward<G> {
    pub(crate) weight: f64,
    pub(crate) gauge: G,
}

/// One persona's rewards in one world.
#[derive(Clone, Debug)]
pub(crate) struct Rewards<G> {
    /// For each operator, what it earns in any state.
    pub(crate) per_operator: Vec<f64>,
    /// With the operators that earn it.
    pub(crate) per_step: Vec<(Reward<G>, Vec<bool>)>,
    pub(crate) per_state: Vec<Reward<G>>,
    pub(crate) at_end: Vec<Reward<G>>,
}

/// Reads one instance of a measure in the states of a simulator.
pub(crate) trait Gauge<S: Simulator> {
    fn read(&self, state: &S::State) -> f64;
}

/// An undefined value counts as nothing.
impl Gauge<Task> for &QueryInstance {
    fn read(&self, state: &State) -> f64 {
        let holds = self.condition().holds(state.view());
        holds.then(|| self.value(state.view())).flatten().unwrap_or(0.0)
    }
}

impl<const F: usize, const C: usize> Gauge<Packed<F, C>> for (Probe<C>, f64) {
    #[inline]
    fn read(&self, state: &PackedState<F, C>) -> f64 {
        f64::from(u8::from(state.satisfies(&self.0))) * self.1
    }
}

impl<G> Rewards<G> {
    /// `gauges` has one for each instance of each measure, in order.
    pub(crate) fn new(
        task: &Task,
        personas: &Personas,
        weights: &[f64],
        gauges: impl IntoIterator<Item = G>,
    ) -> Self {
        let operators = task.operators().len();
        let (per_step, per_state, at_end) = Default::default();
        let mut rewards = Self { per_operator: vec![0.0; operators], per_step, per_state, at_end };
        let measures = personas.measures.iter().zip(weights).zip(task.queries());
        let instances =
            measures.flat_map(|(measure, all)| all.iter().map(move |one| (measure, one)));
        for (((measure, &weight), instance), gauge) in instances.zip(gauges) {
            let reward = Reward { weight, gauge };
            let earns =
                |op| measure.action.as_ref().is_none_or(|a| a == task.action_name(OpId::new(op)));
            match (measure.timing, instance.constant_value()) {
                _ if weight == 0.0 => {}
                (Timing::End, _) => rewards.at_end.push(reward),
                (Timing::State, _) => rewards.per_state.push(reward),
                (Timing::Step, Some(value)) if instance.condition().is_trivial() => {
                    let earners = (0..operators).filter(|&op| earns(op));
                    earners.for_each(|op| rewards.per_operator[op] += weight * value);
                }
                (Timing::Step, _) => {
                    rewards.per_step.push((reward, (0..operators).map(earns).collect()))
                }
            }
        }
        rewards
    }
}

impl Rewards<&QueryInstance> {
    /// Forgets all that cannot affect these rewards. An operator that can earn something is
    /// kept, so that the exact engine does not count on earning it for ever.
    pub(crate) fn projection(&self, task: &Task) -> Projection {
        let per_step = self.per_step.iter().map(|(reward, _)| reward);
        let instances = per_step.chain(&self.per_state).chain(&self.at_end).map(|r| r.gauge);
        let earns = |&op: &usize| {
            self.per_operator[op] > 0.0
                || self.per_step.iter().any(|(reward, earners)| earners[op] && reward.weight > 0.0)
        };
        task.project(instances, (0..self.per_operator.len()).filter(earns).map(OpId::new))
    }
}

#[inline]
fn total<S: Simulator, G: Gauge<S>>(rewards: &[Reward<G>], state: &S::State) -> f64 {
    rewards.iter().fold(0.0, |sum, reward| sum + reward.weight * reward.gauge.read(state))
}

impl<S: Simulator<Action = OpId>, G: Gauge<S>> Utility<S> for Rewards<G> {
    #[inline]
    fn for_step(&self, state: &S::State, action: OpId) -> f64 {
        let earned = self.per_step.iter().filter(|(_, earners)| earners[action.index()]);
        let certain = self.per_operator[action.index()];
        earned.fold(certain, |sum, (reward, _)| sum + reward.weight * reward.gauge.read(state))
    }

    #[inline]
    fn for_state(&self, state: &S::State) -> f64 {
        total(&self.per_state, state)
    }

    #[inline]
    fn for_end(&self, state: &S::State) -> f64 {
        total(&self.at_end, state)
    }
}
