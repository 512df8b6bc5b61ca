//! The story of a task, with the reason for each step.

use super::reasoner::{Doubt, Known, Reasoner, Stop, Witness};
use super::task::{GoalId, StoryTask};
use crate::causal::PartialOrder;
use crate::planner::{Limit, Limits};
use questlab_pddl::Error;
use questlab_pddl::lifted::ObjectId;
use questlab_task::{OpId, State};
use std::borrow::Cow;
use std::collections::HashSet;

/// The estimates of the first round. Each further round has so many times as many.
const FIRST_BUDGET: u64 = 1_000;
const GROWTH: u64 = 4;
/// The most for one reason, in a story that is only being made shorter.
const SHORTENING_BUDGET: u64 = 60;
/// The work for stories that lean less on what never happens: in all about a second, and half of that for one.
const REVISING_WORK: u64 = 600_000_000;
const MAX_REVISIONS: usize = 16;

/// Why a character takes a step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reason {
    /// The step's position.
    pub step: usize,
    /// The character.
    pub character: ObjectId,
    /// What the character is after.
    pub goal: GoalId,
    /// The steps that would reach it after this one, where the story's own do not.
    pub plan: Vec<OpId>,
}

/// A plan whose steps all have reasons.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Story {
    /// The steps that happen.
    pub steps: Vec<OpId>,
    /// Their cost.
    pub cost: f64,
    /// One for each character of each step.
    pub reasons: Vec<Reason>,
    /// The continuations behind these reasons, and behind theirs, one after another. Each starts with the step that it explains.
    pub non_executed: Vec<OpId>,
}

/// Every way that the search for a story can end.
#[derive(Clone, Debug, PartialEq)]
pub enum StoryOutcome {
    /// One was found.
    Told(Story),
    /// It is proved that there is none.
    Impossible,
    /// A limit was reached.
    OutOfBudget(Limit),
}

/// A limit is an answer, and only a fault in the files is an error.
pub(super) fn unless_stopped<T>(result: Result<T, Stop>) -> Result<Result<T, Limit>, Error> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Limit(limit)) => Ok(Err(limit)),
        Err(Stop::Fault(fault)) => Err(fault.into()),
    }
}

impl Reasoner<'_> {
    /// Tries under growing budgets, until there is an answer.
    fn settle<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self, u64) -> Result<Result<T, Doubt>, Stop>,
    ) -> Result<Option<T>, Stop> {
        for budget in std::iter::successors(Some(FIRST_BUDGET), |it| it.checked_mul(GROWTH)) {
            match attempt(self, budget)? {
                Err(Doubt::Unknown) => {}
                answer => return Ok(answer.ok()),
            }
        }
        Err(Stop::Limit(Limit::Work))
    }

    /// The steps of a story from a state, unless there is none.
    pub(super) fn steps_from(&mut self, start: &State) -> Result<Option<Vec<OpId>>, Stop> {
        if self.story.task().goal().holds(start.view()) {
            return Ok(Some(Vec::new()));
        }
        let found = self.settle(|this, budget| this.seek(start, vec![None], budget))?;
        Ok(found.map(|steps| self.shortened(start, steps)))
    }

    /// Whether every character of a step that applies has a reason for it.
    pub fn is_explained(&mut self, state: &State, op: OpId) -> Result<Result<bool, Limit>, Error> {
        let attempt = |this: &mut Self, budget| {
            Ok(this
                .first_unexplained(state, &[op], budget)?
                .map_or(Ok(()), |(_, doubt)| Err(doubt)))
        };
        unless_stopped(self.settle(attempt).map(|found| found.is_some()))
    }

    /// What is left without one step, and without those that then no longer apply. `None` unless it is a story.
    fn without(
        &mut self,
        start: &State,
        steps: &[OpId],
        dropped: usize,
    ) -> Result<Option<Vec<OpId>>, Stop> {
        let task = self.story.task();
        let mut state = start.clone();
        let mut kept = Vec::new();
        for (position, &op) in steps.iter().enumerate() {
            if position != dropped && task.operator(op).is_applicable(state.view()) {
                state = self.story.after(&state, op)?;
                kept.push(op);
            }
        }
        let is_story = task.goal().holds(state.view())
            && self
                .first_unexplained(start, &kept, SHORTENING_BUDGET)?
                .is_none();
        Ok(is_story.then_some(kept))
    }

    /// A limit only ends the shortening.
    fn shortened(&mut self, start: &State, mut steps: Vec<OpId>) -> Vec<OpId> {
        let mut position = 0;
        while position < steps.len() {
            match self.without(start, &steps, position) {
                Ok(Some(shorter)) => steps = shorter,
                Ok(None) => position += 1,
                Err(_) => break,
            }
        }
        steps
    }

    pub(super) fn witness(&mut self, state: &State, op: OpId, character: ObjectId) -> Witness {
        let question = (self.id(state), op, character);
        match &self.known[&question] {
            Known::Yes(witness) => witness.clone(),
            _ => unreachable!("the step was explained"),
        }
    }

    /// The story of steps from a state, which it has explained.
    pub fn story(&mut self, start: &State, steps: &[OpId]) -> Result<Story, Error> {
        let mut story = Story {
            steps: steps.into(),
            ..Story::default()
        };
        let mut asked = HashSet::new();
        let mut lines = vec![(start.clone(), story.steps.clone())];
        let mut is_told = true;
        while let Some((start, steps)) = lines.pop() {
            let states = self.story.states_along(&start, &steps)?;
            for (step, (&op, state)) in steps.iter().zip(&states).enumerate() {
                for &character in self.story.agents(op) {
                    let within = self.witness_in(state, &steps[step..], character)?;
                    let is_within = within.is_some();
                    let Witness { goal, steps } =
                        within.unwrap_or_else(|| self.witness(state, op, character));
                    let plan = if is_within {
                        Vec::new()
                    } else {
                        steps[1..].to_vec()
                    };
                    if !is_within && asked.insert((self.id(state), op, character)) {
                        // Its later steps often have the same witness, which need not be told again.
                        let own = self.story.states_along(state, &steps)?;
                        for (position, (&op, state)) in steps.iter().zip(&own).enumerate().skip(1) {
                            if self
                                .witness_in(state, &steps[position..], character)?
                                .is_some()
                            {
                                asked.insert((self.id(state), op, character));
                            }
                        }
                        story.non_executed.extend(steps);
                        lines.push((states[step + 1].clone(), plan.clone()));
                    }
                    story.reasons.extend(is_told.then_some(Reason {
                        step,
                        character,
                        goal,
                        plan,
                    }));
                }
                if is_told {
                    story.cost = questlab_pddl::lifted::sum(
                        story.cost,
                        self.story.task().operator(op).cost(state.view()),
                    );
                }
            }
            is_told = false;
        }
        Ok(story)
    }
}

