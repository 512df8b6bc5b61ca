mod check;
mod export;
mod generate;
mod play;
mod serve;

use crate::cli::{Exit, Output, advised, note, one_line};
use questlab_domains::quests;
use questlab_pddl::Error;
use questlab_personas::personality::Scenes;
use questlab_quests::{Library, Scores};
use questlab_workbench::scenes_of;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Quest {
    Check(check::Check),
    Play(play::Play),
    Serve(serve::Serve),
    Export(export::Export),
    Generate(generate::Generate),
}

impl Quest {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Check(command) => command.run(output),
            Self::Play(command) => command.run(output),
            Self::Serve(command) => command.run(),
            Self::Export(command) => command.run(output),
            Self::Generate(command) => command.run(output),
        }
    }
}

#[derive(clap::Args)]
struct LibraryChoice {
    /// A folder with a quests.toml, or the name of a bundled library such as `zombie`
    library: PathBuf,
    /// Start with this quest, and not the library's root
    #[arg(long, value_name = "NAME")]
    quest: Option<String>,
}

impl LibraryChoice {
    fn open(&self) -> Result<Library, Error> {
        let library = quests::open(&self.library)?;
        advised(library.warnings()).iter().for_each(note);
        self.quest.iter().try_fold(library, |library, quest| library.starting_with(quest))
    }

    fn scenes(&self) -> Result<Scenes, Error> {
        scenes_of(&self.library)
    }
}

fn parse_score(text: &str) -> Result<(String, f64), String> {
    let (name, value) =
        text.split_once(['=', ' ']).ok_or("expected NAME=VALUE, such as agreeableness=0.3")?;
    let (name, value) =
        (name.trim(), value.trim().parse().map_err(|_| format!("`{value}` is not a number"))?);
    Scores::default().set(name, value).map_err(|fault| one_line(&fault))?;
    Ok((name.to_owned(), value))
}

#[derive(clap::Args)]
struct StartingScores {
    /// A trait or a behaviour of the player, such as agreeableness=0.3. May be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_score)]
    score: Vec<(String, f64)>,
}

impl StartingScores {
    fn over(&self, scores: Scores) -> Result<Scores, Error> {
        Ok(scores.with(&self.score.iter().cloned().collect())?)
    }
}
