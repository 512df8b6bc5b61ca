//! The search for one active quest's plans.

use super::frame::Frame;
use super::memo::{Attempt, Memo, Question};
use super::relevance::useful_steps;
use super::stopwatch::Stopwatch;
use crate::Abandonment;
use crate::library::definitions::Definitions;
use crate::library::world::Grounding;
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::alternatives::{TopK, without_padding};
use questlab_search::nondeterministic::{self, PolicyOutcome};
use questlab_search::planner::{Config, Limits, Node, Outcome, Pruning, solve, solve_with_parts};
use questlab_task::{Condition, OpId, State, Task};
use rand::RngExt;
use std::sync::Arc;
use std::time::Instant;

/// Where characters must agree to steps, the search goes forward and skips nothing.
const CONSENTING_SEARCH: &str = "astar,hadd";
/// With variety, a plan is drawn from so many.
const VARIANTS: usize = 8;
/// The work for those, for each expansion that one goal may take.
const WORK_PER_EXPANSION: u64 = 200;

/// Drops the steps that a character would not agree to. They are no steps of the game, so no plan is lost.
struct Consent<'c> {
    grounding: &'c Grounding,
    steps: &'c [OpId],
    state: State,
}

impl Pruning for Consent<'_> {
    fn prune(&mut self, node: &Node<'_>, operators: &mut Vec<OpId>) {
        let task = &self.grounding.task;
        let mut key = vec![0; task.key_words()];
        task.write_key(node.state, &mut key);
        task.restore(&key, &mut self.state);
        operators.retain(|op| {
            self.grounding
                .objection(&self.state, self.steps[op.index()])
                .is_none()
        });
    }

    fn is_safe(&self) -> bool {
        true
    }
}

/// What a manager's searches share.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aids {
    /// Only a check has one, since its world is never grounded again.
    pub(crate) memo: Option<Arc<Memo>>,
    pub(crate) stopwatch: Option<Arc<Stopwatch>>,
    /// For a library with variety.
    pub(crate) seed: u64,
}