impl StoryTask {
    /// The order of a story's steps. A step also needs the intentions that are its reasons.
    pub fn partial_order(&self, told: &Story) -> Result<PartialOrder, Error> {
        let states = self.states_along(&self.start()?, &told.steps)?;
        let intention = |it: &Reason| Some((it.step, self.goals[it.goal].attitude?));
        let intentions: Vec<_> = told.reasons.iter().filter_map(intention).collect();
        Ok(PartialOrder::new(
            self.task(),
            &told.steps,
            &states,
            &self.events,
            &intentions,
        ))
    }
}

/// With the work that it took.
pub(super) fn first_story(
    story: &StoryTask,
    limits: &Limits,
) -> Result<(StoryOutcome, u64), Error> {
    let start = story.start()?;
    let mut reasoner = Reasoner::new(story, limits);
    let outcome = match unless_stopped(reasoner.steps_from(&start))? {
        Ok(Some(steps)) => StoryOutcome::Told(reasoner.story(&start, &steps)?),
        Ok(None) => StoryOutcome::Impossible,
        Err(limit) => StoryOutcome::OutOfBudget(limit),
    };
    Ok((outcome, reasoner.work()))
}

/// Searches for a story, and shows `observe` each that is better than the last. `limits` also counts the work.
///
/// A far-fetched plan that is never carried out is a reason, but a poor one. So it drops the goal with the longest such plan,
/// searches again, and keeps the story that has the fewest steps which never happen.
pub fn tell(
    story: &StoryTask,
    limits: &Limits,
    mut observe: impl FnMut(&Story),
) -> Result<StoryOutcome, Error> {
    let mut best = match first_story(story, limits)?.0 {
        StoryOutcome::Told(first) => first,
        outcome => return Ok(outcome),
    };
    observe(&best);
    let mut last = best.clone();
    let mut narrowed = Cow::Borrowed(story);
    let mut needed = Vec::new();
    let mut brief = limits.clone();
    let mut work_left = REVISING_WORK;
    for _ in 0..MAX_REVISIONS {
        let unfulfilled = last
            .reasons
            .iter()
            .filter(|it| !it.plan.is_empty() && !needed.contains(&it.goal));
        let Some(&Reason { goal, .. }) = unfulfilled
            .max_by_key(|it| it.plan.len())
            .filter(|_| work_left > 0)
        else {
            break;
        };
        let narrower = narrowed.without_goal(goal);
        brief.max_work = Some(work_left.min(REVISING_WORK / 2));
        let (outcome, work) = first_story(&narrower, &brief)?;
        work_left = work_left.saturating_sub(work);
        let StoryOutcome::Told(told) = outcome else {
            needed.push(goal);
            continue;
        };
        if told.non_executed.len() < best.non_executed.len() {
            best = told.clone();
            observe(&best);
        }
        last = told;
        narrowed = Cow::Owned(narrower);
    }
    Ok(StoryOutcome::Told(best))
}
