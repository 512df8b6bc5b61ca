//! Choosing a route. The agent takes the one that it believes needs the fewest attempts.

use super::Player;
use questlab_pddl::{Diagnostic, Error};
use questlab_search::planner::{Limits, Outcome, Preset, Strategy};
use questlab_task::{OpId, Task};

/// The effort of a step that is no challenge, in attempts.
const PLAIN_STEP: f64 = 0.1;
/// The least chance that the agent gives itself, in percent.
const LEAST_HOPE: f64 = 1.0;
const MAX_EXPANSIONS: u64 = 200_000;

impl Player {
    /// The attempts that it believes a step takes. Each point of LOT-R from the middle shifts its
    /// belief in its skill by as much as it shifts the bounds of doubt.
    pub fn believed_effort(&self, kind: Option<&str>) -> Result<f64, Diagnostic> {
        let Some(kind) = kind else {
            return Ok(PLAIN_STEP);
        };
        let optimism = (f64::from(self.outlook.score()) - 12.0) * 17.0 / 15.0;
        Ok(100.0 / (100.0 * self.skill(kind)?.1 + optimism).clamp(LEAST_HOPE, 100.0))
    }

    /// The plan of least believed effort, or in a large task the best that a bounded search finds.
    /// `kinds` has the type of challenge of each operator that is one.
    pub fn choose_route(&self, task: &Task, kinds: &[Option<String>]) -> Result<Vec<OpId>, Error> {
        let efforts = kinds
            .iter()
            .map(|kind| self.believed_effort(kind.as_deref()))
            .collect::<Result<Vec<_>, _>>()?;
        let task = task.with_costs(|op| efforts.get(op.index()).copied().unwrap_or(PLAIN_STEP));
        let mut limits = Limits::default();
        limits.max_expansions = Some(MAX_EXPANSIONS);
        match Strategy::new(Preset::Anytime, &task, 1)
            .run(&task, &limits, |_| {})?
            .outcome
        {
            Outcome::Solved(plan) => Ok(plan.steps),
            Outcome::Unsolvable => Err(Diagnostic::error("no route leads to the goal")
                .with_help("`check` explains why")
                .into()),
            _ => Err(Diagnostic::gave_up("no route was found within the budget").into()),
        }
    }
}
