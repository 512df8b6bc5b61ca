//! FF on the flattened hierarchy, for tasks that cannot be guessed. It orders the search, and prunes nothing.

use super::composition::composition;
use super::progression::Progression;
use crate::planner::{Config, Heuristic, Limits, Node};
use questlab_task::{GroundOptions, State, Task};

/// A task that is larger than this would take longer to estimate than to search.
const MAX_SIZE: usize = 300_000;

pub(super) struct Guide<'t> {
    task: &'t Task,
    heuristic: Box<dyn Heuristic + 't>,
    flat: State,
}

/// `None` if it is too large.
pub(super) fn flattened(moves: &Progression<'_>, limits: &Limits) -> Option<Task> {
    let mut options = GroundOptions::default();
    options.max_size = MAX_SIZE;
    options.deadline = limits.deadline;
    options.cancellation = limits.cancellation.clone();
    Task::ground(&composition(moves.hierarchy), &[], &options).ok()
}

impl<'t> Guide<'t> {
    pub(super) fn new(task: &'t Task, limits: &Limits) -> Option<Self> {
        let config: Config = "greedy,ff,unit-costs"
            .parse()
            .expect("a known configuration");
        let heuristic = config.parts(task, limits).ok()?.heuristics.pop()?;
        Some(Self {
            task,
            heuristic,
            flat: task.initial_state(),
        })
    }

    /// The steps of a relaxed plan, and the work that they took.
    pub(super) fn estimate(
        &mut self,
        moves: &Progression<'_>,
        state: u32,
        done: u32,
    ) -> (u32, u64) {
        moves.write_state(state, done, self.task, &mut self.flat);
        let steps = self.heuristic.estimate(&Node::start(self.flat.view()));
        (
            steps.map_or(u32::MAX, |steps| steps as u32),
            self.heuristic.effort() + self.task.fact_count() as u64,
        )
    }
}
