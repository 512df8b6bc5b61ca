//! An estimate for tasks that cannot be guessed: FF on the flattened hierarchy, or where that is too
//! large a count of landmarks. It orders the search, and prunes nothing.

use super::composition::composition;
use super::goals::Landmarks;
use super::progression::Progression;
use crate::planner::{Config, Heuristic, Limits, Node};
use questlab_pddl::hierarchy::Hierarchy;
use questlab_task::{GroundOptions, State, Task};

/// A task that is larger than this would take longer to estimate than to search.
const MAX_SIZE: usize = 300_000;

pub(super) enum Guide<'t> {
    Relaxed {
        task: &'t Task,
        heuristic: Box<dyn Heuristic + 't>,
        flat: State,
    },
    Landmarks(Landmarks),
}

/// `None` if it is too large.
pub(super) fn flattened(hierarchy: &Hierarchy, limits: &Limits) -> Option<Task> {
    let mut options = GroundOptions::default();
    options.max_size = MAX_SIZE;
    options.deadline = limits.deadline;
    options.cancellation = limits.cancellation.clone();
    Task::ground(
        &composition(hierarchy, !hierarchy.is_totally_ordered()),
        &[],
        &options,
    )
    .ok()
}

impl<'t> Guide<'t> {
    pub(super) fn new(task: &'t Task, limits: &Limits) -> Option<Self> {
        let config: Config = "greedy,ff,unit-costs"
            .parse()
            .expect("a known configuration");
        let heuristic = config.parts(task, limits).ok()?.heuristics.pop()?;
        Some(Self::Relaxed {
            task,
            heuristic,
            flat: task.initial_state(),
        })
    }

    /// About how many steps are left, and the work that this took.
    pub(super) fn estimate(
        &mut self,
        moves: &Progression<'_>,
        state: u32,
        done: u32,
    ) -> (u32, u64) {
        match self {
            Self::Relaxed {
                task,
                heuristic,
                flat,
            } => {
                moves.write_state(state, done, task, flat);
                let steps = heuristic.estimate(&Node::start(flat.view()));
                (
                    steps.map_or(u32::MAX, |steps| steps as u32),
                    heuristic.effort() + task.fact_count() as u64,
                )
            }
            Self::Landmarks(landmarks) => {
                let count = moves.open_landmarks(landmarks, state);
                (count, 8 * u64::from(count))
            }
        }
    }
}
