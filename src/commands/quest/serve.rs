use super::{LibraryChoice, StartingScores};
use crate::cli::{Exit, parse_bytes, piped_line};
use questlab::pddl::{Diagnostic, Error, Source};
use questlab::personas::behaviour::{Average, BehaviourModel, GameEvent, Tracker};
use questlab::personas::personality::{Answers, Scenes};
use questlab::search::quest::{Event, Input, Library, Manager, Saved, Scores};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::PathBuf;

const PROTOCOL: u32 = 1;
const INPUTS: [&str; 4] = ["event", "facts", "scores", "refuse"];
const REQUESTS: [&str; 7] = ["state", "save", "restore", "restart", "scenes", "answers", "log"];

/// Run a library for a game: one JSON object a line in, and one out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  echo '{\"type\": \"state\"}' | questlab quest serve zombie")]
pub(crate) struct Serve {
    #[command(flatten)]
    library: LibraryChoice,
    #[command(flatten)]
    scores: StartingScores,
    /// The behaviour model that reads `log` messages
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Average its predictions by the median, and not the mean
    #[arg(long, requires = "model")]
    median: bool,
    /// Refuse a message larger than this. A `restore` holds every fact of the world
    #[arg(long, value_name = "SIZE", default_value = "64M", value_parser = parse_bytes)]
    max_message_size: u64,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    State {},
    Save {},
    Restore { saved: Box<SavedGame> },
    Restart {},
    Scenes {},
    Answers { answers: Vec<u8> },
    Log { events: Vec<GameEvent> },
}

#[derive(Serialize, Deserialize)]
struct SavedGame {
    #[serde(flatten)]
    quests: Saved,
    behaviour: Option<Tracker>,
}

#[derive(Clone)]
struct Game {
    manager: Manager,
    tracker: Option<Tracker>,
}

struct Server {
    library: Library,
    scenes: Scenes,
    model: Option<BehaviourModel>,
    /// The game as it starts, with the events of that.
    start: (Game, Vec<Event>),
    game: Game,
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Diagnostic::error(format!("the message is not valid: {cause}")).into()
}

impl Serve {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let (library, scenes) = (self.library.open()?, self.library.scenes()?);
        let model =
            self.model.map(|path| BehaviourModel::read(&Source::read(path)?)).transpose()?;
        let average = if self.median { Average::Median } else { Average::Mean };
        let (manager, events) = Manager::start(&library, self.scores.over(Scores::default())?)?;
        let game = Game {
            manager,
            tracker: model.as_ref().map(|model| Tracker::new(model, average)).transpose()?,
        };
        let mut server = Server { library, scenes, model, start: (game.clone(), events), game };

        let mut reply =
            server.reply(Ok(json!({ "protocol": PROTOCOL, "events": server.start.1 })), None);
        // When the game has gone, nobody is left to tell.
        while writeln!(io::stdout(), "{reply}").and_then(|()| io::stdout().flush()).is_ok() {
            let Some(line) = std::iter::from_fn(|| piped_line(self.max_message_size))
                .find(|line| line.as_deref() != Ok(""))
            else {
                break;
            };
            let mut message = line
                .map_err(malformed)
                .and_then(|line| serde_json::from_str::<Value>(&line).map_err(malformed));
            let id =
                message.as_mut().ok().and_then(|message| message.as_object_mut()?.remove("id"));
            let result = message.and_then(|message| server.answer(message));
            reply = server.reply(result, id);
        }
        Ok(Exit::Success)
    }
}

impl Server {
    fn reply(&self, result: Result<Value, Error>, id: Option<Value>) -> Value {
        let manager = &self.game.manager;
        let ending = manager.ending().map(|(goal, text)| json!({ "goal": goal, "text": text }));
        let mut reply = json!({ "ok": result.is_ok(), "id": id, "status": manager.status(), "objective": manager.objective(), "ending": ending, "events": [] });
        let details = result.unwrap_or_else(|error| json!({ "error": error.diagnostics()[0].message(), "help": error.diagnostics()[0].help() }));
        details
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| reply[key] = value.clone());
        reply
    }

    fn answer(&mut self, message: Value) -> Result<Value, Error> {
        let (kind, known) =
            (message["type"].as_str().unwrap_or_default(), || INPUTS.into_iter().chain(REQUESTS));
        let Game { manager, tracker } = &mut self.game;
        if INPUTS.contains(&kind) {
            return Ok(
                json!({ "events": manager.handle(&serde_json::from_value(message).map_err(malformed)?)? }),
            );
        } else if !REQUESTS.contains(&kind) {
            let types = known().collect::<Vec<_>>().join(", ");
            return Err(Diagnostic::error(format!(
                "a message is an object whose `type` is one of {types}"
            ))
            .suggesting(kind, known())
            .into());
        }
        Ok(match serde_json::from_value(message).map_err(malformed)? {
            Request::State {} => {
                let mishaps: Vec<_> = manager
                    .mishaps()
                    .into_iter()
                    .map(|(action, text)| json!({ "action": action, "text": text }))
                    .collect();
                json!({ "facts": manager.world().initial_lines(), "scores": manager.scores().named(), "mishaps": mishaps })
            }
            Request::Save {} => {
                json!({ "saved": SavedGame { quests: manager.save(), behaviour: tracker.clone() } })
            }
            Request::Restore { saved } => {
                *manager = Manager::restore(&self.library, &saved.quests)?;
                *tracker = saved.behaviour.or_else(|| self.start.0.tracker.clone());
                json!({})
            }
            Request::Restart {} => {
                self.game = self.start.0.clone();
                json!({ "events": self.start.1 })
            }
            Request::Scenes {} => json!({ "scenes": self.scenes.scenes }),
            Request::Answers { answers } => {
                json!({ "events": manager.handle(&Input::traits(Answers::new(&answers)?.traits()))?, "scores": manager.scores().named() })
            }
            Request::Log { events } => self.read_log(&events)?,
        })
    }

    fn read_log(&mut self, log: &[GameEvent]) -> Result<Value, Error> {
        let Some((model, tracker)) = self.model.as_ref().zip(self.game.tracker.as_mut()) else {
            return Err(Diagnostic::error("raw events need a behaviour model")
                .with_help("start with `--model FILE`; `behaviour train` writes one")
                .into());
        };
        let windows = tracker.push_all(log, model)?;
        let averages = tracker.averages().filter(|_| !windows.is_empty());
        let events = averages
            .map(|averages| self.game.manager.handle(&Input::behaviours(averages)))
            .transpose()?;
        Ok(
            json!({ "events": events.unwrap_or_default(), "windows": windows, "scores": self.game.manager.scores().named() }),
        )
    }
}
