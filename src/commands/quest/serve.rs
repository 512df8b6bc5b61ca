use super::input::{LibraryChoice, StartingScores};
use crate::cli::{Exit, parse_bytes, piped_line};
use questlab_pddl::{Error, Source};
use questlab_personas::behaviour::{Average, BehaviourModel};
use questlab_quests::Scores;
use questlab_workbench::{QuestServer, Reply};
use std::io::{self, Write};
use std::path::PathBuf;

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

fn send(reply: &Reply) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{}", serde_json::to_string(reply)?)?;
    stdout.flush()
}

impl Serve {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let library = self.library.open()?;
        let scenes = self.library.scenes()?;
        let model = self
            .model
            .map(|path| BehaviourModel::read(&Source::read(path)?))
            .transpose()?;
        let average = if self.median {
            Average::Median
        } else {
            Average::Mean
        };
        let scores = self.scores.over(Scores::default())?;
        let mut server =
            QuestServer::new(library, scenes, scores, model.map(|model| (model, average)))?;
        let mut lines = std::iter::from_fn(|| piped_line(self.max_message_size))
            .filter(|line| line.as_deref() != Ok(""));
        let mut reply = server.greeting();
        // When the game has gone, nobody is left to tell.
        while send(&reply).is_ok()
            && let Some(line) = lines.next()
        {
            reply = match line {
                Ok(line) => server.answer_text(&line),
                Err(cause) => server.refuse(cause),
            };
        }
        Ok(Exit::Success)
    }
}
