//! The search for one active quest's plans.

use super::frame::Frame;
use super::memo::{Attempt, Memo, Question};
use super::relevance::useful_steps;
use super::stopwatch::Stopwatch;
use crate::Abandonment;
use crate::library::definitions::Definitions;
use crate::library::world::Grounding;
use questlab_pddl::Error;
use questlab_search::planner::{Limits, Outcome, solve};
use questlab_task::{Condition, OpId, State};
use std::sync::Arc;
use std::time::Instant;

/// What a manager's searches share, outside a game.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aids {
    /// Only a check has one, since its world is never grounded again.
    pub(crate) memo: Option<Arc<Memo>>,
    pub(crate) stopwatch: Option<Arc<Stopwatch>>,
}

pub(crate) struct QuestPlanner<'m> {
    library: &'m Definitions,
    grounding: &'m Grounding,
    aids: &'m Aids,
    quest: usize,
    steps: Vec<OpId>,
}

impl<'m> QuestPlanner<'m> {
    pub(crate) fn new(
        library: &'m Definitions,
        grounding: &'m Grounding,
        aids: &'m Aids,
        frames: &[Frame],
    ) -> Self {
        let frame = frames.last().expect("the quest to plan for is the last");
        let mut steps = grounding.steps_of(library, frame.quest, &frame.arguments);
        for name in frame.barred.iter().chain(&frame.failed) {
            steps.retain(|step| grounding.steps.get(name) != Some(step));
        }
        // A quest that opened itself for the same objects would never end.
        let reopens = |step: OpId| {
            let Some(compound) = &library.operators[grounding.operator_of[step.index()]].compound
            else {
                return false;
            };
            frames
                .iter()
                .filter(|open| open.quest == compound.quest)
                .any(|open| {
                    let objects: Vec<_> = grounding.task.operator_arguments(step).collect();
                    compound
                        .arguments
                        .iter()
                        .map(|&position| objects[position])
                        .eq(open.arguments.iter())
                })
        };
        steps.retain(|&step| !reopens(step));
        Self {
            library,
            grounding,
            aids,
            quest: frame.quest,
            steps,
        }
    }

    pub(crate) fn plan(&self, start: &State, goal: &Condition) -> Result<Attempt, Error> {
        let ask = |memo| {
            Some((
                memo,
                Question::new(&self.grounding.task, &self.steps, start.view(), goal)?,
            ))
        };
        let Some((memo, question)) = self.aids.memo.as_deref().and_then(ask) else {
            return self.search(start, goal);
        };
        if let Some(known) = memo.get(&question) {
            return Ok(known);
        }
        let attempt = self.search(start, goal)?;
        memo.keep(question, attempt.clone());
        Ok(attempt)
    }

    fn search(&self, start: &State, goal: &Condition) -> Result<Attempt, Error> {
        let Some(stopwatch) = &self.aids.stopwatch else {
            return self.search_until(None, start, goal);
        };
        let begun = Instant::now();
        let attempt = self.search_until(Some(stopwatch.deadline), start, goal);
        stopwatch.add(&self.library.quests.keys()[self.quest], begun.elapsed());
        attempt
    }

    fn search_until(
        &self,
        deadline: Option<Instant>,
        start: &State,
        goal: &Condition,
    ) -> Result<Attempt, Error> {
        let whole = &self.grounding.task;
        let steps = useful_steps(whole, &self.steps, goal);
        let mut limits = Limits::default();
        limits.max_expansions = Some(self.library.max_expansions);
        limits.deadline = deadline;
        let task = whole.part(&steps, start.view(), goal);
        Ok(match solve(&task, &self.library.search, &limits)?.outcome {
            Outcome::Solved(plan) => {
                Ok(plan.steps.iter().map(|step| steps[step.index()]).collect())
            }
            Outcome::Unsolvable => Err(Abandonment::Unsolvable),
            _ => Err(Abandonment::OverBudget),
        })
    }
}
