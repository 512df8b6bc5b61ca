//! A scripted player plays a quest library in the zombie game. The quests learn of the player's
//! behaviour only through the model's predictions.

use questlab_domains::zombie::Session;
use questlab_pddl::Error;
use questlab_personas::behaviour::{Average, BehaviourModel, Tracker};
use questlab_quests::{Input, Library, Manager, Scores};
use questlab_search::Seed;
use serde::Serialize;

const MAX_SECONDS: f64 = 36_000.0;

#[derive(Serialize)]
pub(super) struct Playthrough {
    pub(super) events: Vec<String>,
    pub(super) ending: Option<String>,
    pub(super) means: [f64; 5],
    /// The mean agreeableness after each window.
    #[serde(skip)]
    pub(super) curve: Vec<(f64, f64)>,
}

/// Each step of the story happens when the player arrives at a marker, and each of `mishaps` as
/// soon as it can.
pub(super) fn play(
    library: &Library,
    model: &BehaviourModel,
    traits: [f64; 5],
    mishaps: &[String],
    seed: Seed,
) -> Result<Playthrough, Error> {
    let mut manager = Manager::start(library, Scores::default())?.0;
    let mut session = Session::new(traits, seed);
    let mut tracker = Tracker::new(model, Average::Mean)?;
    let mut story = Playthrough {
        events: Vec::new(),
        ending: None,
        means: [0.0; 5],
        curve: Vec::new(),
    };
    while manager.objective().is_some()
        && story
            .curve
            .last()
            .is_none_or(|&(time, _)| time < MAX_SECONDS)
    {
        let tick = session.tick();
        for event in &tick.events {
            if let Some(&current) = tracker.push(event, model)?.last() {
                story.means = tracker.averages().unwrap_or_default();
                story.curve.push((tick.time, story.means[3]));
                manager.handle(&Input::window(current, story.means))?;
            }
        }
        if let Some(objective) = manager.objective().filter(|_| tick.has_arrived) {
            let due = manager
                .mishaps()
                .into_iter()
                .map(|(action, _)| action)
                .find(|action| mishaps.contains(action) && !story.events.contains(action));
            let action = due.unwrap_or(objective.action);
            manager.handle(&Input::Event {
                action: action.clone(),
            })?;
            story.events.push(action);
        }
    }
    story.ending = manager.ending().map(|(goal, _)| goal.to_owned());
    Ok(story)
}
