//! For a task that has a plan but no story: whose motive is missing, and a goal that supplies it.

use super::paths::Pursuit;
use super::reasoner::{Reasoner, Stop};
use super::task::{Goal, StoryTask};
use super::teller::{StoryOutcome, first_story, unless_stopped};
use crate::planner::{Limit, Limits};
use questlab_pddl::lifted::ObjectId;
use questlab_pddl::{Error, Model, Step};
use questlab_task::{GroundOptions, Literal, OpId, State};

/// The estimates for a reason that a step may have already, and the work for a story with fewer motives.
const REASON_BUDGET: u64 = 200;
const RETRY_WORK: u64 = 100_000_000;

/// A goal for a character, who has no reason for a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motive {
    /// The character.
    pub character: ObjectId,
    /// The step of a plan that it has no reason for.
    pub op: OpId,
    /// What to let it intend.
    pub goal: Literal,
}

/// Some goals, and the steps of a story that was found with them.
pub type Proposal = (Vec<Motive>, Vec<Step>);

impl StoryTask {
    /// The model in which characters start with these goals too, and each as a line of `:init`.
    pub fn with_motives(&self, model: &Model, motives: &[Motive]) -> (Model, Vec<String>) {
        let mut model = model.clone();
        let mut add = |Motive {
                           character, goal, ..
                       }: &Motive| {
            let fact = model.add_motive(
                *character,
                &self.task().facts()[goal.fact().index()],
                goal.value(),
            );
            model.fact_text(&fact)
        };
        let lines = motives.iter().map(&mut add).collect();
        (model, lines)
    }

    /// Of what a step makes true, the best thing to want: a goal of the story, or else what a later step needs.
    fn likeliest_aim(&self, state: &State, steps: &[OpId]) -> Result<Option<Literal>, Stop> {
        let mut wanted = Vec::new();
        self.task()
            .goal()
            .for_each_literal(&mut |it| wanted.push(it));
        let is_needed = |it: &Literal| {
            self.readers[it.index()]
                .iter()
                .any(|op| steps[1..].contains(op))
        };
        let is_plain = |it: &Literal| {
            self.model()
                .attitude(self.task().facts()[it.fact().index()].symbol)
                .is_none()
        };
        let made = self.happenings(state, steps[0])?[0]
            .made()
            .into_iter()
            .rev()
            .filter(is_plain);
        Ok(made.max_by_key(|it| (wanted.contains(it), is_needed(it), it.value())))
    }
}

/// From the last step back, since a goal for a late step often explains those that lead to it.
fn motives_for(
    reasoner: &mut Reasoner<'_>,
    start: &State,
    steps: &[OpId],
) -> Result<Vec<Motive>, Stop> {
    let story = reasoner.story;
    let states = story.states_along(start, steps)?;
    let mut motives: Vec<Motive> = Vec::new();
    for (position, &op) in steps.iter().enumerate().rev() {
        let state = &states[position];
        let rest = &steps[position..];
        for &character in story.agents(op) {
            let mut has_reason = reasoner.witness_in(state, rest, character)?.is_some();
            for motive in motives.iter().filter(|it| it.character == character) {
                let goal = &Goal::of_literal(character, motive.goal);
                has_reason |= Pursuit { story, goal }
                    .finished_after(state, rest)?
                    .is_some();
            }
            if !has_reason
                && reasoner
                    .explain(state, &[op], character, REASON_BUDGET)?
                    .is_err()
            {
                motives.extend(story.likeliest_aim(state, rest)?.map(|goal| Motive {
                    character,
                    op,
                    goal,
                }));
            }
        }
    }
    motives.reverse();
    Ok(motives)
}

/// Some goals with which a task has a story. `Ok(None)` if it has not even a plan.
pub fn missing_motives(
    model: &Model,
    story: &StoryTask,
    options: &GroundOptions,
    limits: &Limits,
) -> Result<Result<Option<Proposal>, Limit>, Error> {
    let start = story.start()?;
    let plan =
        match unless_stopped(Reasoner::new(&story.without_consent(), limits).steps_from(&start))? {
            Ok(Some(plan)) => plan,
            other => return Ok(other.map(|_| None)),
        };
    let mut motives = match unless_stopped(motives_for(
        &mut Reasoner::new(story, limits),
        &start,
        &plan,
    ))? {
        Ok(motives) => motives,
        Err(limit) => return Ok(Err(limit)),
    };
    let story_with = |motives: &[Motive], limits: &Limits| {
        let story = StoryTask::ground(&story.with_motives(model, motives).0, options).ok()?;
        let StoryOutcome::Told(told) = first_story(&story, limits).ok()?.0 else {
            return None;
        };
        Some(
            told.steps
                .iter()
                .map(|&op| story.task().step(op))
                .collect::<Vec<_>>(),
        )
    };
    let Some(mut steps) = story_with(&motives, limits) else {
        return Ok(Err(Limit::Work));
    };
    // Another plan may need fewer of them.
    let mut brief = limits.clone();
    brief.max_work = Some(RETRY_WORK);
    for position in (0..motives.len()).rev() {
        let fewer = [&motives[..position], &motives[position + 1..]].concat();
        if let Some(found) = Some(&fewer)
            .filter(|it| !it.is_empty())
            .and_then(|it| story_with(it, &brief))
        {
            motives = fewer;
            steps = found;
        }
    }
    Ok(Ok(Some((motives, steps))))
}
