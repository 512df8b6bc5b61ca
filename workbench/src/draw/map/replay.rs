//! Plays in a form that a page can step through: the rooms, and what each step changed.

use super::marks::Mark;
use super::{WorldMap, layout};
use indexmap::IndexSet;
use questlab_pddl::{Diagnostic, Error, Model, tidy};
use questlab_personas::{Ending, PersonaId, Playthrough, World};
use questlab_task::{FluentId, GroundOptions, Policy, State, Task};
use serde::{Deserialize, Serialize};

/// A thing, and the position of its room. Those of the links follow.
type Sighting = (String, usize);

/// Some plays of one world.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    scene: Option<Scene>,
    tracks: Vec<Track>,
    /// SVG to show where there is no scene.
    pub picture: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Scene {
    rooms: Vec<Room>,
    links: Vec<Link>,
    things: Vec<Sighting>,
}

/// A link is about 1 long.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Room {
    name: String,
    x: f64,
    y: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Link {
    from: usize,
    to: usize,
    is_open: bool,
}

/// One play.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    title: String,
    steps: Vec<Step>,
    /// For a persona, what the play is worth at the start and after each step.
    utilities: Vec<f64>,
    ending: Option<Ending>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Step {
    action: String,
    added: Vec<String>,
    removed: Vec<String>,
    appeared: Vec<Sighting>,
    vanished: Vec<Sighting>,
}

/// A world on which plays can be followed.
pub enum Stage {
    /// It has rooms.
    Mapped(Box<WorldMap>, Vec<Mark>),
    /// It has only facts and actions.
    Bare(Box<Task>),
}

fn statements(task: &Task, state: &State) -> IndexSet<String> {
    let view = state.view();
    let value = |id| Some(format!("(= {} {})", task.fluent_name(id), view.value(id)?));
    let values = (0..task.fluent_count())
        .map(FluentId::new)
        .filter_map(value);
    // Those in brackets are the grounder's own, for constraints.
    let facts = view
        .facts()
        .map(|fact| task.fact_name(fact))
        .filter(|name| !name.starts_with("(["));
    facts.chain(values).collect()
}

fn only_in<T: Clone + Eq + std::hash::Hash>(one: &IndexSet<T>, other: &IndexSet<T>) -> Vec<T> {
    one.difference(other).cloned().collect()
}

impl Stage {
    /// `predicates` mean "connected" and "at". If they give no map, the stage is bare.
    pub fn new(
        model: &Model,
        predicates: Option<[Vec<String>; 2]>,
        options: &GroundOptions,
    ) -> Result<Self, Error> {
        let mut whole = options.for_replaying(model);
        whole.policy = Policy::Playtesting;
        let mapped = |[connected, at]: [Vec<String>; 2]| {
            let map = WorldMap::within(model, &connected, &at, &whole).ok()?;
            let marks = map.marks(model, &[connected, at].concat());
            Some(Self::Mapped(Box::new(map), marks))
        };
        match predicates.and_then(mapped) {
            Some(stage) => Ok(stage),
            None => Ok(Self::Bare(Box::new(Task::ground(model, &[], &whole)?))),
        }
    }

    fn task(&self) -> &Task {
        match self {
            Self::Mapped(map, _) => &map.task,
            Self::Bare(task) => task,
        }
    }

    fn sightings(&self, state: &State) -> IndexSet<Sighting> {
        let Self::Mapped(map, marks) = self else {
            return IndexSet::new();
        };
        let marks = marks
            .iter()
            .filter(|mark| mark.fact.is_none_or(|fact| state.view().holds(fact)));
        map.seen_in(state)
            .into_iter()
            .map(|(thing, room)| (thing.to_owned(), room))
            .chain(marks.map(|mark| (mark.label.clone(), mark.place)))
            .collect()
    }

    /// Follows steps for as long as they can be taken.
    pub fn track(&self, title: &str, plan: &[String]) -> Track {
        self.track_turns(title, plan.chunks(1))
    }

    /// Each turn is shown as its first step, with the effects of the characters' steps after it too.
    fn track_turns<T: AsRef<[String]>>(
        &self,
        title: &str,
        turns: impl Iterator<Item = T>,
    ) -> Track {
        let task = self.task();
        let mut state = task.initial_state();
        let mut before = (statements(task, &state), self.sightings(&state));
        let mut steps = Vec::new();
        let mut applicable = Vec::new();
        'turns: for turn in turns {
            for action in turn.as_ref() {
                task.applicable(state.view(), &mut applicable);
                let named = applicable
                    .iter()
                    .find(|&&op| task.operator_name(op) == *action);
                let Some(&op) = named else { break 'turns };
                task.apply(&mut state, op);
            }
            let after = (statements(task, &state), self.sightings(&state));
            steps.push(Step {
                action: turn.as_ref()[0].clone(),
                added: only_in(&after.0, &before.0),
                removed: only_in(&before.0, &after.0),
                appeared: only_in(&after.1, &before.1),
                vanished: only_in(&before.1, &after.1),
            });
            before = after;
        }
        Track {
            title: title.into(),
            steps,
            utilities: Vec::new(),
            ending: None,
        }
    }

    /// The plays of these personas in a world of the same model, with their utilities as they grow.
    pub fn of_personas(
        &self,
        world: &World<'_>,
        personas: &[PersonaId],
        plays: &[Playthrough],
    ) -> Result<Replay, Error> {
        let mut tracks = Vec::new();
        for (&persona, play) in personas.iter().zip(plays) {
            let name = world.personas().name(persona);
            let mut track = self.track_turns(name, play.plan.iter().map(|&op| world.route(&[op])));
            if track.steps.len() < play.plan.len() {
                return Err(
                    Diagnostic::error(format!("the play of `{name}` is of another world")).into(),
                );
            }
            let solo = world.solo(persona);
            let game = solo.game();
            let mut episode = game.start();
            track.utilities.push(tidy(game.score(&episode)));
            for &op in &play.plan {
                game.step(&mut episode, op);
                track.utilities.push(tidy(game.score(&episode)));
            }
            tracks.push(Track {
                ending: Some(play.ending),
                ..track
            });
        }
        Ok(self.replay(tracks))
    }

    /// Its rooms, if it has any, with these plays.
    pub fn replay(&self, tracks: Vec<Track>) -> Replay {
        let Self::Mapped(map, _) = self else {
            return Replay {
                scene: None,
                tracks,
                picture: None,
            };
        };
        let points = layout::place(map.rooms.len(), map.links.keys().copied());
        let rounded = |value: f64| (100.0 * value).round() / 100.0;
        let room = |(name, (x, y)): (&String, _)| Room {
            name: name.clone(),
            x: rounded(x),
            y: rounded(y),
        };
        let scene = Scene {
            rooms: map.rooms.iter().zip(points).map(room).collect(),
            links: map
                .links
                .iter()
                .map(|(&[from, to], &is_open)| Link { from, to, is_open })
                .collect(),
            things: self
                .sightings(&map.task.initial_state())
                .into_iter()
                .collect(),
        };
        Replay {
            scene: Some(scene),
            tracks,
            picture: None,
        }
    }
}
