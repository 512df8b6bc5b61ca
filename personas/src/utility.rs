//! A persona's weights over the measures of a task, as rewards.

use crate::file::{Personas, Timing};
use questlab_search::simulator::Rewards;
use questlab_task::{OpId, Task};

/// `gauges` has one for each instance of each measure, in order.
pub(crate) fn rewards<G>(
    task: &Task,
    personas: &Personas,
    weights: &[f64],
    gauges: impl IntoIterator<Item = G>,
) -> Rewards<G> {
    let operators = task.operators().len();
    let mut rewards = Rewards::new(operators);
    let measures = personas.measures.iter().zip(weights).zip(task.queries());
    let instances = measures.flat_map(|(measure, all)| all.iter().map(move |one| (measure, one)));
    for (((measure, &weight), instance), gauge) in instances.zip(gauges) {
        let earns = |op| {
            measure
                .action
                .as_ref()
                .is_none_or(|name| name == task.action_name(op))
        };
        match (measure.timing, instance.constant_value()) {
            _ if weight == 0.0 => {}
            (Timing::End, _) => rewards.add_at_end(weight, gauge),
            (Timing::State, _) => rewards.add_per_state(weight, gauge),
            (Timing::Step, Some(value)) if instance.condition().is_trivial() => {
                for op in (0..operators).map(OpId::new).filter(|&op| earns(op)) {
                    rewards.add_for_operator(op, weight * value);
                }
            }
            (Timing::Step, _) => rewards.add_per_step(weight, gauge, earns),
        }
    }
    rewards
}
