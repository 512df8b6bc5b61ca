use crate::cli::{Exit, OutFolder, Output};
use questlab::domains::zelda::{Level, Outcome};
use questlab::pddl::{Error, PlanText, Source};
use questlab::workbench::GameReport;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Zelda {
    /// Write a level as PDDL, with its personas
    #[command(after_help = "Example:\n  questlab zelda compile crypt --out world")]
    Compile {
        /// A level's file, or a bundled name
        level: PathBuf,
        #[command(flatten)]
        folder: OutFolder,
    },
    /// Play a plan for that PDDL in the engine. It exits 1 unless the plan wins
    #[command(after_help = "Example:\n  questlab zelda run crypt plan.txt")]
    Run {
        /// A map, or a bundled name
        level: PathBuf,
        /// The plan
        plan: PathBuf,
    },
}

impl Zelda {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Compile { level, folder } => {
                let (json, text) = folder.write(&Level::open(level)?.world_files())?;
                Ok(output.finish(Exit::Success, &json, text))
            }
            Self::Run { level, plan } => {
                let level = Level::open(level)?;
                let game = level.play_plan(&PlanText::read(&Source::read(plan)?)?)?;
                let report = GameReport::of(&game);
                let exit =
                    if game.outcome == Outcome::Win { Exit::Success } else { Exit::CheckFailed };
                Ok(output.finish(exit, &json!(report), report))
            }
        }
    }
}
