//! A quest library as a game sees it: a message in, and a reply out.

use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::behaviour::{Average, BehaviourModel, GameEvent, Tracker};
use questlab_personas::personality::{Answers, Scene, Scenes};
use questlab_quests::{
    Event, Input, LegalAction, Library, Manager, Objective, Saved, Scores, Status,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::Path;

const PROTOCOL: u32 = 1;
const INPUTS: [&str; 4] = ["event", "facts", "scores", "refuse"];
const REQUESTS: [&str; 8] = [
    "state", "actions", "save", "restore", "restart", "scenes", "answers", "log",
];

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    State {},
    Actions {},
    Save {},
    Restore { saved: Box<SavedGame> },
    Restart {},
    Scenes {},
    Answers { answers: Vec<u8> },
    Log { events: Vec<GameEvent> },
}

/// A whole game, for a later `restore`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedGame {
    #[serde(flatten)]
    quests: Saved,
    behaviour: Option<Tracker>,
}

/// How a story ended.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StoryEnding {
    /// The goal that was reached.
    pub goal: String,
    /// The author's words for it.
    pub text: String,
}

/// Something that could happen now, outside the plan.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Mishap {
    /// The step, as the game should report it.
    pub action: String,
    /// The author's words for it.
    pub text: String,
}

/// The part of a reply that depends on the message.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "the fields are the keys of the protocol, which docs/quests.md explains"
)]
pub enum Details {
    /// The first reply.
    Greeting { protocol: u32 },
    /// The message was refused, and changed nothing.
    Refusal { error: String, help: Vec<String> },
    /// For `state`.
    State {
        facts: Vec<String>,
        scores: IndexMap<String, f64>,
        mishaps: Vec<Mishap>,
    },
    /// For `save`.
    Saved {
        #[schemars(with = "IndexMap<String, Value>")]
        saved: Box<SavedGame>,
    },
    /// For `scenes`.
    Scenes { scenes: Vec<Scene> },
    /// For `log`.
    Behaviour {
        windows: Vec<[f64; 5]>,
        scores: IndexMap<String, f64>,
    },
    /// For `answers`.
    Traits { scores: IndexMap<String, f64> },
    /// For the others.
    Nothing {},
}

/// The answer to one message.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Reply {
    /// Whether the message was taken.
    pub ok: bool,
    /// The message's own `id`.
    pub id: Option<Value>,
    /// How the story stands.
    pub status: Status,
    /// The player's next step.
    pub objective: Option<Objective>,
    /// How the story ended, if it has.
    pub ending: Option<StoryEnding>,
    /// What the message set off.
    pub events: Vec<Event>,
    /// For `state` and `actions`, every action that would be accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<Vec<LegalAction>>,
    /// The rest.
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Clone)]
struct Playing {
    manager: Manager,
    tracker: Option<Tracker>,
}

/// One player's game, with all the data that it needs.
pub struct QuestServer {
    library: Library,
    scenes: Scenes,
    model: Option<BehaviourModel>,
    start: Playing,
    first_events: Vec<Event>,
    game: Playing,
}

/// The `scenes.toml` of the library at a path, or else the bundled scenes.
pub fn scenes_of(library: &Path) -> Result<Scenes, Error> {
    let own = if library.is_file() {
        library.with_file_name("scenes.toml")
    } else {
        library.join("scenes.toml")
    };
    Scenes::read(&if own.exists() {
        Source::read(own)?
    } else {
        Source::new("scenes", Scenes::BUNDLED)
    })
}

type Answer = Result<(Vec<Event>, Details), Error>;

fn malformed(cause: impl std::fmt::Display) -> Error {
    Diagnostic::error(format!("the message is not valid: {cause}")).into()
}

impl QuestServer {
    /// Starts the story for a player. Only with a behaviour model does it take `log` messages.
    pub fn new(
        library: Library,
        scenes: Scenes,
        scores: Scores,
        behaviour: Option<(BehaviourModel, Average)>,
    ) -> Result<Self, Error> {
        let (manager, first_events) = Manager::start(&library, scores)?;
        let tracker = behaviour
            .as_ref()
            .map(|(model, average)| Tracker::new(model, *average))
            .transpose()?;
        let game = Playing { manager, tracker };
        let model = behaviour.map(|(model, _)| model);
        Ok(Self {
            library,
            scenes,
            model,
            start: game.clone(),
            first_events,
            game,
        })
    }

