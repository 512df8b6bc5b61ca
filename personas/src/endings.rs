//! How plays end, and whether a world lets any play end well.

use crate::file::Personas;
use questlab_pddl::{Error, Model};
use questlab_search::guided::{Budget, can_finish};
use questlab_search::story::Cast;
use questlab_task::{GroundOptions, Policy, Task};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The planner gets as much as it does under the default engine.
const ITERATIONS: u32 = 5_000;

/// Why an episode ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ending {
    /// The end condition holds.
    End,
    /// No action applies.
    DeadEnd,
    /// The steps ran out.
    StepLimit,
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::End => "end condition",
            Self::DeadEnd => "dead end",
            Self::StepLimit => "step limit",
        })
    }
}

/// How many plays ended in each way.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Endings {
    /// Those that reached the end condition.
    pub end: usize,
    /// Those in which no action was left.
    pub dead_end: usize,
    /// Those whose steps ran out.
    pub step_limit: usize,
}

impl Endings {
    /// All the plays.
    pub fn total(self) -> usize {
        self.end + self.dead_end + self.step_limit
    }

    /// The share that reached the end condition, if there are any plays.
    pub fn finish_rate(self) -> Option<f64> {
        (self.total() > 0).then(|| self.end as f64 / self.total() as f64)
    }
}

impl FromIterator<Ending> for Endings {
    fn from_iter<I: IntoIterator<Item = Ending>>(endings: I) -> Self {
        let mut counts = Self::default();
        for ending in endings {
            match ending {
                Ending::End => counts.end += 1,
                Ending::DeadEnd => counts.dead_end += 1,
                Ending::StepLimit => counts.step_limit += 1,
            }
        }
        counts
    }
}

impl Personas {
    /// Whether the problem's goal, and the end condition too, can be reached within `max_steps`, if need be with luck.
    /// `None` if the planner cannot tell within its budget.
    pub fn can_win(&self, model: &Model) -> Result<Option<bool>, Error> {
        let mut answer = Some(true);
        for goal in [None].into_iter().chain(self.end.clone().map(Some)) {
            // Planning would refuse negative costs, which mean nothing to a persona.
            let mut options = GroundOptions::from(Policy::Playtesting).with_chance();
            options.goal = goal;
            let task = if model.is_story() {
                let player = self
                    .player
                    .as_ref()
                    .and_then(|name| model.object_named(name));
                Cast::ground(model, &[], player, &options)?
                    .as_game(self.max_steps, &options)?
                    .0
            } else {
                Task::ground(model, &[], &options)?
            };
            match can_finish(&task, self.max_steps, Budget::iterations(ITERATIONS)) {
                Some(false) => return Ok(Some(false)),
                found => answer = answer.and(found),
            }
        }
        Ok(answer)
    }
}
