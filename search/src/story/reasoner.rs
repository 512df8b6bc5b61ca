//! Finds a story or a continuation, and the reasons for its steps, which are further continuations.
//!
//! A search first takes every step on trust, and checks only the steps of what it finds. Mostly those explain each other.
//! If that fails twice, it checks each step before taking it.

use super::guide::Guide;
use super::paths::Pursuit;
use super::seek::{Errand, Frontier};
use super::task::{GoalId, StoryTask};
use crate::planner::{Limit, Limits, Statistics};
use crate::{Registry, StateId};
use questlab_pddl::Diagnostic;
use questlab_pddl::lifted::ObjectId;
use questlab_task::{OpId, State};
use std::collections::{HashMap, HashSet};

const TRUSTING_TRIES: usize = 2;
/// The reason for one step may take this share of what the search that needs it may.
const NESTING: u64 = 4;
/// With fewer estimates than this, no search begins.
const LEAST_BUDGET: u64 = 8;
/// An answer that rests on no open question.
const FINAL: usize = usize::MAX;

/// Why a step is taken in a state, by one of its characters.
pub(super) type Question = (StateId, OpId, ObjectId);

/// Steps that begin with the one in question, and finish a path to this goal. Each has its reasons.
#[derive(Clone)]
pub(super) struct Witness {
    pub(super) goal: GoalId,
    pub(super) steps: Vec<OpId>,
}

pub(super) enum Known {
    Yes(Witness),
    No,
    /// It was not settled under this budget.
    Open(u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// There is none, unless that follows from the open question at this depth or a deeper one.
    Refuted(usize),
    Unknown,
}

pub(super) enum Stop {
    Limit(Limit),
    Fault(Diagnostic),
}

/// The outer error ends all work, and the inner one only answers a question.
pub(super) type Answer<T> = Result<Result<T, Doubt>, Stop>;

impl From<Diagnostic> for Stop {
    fn from(fault: Diagnostic) -> Self {
        Self::Fault(fault)
    }
}

impl Doubt {
    /// What it means that two ways have both failed.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Refuted(one), Self::Refuted(other)) => Self::Refuted(one.min(other)),
            _ => Self::Unknown,
        }
    }
}

/// One call for a story or a continuation.
struct Inquiry {
    start: StateId,
    errands: Vec<Errand>,
    /// The count of estimates at which it ends, and the most for one reason.
    end: u64,
    budget_per_reason: u64,
    /// The steps that it has ruled out, and how surely.
    barred: HashSet<Question>,
    doubt: Doubt,
}

/// Answers why steps are taken, and remembers that.
pub struct Reasoner<'s> {
    pub(super) story: &'s StoryTask,
    limits: &'s Limits,
    guide: Guide<'s>,
    states: Registry,
    pub(super) known: HashMap<Question, Known>,
    /// A least proof never rests on itself, so these count as false while they are being answered.
    open: Vec<Question>,
    /// The states that were estimated.
    pub(super) spent: u64,
}

impl<'s> Reasoner<'s> {
    /// `limits` also counts its work.
    pub fn new(story: &'s StoryTask, limits: &'s Limits) -> Self {
        Self {
            story,
            limits,
            guide: Guide::new(story),
            states: Registry::new(story.task().key_words()),
            known: HashMap::new(),
            open: Vec::new(),
            spent: 0,
        }
    }

    pub(super) fn id(&mut self, state: &State) -> StateId {
        let mut key = vec![0; self.story.task().key_words()];
        self.story.task().write_key(state.view(), &mut key);
        self.states.insert(&key).0
    }

    fn state(&self, id: StateId) -> State {
        let mut state = self.story.task().initial_state();
        self.story.task().restore(self.states.key(id), &mut state);
        state
    }