    /// What it says before any message.
    pub fn greeting(&self) -> Reply {
        self.reply(
            Ok((
                self.first_events.clone(),
                Details::Greeting { protocol: PROTOCOL },
            )),
            None,
        )
    }

    /// Answers a message in JSON text.
    pub fn answer_text(&mut self, text: &str) -> Reply {
        match serde_json::from_str(text) {
            Ok(message) => self.answer(message),
            Err(cause) => self.refuse(cause),
        }
    }

    /// Answers a message.
    pub fn answer(&mut self, mut message: Value) -> Reply {
        let id = message
            .as_object_mut()
            .and_then(|message| message.remove("id"));
        let lists_actions = matches!(message["type"].as_str(), Some("state" | "actions"));
        let answer = self.handle(message);
        let reply = self.reply(answer, id);
        let actions = (lists_actions && reply.ok).then(|| self.game.manager.legal_actions());
        Reply { actions, ..reply }
    }

    /// The reply to something that did not arrive as a message.
    pub fn refuse(&self, cause: impl std::fmt::Display) -> Reply {
        self.reply(Err(malformed(cause)), None)
    }

    fn reply(&self, answer: Answer, id: Option<Value>) -> Reply {
        let manager = &self.game.manager;
        let ok = answer.is_ok();
        let (events, details) = answer.unwrap_or_else(|error| {
            let fault = &error.diagnostics()[0];
            (
                Vec::new(),
                Details::Refusal {
                    error: fault.message().into(),
                    help: fault.help().into(),
                },
            )
        });
        let ending = manager.ending().map(|(goal, text)| StoryEnding {
            goal: goal.into(),
            text: text.into(),
        });
        Reply {
            ok,
            id,
            status: manager.status(),
            objective: manager.objective(),
            ending,
            events,
            actions: None,
            details,
        }
    }

    fn handle(&mut self, message: Value) -> Answer {
        let kind = message["type"].as_str().unwrap_or_default();
        let known = || INPUTS.into_iter().chain(REQUESTS);
        if INPUTS.contains(&kind) {
            let input = serde_json::from_value(message).map_err(malformed)?;
            Ok((self.game.manager.handle(&input)?, Details::Nothing {}))
        } else if REQUESTS.contains(&kind) {
            self.serve(serde_json::from_value(message).map_err(malformed)?)
        } else {
            let types = known().collect::<Vec<_>>().join(", ");
            let unknown = Diagnostic::error(format!(
                "a message is an object whose `type` is one of {types}"
            ));
            Err(unknown.suggesting(kind, known()).into())
        }
    }

    fn serve(&mut self, request: Request) -> Answer {
        let Playing { manager, tracker } = &mut self.game;
        let mut events = Vec::new();
        let details = match request {
            Request::State {} => Details::State {
                facts: manager.world().initial_lines(),
                scores: manager.scores().named(),
                mishaps: manager
                    .mishaps()
                    .into_iter()
                    .map(|(action, text)| Mishap { action, text })
                    .collect(),
            },
            Request::Actions {} => Details::Nothing {},
            Request::Save {} => Details::Saved {
                saved: Box::new(SavedGame {
                    quests: manager.save(),
                    behaviour: tracker.clone(),
                }),
            },
            Request::Restore { saved } => {
                *manager = Manager::restore(&self.library, &saved.quests)?;
                *tracker = saved.behaviour.or_else(|| self.start.tracker.clone());
                Details::Nothing {}
            }
            Request::Restart {} => {
                self.game = self.start.clone();
                events.clone_from(&self.first_events);
                Details::Nothing {}
            }
            Request::Scenes {} => Details::Scenes {
                scenes: self.scenes.scenes.to_vec(),
            },
            Request::Answers { answers } => {
                events = manager.handle(&Input::traits(Answers::new(&answers)?.traits()))?;
                Details::Traits {
                    scores: manager.scores().named(),
                }
            }
            Request::Log { events: log } => {
                let Some((model, tracker)) = self.model.as_ref().zip(tracker.as_mut()) else {
                    let help = "start the server with one; `behaviour train` writes it";
                    return Err(Diagnostic::error("raw events need a behaviour model")
                        .with_help(help)
                        .into());
                };
                let windows = tracker.push_all(&log, model)?;
                if let Some((&current, averages)) = windows.last().zip(tracker.averages()) {
                    events = manager.handle(&Input::window(current, averages))?;
                }
                Details::Behaviour {
                    windows,
                    scores: manager.scores().named(),
                }
            }
        };
        Ok((events, details))
    }
}
