//! Times one generated library, flat and as a hierarchy, from its text to its last step.

use super::shape::Shape;
use crate::winner::Winner;
use indexmap::IndexMap;
use questlab_pddl::{Error, Model, ReadOptions, Source};
use questlab_quests::{Input, Library, Manager, Scores, Status, Stopwatch};
use questlab_search::planner::{Config, Limits, Outcome, solve};
use questlab_task::{GroundOptions, Task};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A timing is repeated until it has taken this long, and the least counts.
const TIMING_BUDGET: Duration = Duration::from_millis(50);

#[derive(Serialize, Deserialize, Default)]
#[serde(default)]
pub(super) struct Timing {
    pub(super) name: String,
    pub(super) family: String,
    pub(super) size: usize,
    pub(super) objects: usize,
    pub(super) operators: usize,
    /// The steps of the hierarchy's story, as far as it got.
    pub(super) plan_length: usize,
    /// False if the hierarchy ran out of time or budget, or into a dead end.
    pub(super) story_ends: bool,
    /// `None` if the flat search ran out of time.
    pub(super) flat_plan_length: Option<usize>,
    pub(super) flat_seconds: f64,
    pub(super) hierarchical_seconds: f64,
    /// The longest wait for an objective, once the library is loaded.
    pub(super) longest_pause_seconds: f64,
    /// The part of the hierarchy's time that each quest's searches took.
    pub(super) seconds_by_quest: IndexMap<String, f64>,
    /// The faster of the ways that got to the end.
    pub(super) winner: Winner,
}

/// The fastest of several runs, with its seconds.
fn fastest<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<(f64, T), Error> {
    let begun = Instant::now();
    let mut timed = || {
        let start = Instant::now();
        work().map(|result| (start.elapsed().as_secs_f64(), result))
    };
    let mut best = timed()?;
    while begun.elapsed() < TIMING_BUDGET {
        best = std::cmp::min_by(best, timed()?, |a, b| a.0.total_cmp(&b.0));
    }
    Ok(best)
}

fn play_through(library: &Library, deadline: Instant) -> Result<Timing, Error> {
    let stopwatch = Arc::new(Stopwatch::until(deadline));
    let mut asked = Instant::now();
    let mut manager = Manager::start_timed(library, Scores::default(), Arc::clone(&stopwatch))?;
    let mut timing = Timing::default();
    loop {
        timing.longest_pause_seconds = timing
            .longest_pause_seconds
            .max(asked.elapsed().as_secs_f64());
        asked = Instant::now();
        let Some(objective) = manager.objective().filter(|_| asked < deadline) else {
            break;
        };
        manager.handle(&Input::Event {
            action: objective.action,
        })?;
        timing.plan_length += 1;
    }
    timing.story_ends = manager.status() == Status::Ended;
    timing.seconds_by_quest = stopwatch.seconds();
    Ok(timing)
}

impl Timing {
    pub(super) fn of(
        name: &str,
        shape: &Shape,
        texts: &[(&str, String)],
        config: &Config,
        limit: Duration,
    ) -> Result<Self, Error> {
        let text_of = |wanted: &str| {
            texts
                .iter()
                .find(|(name, _)| *name == wanted)
                .map_or("", |(_, text)| text)
        };
        let read = || Library::read(|wanted| Ok(Source::new(wanted, text_of(wanted))));
        let (hierarchical_seconds, story) = fastest(|| {
            let deadline = Instant::now() + limit;
            play_through(&read()?, deadline)
        })?;

        let [domain, problem] = read()?.preferred_flat(Scores::default());
        let (flat_seconds, (model, outcome)) = fastest(|| {
            let mut limits = Limits::default();
            limits.deadline = Some(Instant::now() + limit);
            let sources = [
                Source::new("domain", &domain),
                Source::new("problem", &problem),
            ];
            let model = Model::read(&sources[0], &sources[1], &ReadOptions::default())?;
            let task = Task::ground(&model, &[], &GroundOptions::default())?;
            Ok((model, solve(&task, config, &limits)?.outcome))
        })?;
        let flat_plan_length = match outcome {
            Outcome::Solved(plan) => Some(plan.steps.len()),
            _ => None,
        };

        let (family, size) = shape.dial();
        Ok(Self {
            name: name.into(),
            family: family.into(),
            size,
            objects: model.object_names().count(),
            operators: model.action_names().count(),
            flat_plan_length,
            flat_seconds,
            hierarchical_seconds,
            winner: Winner::of(
                flat_plan_length.map(|_| flat_seconds),
                story.story_ends.then_some(hierarchical_seconds),
            ),
            ..story
        })
    }
}