pub(crate) struct QuestPlanner<'m> {
    library: &'m Definitions,
    grounding: &'m Grounding,
    aids: &'m Aids,
    quest: usize,
    steps: Vec<OpId>,
    /// The further steps that open an active quest for the same objects, each with the world in
    /// which that quest opened.
    reopenings: Vec<(OpId, Option<u64>)>,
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
        let mut reopenings = Vec::new();
        steps.retain(|&step| {
            let Some(compound) = &library.operators[grounding.operator_of[step.index()]].compound
            else {
                return true;
            };
            let known = reopenings.len();
            for open in frames.iter().filter(|open| open.quest == compound.quest) {
                let objects: Vec<_> = grounding.task.operator_arguments(step).collect();
                if compound
                    .arguments
                    .iter()
                    .map(|&position| objects[position])
                    .eq(open.arguments.iter())
                {
                    reopenings.push((step, open.opened_in));
                }
            }
            reopenings.len() == known
        });
        Self {
            library,
            grounding,
            aids,
            quest: frame.quest,
            steps,
            reopenings,
        }
    }

    /// A quest opens itself again only where it has no other plan, and never in the world in which
    /// it opened: that would go on for ever.
    pub(crate) fn plan(&self, start: &State, goal: &Condition) -> Result<Attempt, Error> {
        let plain = self.plan_with(&self.steps, start, goal)?;
        if plain.is_ok() || self.reopenings.is_empty() {
            return Ok(plain);
        }
        let task = &self.grounding.task;
        let mut steps: Vec<_> = self
            .reopenings
            .iter()
            .map(|&(step, _)| step)
            .chain(self.steps.clone())
            .collect();
        steps.sort_unstable();
        steps.dedup();
        let here = Some(self.grounding.digest(start.view()));
        let is_circle = |step: &OpId| self.reopenings.contains(&(*step, here));
        match self.plan_with(&steps, start, goal)? {
            Ok(plan) if plan.first().is_some_and(is_circle) => {}
            attempt => return Ok(attempt),
        }
        // So some other step has to change the world first.
        let mut best = plain;
        let useful = useful_steps(task, &steps, goal);
        let others = steps.iter().filter(|step| !useful.contains(step));
        for &first in useful.iter().chain(others) {
            let mut next = start.clone();
            if is_circle(&first) || !task.operator(first).is_applicable(start.view()) {
                continue;
            }
            task.apply(&mut next, first);
            if next == *start {
                continue;
            }
            match self.plan_with(&steps, &next, goal)? {
                Ok(rest)
                    if best
                        .as_ref()
                        .ok()
                        .is_none_or(|known| rest.len() + 1 < known.len()) =>
                {
                    best = Ok([&[first], &rest[..]].concat());
                }
                Err(Abandonment::OverBudget) if best.is_err() => {
                    best = Err(Abandonment::OverBudget)
                }
                _ => {}
            }
        }
        Ok(best)
    }

    fn plan_with(&self, steps: &[OpId], start: &State, goal: &Condition) -> Result<Attempt, Error> {
        let ask = |memo| {
            Some((
                memo,
                Question::new(&self.grounding.task, steps, start.view(), goal)?,
            ))
        };
        let Some((memo, question)) = self
            .aids
            .memo
            .as_deref()
            .filter(|_| !self.needs_consent(steps))
            .and_then(ask)
        else {
            return self.search(steps, start, goal);
        };
        if let Some(known) = memo.get(&question) {
            return Ok(known);
        }
        let attempt = self.search(steps, start, goal)?;
        memo.keep(question, attempt.clone());
        Ok(attempt)
    }

    fn needs_consent(&self, steps: &[OpId]) -> bool {
        let cast = self.grounding.cast.as_ref();
        cast.is_some_and(|cast| steps.iter().any(|&step| cast.needs_consent(step)))
    }

    /// One of the cheapest few plans, by the seed. `None` unless the library asks for that, and they are found in time.
    fn drawn(&self, task: &Task, limits: &Limits) -> Result<Option<Vec<OpId>>, Error> {
        let Some(ratio) = self.library.variety else {
            return Ok(None);
        };
        let mut wanted = TopK::new(VARIANTS);
        wanted.cost_ratio = ratio;
        let mut limits = limits.clone();
        limits.max_work = Some(
            self.library
                .max_expansions
                .saturating_mul(WORK_PER_EXPANSION),
        );
        let plans = without_padding(
            task,
            wanted.candidates().plans(task, &limits, |_| {})?.plans,
        );
        let lot = |steps: &Vec<OpId>| {
            Seed::new(self.aids.seed)
                .named(&task.operator_names(steps).concat())
                .generator()
                .random::<u64>()
        };
        Ok(plans
            .into_iter()
            .take(VARIANTS)
            .map(|it| it.steps)
            .min_by_key(lot))
    }

    fn search(&self, steps: &[OpId], start: &State, goal: &Condition) -> Result<Attempt, Error> {
        let Some(stopwatch) = &self.aids.stopwatch else {
            return self.search_until(None, steps, start, goal);
        };
        let begun = Instant::now();
        let attempt = self.search_until(Some(stopwatch.deadline), steps, start, goal);
        stopwatch.add(&self.library.quests.keys()[self.quest], begun.elapsed());
        attempt
    }

    fn search_until(
        &self,
        deadline: Option<Instant>,
        steps: &[OpId],
        start: &State,
        goal: &Condition,
    ) -> Result<Attempt, Error> {
        let whole = &self.grounding.task;
        let mut limits = Limits::default();
        limits.max_expansions = Some(self.library.max_expansions);
        limits.deadline = deadline;
        // A way that no outcome can spoil goes before a shorter one that needs luck.
        if steps.iter().any(|&step| !whole.is_certain(step))
            && let PolicyOutcome::Solved(policy) =
                nondeterministic::solve(&whole.part(steps, start.view(), goal), &limits)?
        {
            return Ok(Ok(policy
                .luckiest_play()
                .iter()
                .map(|step| steps[step.index()])
                .collect()));
        }
        // Any step may be what gives a character a reason.
        let needs_consent = self.needs_consent(steps);
        let steps = if needs_consent {
            steps.into()
        } else {
            useful_steps(whole, steps, goal)
        };
        let task = whole.part(&steps, start.view(), goal);
        let report = if needs_consent {
            let config: Config = CONSENTING_SEARCH.parse()?;
            let mut parts = config.parts(&task, &limits)?;
            parts.pruning.push(Box::new(Consent {
                grounding: self.grounding,
                steps: &steps,
                state: start.clone(),
            }));
            solve_with_parts(&task, &config, parts, &limits)?
        } else if let Some(plan) = self.drawn(&task, &limits)? {
            return Ok(Ok(plan.iter().map(|step| steps[step.index()]).collect()));
        } else {
            solve(&task, &self.library.search, &limits)?
        };
        Ok(match report.outcome {
            Outcome::Solved(plan) => {
                Ok(plan.steps.iter().map(|step| steps[step.index()]).collect())
            }
            Outcome::Unsolvable => Err(Abandonment::Unsolvable),
            _ => Err(Abandonment::OverBudget),
        })
    }
}