    pub(super) fn pursuit(&self, goal: GoalId) -> Pursuit<'s> {
        Pursuit {
            story: self.story,
            goal: &self.story.goals[goal],
        }
    }

    fn intentions(&self, state: &State, character: ObjectId) -> Vec<GoalId> {
        let all = self
            .story
            .intentions
            .get(&character)
            .into_iter()
            .flatten()
            .copied();
        all.filter(|&it| self.story.goals[it].is_held(state.view()))
            .collect()
    }

    /// The goal that these steps reach soonest, by a path that begins with the first.
    pub(super) fn witness_in(
        &self,
        state: &State,
        steps: &[OpId],
        character: ObjectId,
    ) -> Result<Option<Witness>, Diagnostic> {
        let mut soonest = None;
        for goal in self.intentions(state, character) {
            let length = self.pursuit(goal).finished_after(state, steps)?;
            soonest = soonest.into_iter().chain(length.map(|it| (it, goal))).min();
        }
        Ok(soonest.map(|(length, goal)| Witness {
            goal,
            steps: steps[..length].into(),
        }))
    }

    fn recall(&self, question: &Question, budget: u64) -> Option<Result<(), Doubt>> {
        match self.known.get(question)? {
            Known::Yes(_) => Some(Ok(())),
            Known::No => Some(Err(Doubt::Refuted(FINAL))),
            &Known::Open(tried) => (tried >= budget).then_some(Err(Doubt::Unknown)),
        }
    }

    /// Whether a character has a reason for the first of these steps. The others have their reasons, and are tried first.
    pub(super) fn explain(
        &mut self,
        state: &State,
        steps: &[OpId],
        character: ObjectId,
        budget: u64,
    ) -> Answer<()> {
        let question = (self.id(state), steps[0], character);
        if let Some(witness) = self.witness_in(state, steps, character)? {
            // An earlier witness stays, so that none comes to rest on itself.
            if self.recall(&question, 0) != Some(Ok(())) {
                self.known.insert(question, Known::Yes(witness));
            }
            return Ok(Ok(()));
        } else if let Some(answer) = self.recall(&question, budget) {
            return Ok(answer);
        } else if let Some(depth) = self.open.iter().position(|&it| it == question) {
            return Ok(Err(Doubt::Refuted(depth)));
        }
        let happenings = self.story.happenings(state, steps[0])?;
        let mut errands = Vec::new();
        for goal in self.intentions(state, character) {
            errands.extend(
                self.pursuit(goal)
                    .begin(&happenings)
                    .open
                    .into_iter()
                    .map(|path| Some((goal, path))),
            );
        }
        self.open.push(question);
        let found = self.seek(&happenings[happenings.len() - 1].after, errands, budget);
        self.open.pop();
        let (known, answer) = match found? {
            Ok(rest) => {
                let witness = self.witness_in(state, &[&steps[..1], &rest].concat(), character)?;
                (
                    Known::Yes(witness.expect("the search followed such a path")),
                    Ok(()),
                )
            }
            Err(Doubt::Refuted(depth)) if depth < self.open.len() => {
                return Ok(Err(Doubt::Refuted(depth)));
            }
            Err(Doubt::Refuted(_)) => (Known::No, Err(Doubt::Refuted(FINAL))),
            Err(Doubt::Unknown) => (Known::Open(budget), Err(Doubt::Unknown)),
        };
        // A deeper call may have found a witness among the steps that it was given.
        if self.recall(&question, 0) == Some(Ok(())) {
            return Ok(Ok(()));
        }
        self.known.insert(question, known);
        Ok(answer)
    }

    /// Explains some steps, from the last back. Gives the first question that it cannot answer with a reason.
    pub(super) fn first_unexplained(
        &mut self,
        start: &State,
        steps: &[OpId],
        budget: u64,
    ) -> Result<Option<(Question, Doubt)>, Stop> {
        let states = self.story.states_along(start, steps)?;
        for (position, &op) in steps.iter().enumerate().rev() {
            for &character in self.story.agents(op) {
                if let Err(doubt) =
                    self.explain(&states[position], &steps[position..], character, budget)?
                {
                    return Ok(Some(((self.id(&states[position]), op, character), doubt)));
                }
            }
        }
        Ok(None)
    }

    /// Steps from a state that all have reasons, and finish one of the errands. `budget` counts estimates.
    pub(super) fn seek(
        &mut self,
        start: &State,
        errands: Vec<Errand>,
        budget: u64,
    ) -> Answer<Vec<OpId>> {
        if errands.is_empty() {
            return Ok(Err(Doubt::Refuted(FINAL)));
        } else if budget < LEAST_BUDGET {
            return Ok(Err(Doubt::Unknown));
        }
        let mut inquiry = Inquiry {
            start: self.id(start),
            errands,
            end: self.spent.saturating_add(budget),
            budget_per_reason: budget / NESTING,
            barred: HashSet::new(),
            doubt: Doubt::Refuted(FINAL),
        };
        for tries in 0.. {
            let Some(steps) = self.search(&mut inquiry, tries >= TRUSTING_TRIES)? else {
                break;
            };
            match self.first_unexplained(start, &steps, inquiry.budget_per_reason)? {
                None => return Ok(Ok(steps)),
                Some((question, doubt)) => inquiry.bar(question, doubt),
            }
        }
        Ok(Err(inquiry.doubt))
    }

    /// Whether a search may take a step, as far as one of its characters goes.
    fn admits(
        &mut self,
        inquiry: &mut Inquiry,
        state: &State,
        question: Question,
        is_careful: bool,
    ) -> Result<bool, Stop> {
        let answer = match self.recall(&question, inquiry.budget_per_reason) {
            _ if inquiry.barred.contains(&question) => return Ok(false),
            Some(answer) => answer,
            None if is_careful => {
                self.explain(state, &[question.1], question.2, inquiry.budget_per_reason)?
            }
            None => Ok(()),
        };
        Ok(answer.map_err(|doubt| inquiry.bar(question, doubt)).is_ok())
    }

    pub(super) fn work(&self) -> u64 {
        self.spent.saturating_mul(self.guide.effort())
    }

    fn spend(&mut self, nodes: usize) -> Result<(), Stop> {
        self.spent += 1;
        self.limits.count(
            1,
            &Statistics {
                evaluated: 1,
                ..Statistics::default()
            },
        );
        let bytes = self.states.count() * (8 * self.story.task().key_words() + 100) + 400 * nodes;
        self.limits.check(bytes).map_err(Stop::Limit)?;
        if self.limits.max_work.is_some_and(|most| self.work() > most) {
            return Err(Stop::Limit(Limit::Work));
        } else if self
            .limits
            .max_expansions
            .is_some_and(|most| self.spent > most)
        {
            return Err(Stop::Limit(Limit::Expansions));
        }
        Ok(())
    }

    fn add(
        &mut self,
        frontier: &mut Frontier,
        state: &State,
        errands: Vec<Errand>,
        origin: Option<(usize, OpId)>,
    ) -> Result<(), Stop> {
        if errands.is_empty() {
            return Ok(());
        }
        self.spend(frontier.nodes.len())?;
        self.guide.enter(state.view());
        let id = self.id(state);
        let mut steps = Vec::new();
        self.story.candidates(state.view(), &mut steps);
        for errand in errands {
            let estimate = match &errand {
                Some((goal, path)) => self.guide.for_path(*goal, path),
                None => self.guide.for_story(state.view()),
            };
            frontier.add(id, errand, origin, estimate, &steps);
        }
        Ok(())
    }

    fn search(
        &mut self,
        inquiry: &mut Inquiry,
        is_careful: bool,
    ) -> Result<Option<Vec<OpId>>, Stop> {
        let story = self.story;
        let mut frontier = Frontier::default();
        self.add(
            &mut frontier,
            &self.state(inquiry.start),
            inquiry.errands.clone(),
            None,
        )?;
        while let Some((node, op)) = frontier.next() {
            if self.spent >= inquiry.end {
                inquiry.doubt = Doubt::Unknown;
                break;
            }
            let id = frontier.nodes[node].state;
            let errand = frontier.nodes[node].errand.clone();
            let state = self.state(id);
            let happenings = story.happenings(&state, op)?;
            let next = &happenings[happenings.len() - 1].after;
            let (mut errands, mut is_finished) = match &errand {
                None => (vec![None], story.task().goal().holds(next.view())),
                Some((goal, path)) => {
                    let progress = self.pursuit(*goal).follow(vec![path.clone()], &happenings);
                    (
                        progress
                            .open
                            .into_iter()
                            .map(|it| Some((*goal, it)))
                            .collect(),
                        progress.is_finished,
                    )
                }
            };
            let next_id = self.id(next);
            errands.retain(|it| !frontier.has_seen(next_id, it));
            for &character in story.agents(op) {
                // A step that adds to a path has that path for its reason, if it is ever finished.
                let own = errand
                    .as_ref()
                    .filter(|(goal, _)| story.goals[*goal].character == character);
                let adds = |it: &Errand| {
                    own.zip(it.as_ref())
                        .is_some_and(|(old, new)| new.1.labels.len() > old.1.labels.len())
                };
                let needs_reason = is_finished || !errands.iter().all(adds);
                if needs_reason
                    && !self.admits(
                        inquiry,
                        &state,
                        (id, op, character),
                        is_careful || is_finished,
                    )?
                {
                    errands.retain(adds);
                    is_finished = false;
                }
            }
            if is_finished {
                return Ok(Some(frontier.steps_through((node, op))));
            }
            self.add(&mut frontier, next, errands, Some((node, op)))?;
        }
        Ok(None)
    }
}

impl Inquiry {
    fn bar(&mut self, question: Question, doubt: Doubt) {
        self.barred.insert(question);
        self.doubt = self.doubt.and(doubt);
    }
}
