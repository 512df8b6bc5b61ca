//! Weighted measures as a [`Utility`], for a task and for its packed form.

use super::{Game, Packed, PackedState, Probe, Simulator, Utility};
use questlab_task::{OpId, Projection, QueryInstance, State, Task};

/// A weight times what `gauge` reads in a state.
#[derive(Clone, Debug)]
pub(crate) struct Reward<G> {
    pub(crate) weight: f64,
    pub(crate) gauge: G,
}

/// A utility that is a sum of weighted readings, so that a search can take it apart.
#[derive(Clone, Debug)]
pub struct Rewards<G> {
    /// For each operator, what it earns in any state.
    pub(crate) per_operator: Vec<f64>,
    /// With the operators that earn it.
    pub(crate) per_step: Vec<(Reward<G>, Vec<bool>)>,
    pub(crate) per_state: Vec<Reward<G>>,
    pub(crate) at_end: Vec<Reward<G>>,
}

/// A task under such a utility.
pub type RewardGame<'g> = Game<'g, Task, Rewards<&'g QueryInstance>>;

/// Reads one instance of a measure in the states of a simulator.
pub trait Gauge<S: Simulator> {
    /// What it is worth in a state.
    fn read(&self, state: &S::State) -> f64;
}

/// An undefined value counts as nothing.
impl Gauge<Task> for QueryInstance {
    #[inline]
    fn read(&self, state: &State) -> f64 {
        let holds = self.condition().holds(state.view());
        holds
            .then(|| self.value(state.view()))
            .flatten()
            .unwrap_or(0.0)
    }
}

impl Gauge<Task> for &QueryInstance {
    #[inline]
    fn read(&self, state: &State) -> f64 {
        (*self).read(state)
    }
}

/// Worth the number where the probe's condition holds.
impl<const F: usize, const C: usize> Gauge<Packed<F, C>> for (Probe<C>, f64) {
    #[inline]
    fn read(&self, state: &PackedState<F, C>) -> f64 {
        f64::from(u8::from(state.satisfies(&self.0))) * self.1
    }
}

impl<G> Rewards<G> {
    /// No reward yet, for a task with so many operators.
    pub fn new(operators: usize) -> Self {
        Self {
            per_operator: vec![0.0; operators],
            per_step: Vec::new(),
            per_state: Vec::new(),
            at_end: Vec::new(),
        }
    }

    /// Rewards an operator, in whatever state it is taken.
    pub fn add_for_operator(&mut self, op: OpId, reward: f64) {
        self.per_operator[op.index()] += reward;
    }

    /// Rewards each step of an operator that `earns`, by the state that the step starts from.
    pub fn add_per_step(&mut self, weight: f64, gauge: G, earns: impl Fn(OpId) -> bool) {
        let earners = (0..self.per_operator.len())
            .map(OpId::new)
            .map(earns)
            .collect();
        self.per_step.push((Reward { weight, gauge }, earners));
    }

    /// Rewards each state, the first and the last included.
    pub fn add_per_state(&mut self, weight: f64, gauge: G) {
        self.per_state.push(Reward { weight, gauge });
    }

    /// The rewards that depend on the state and come up during a play.
    pub(crate) fn running(&self) -> impl Iterator<Item = &Reward<G>> {
        self.per_step
            .iter()
            .map(|(reward, _)| reward)
            .chain(&self.per_state)
    }

    /// All that depend on the state.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Reward<G>> {
        self.running().chain(&self.at_end)
    }

    /// Rewards the last state.
    pub fn add_at_end(&mut self, weight: f64, gauge: G) {
        self.at_end.push(Reward { weight, gauge });
    }
}

impl Rewards<&QueryInstance> {
    /// Forgets all that cannot affect these rewards. An operator that can earn something is
    /// kept, so that the exact engine does not count on earning it for ever.
    pub fn projection(&self, task: &Task) -> Projection {
        let instances = self.all().map(|reward| reward.gauge);
        let earns = |&op: &usize| {
            self.per_operator[op] > 0.0
                || self
                    .per_step
                    .iter()
                    .any(|(reward, earners)| earners[op] && reward.weight > 0.0)
        };
        task.project(
            instances,
            (0..self.per_operator.len()).filter(earns).map(OpId::new),
        )
    }
}

#[inline]
fn total<S: Simulator, G: Gauge<S>>(rewards: &[Reward<G>], state: &S::State) -> f64 {
    rewards.iter().fold(0.0, |sum, reward| {
        sum + reward.weight * reward.gauge.read(state)
    })
}

impl<S: Simulator<Action = OpId>, G: Gauge<S>> Utility<S> for Rewards<G> {
    #[inline]
    fn for_step(&self, state: &S::State, action: OpId) -> f64 {
        let earned = self
            .per_step
            .iter()
            .filter(|(_, earners)| earners[action.index()]);
        let certain = self.per_operator[action.index()];
        earned.fold(certain, |sum, (reward, _)| {
            sum + reward.weight * reward.gauge.read(state)
        })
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
