use crate::cli::{Exit, OutFolder, OutPicture, Output, note};
use questlab_domains::zelda::{Level, ZeldaOutcome};
use questlab_pddl::{Error, PlanText, Source};
use questlab_workbench::PlannedGameReport;
use serde_json::json;
use std::path::{Path, PathBuf};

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
    /// Play a plan for that PDDL in the engine, beside what the model predicts. It exits 1 unless the plan wins
    #[command(after_help = "Example:\n  questlab zelda run crypt plan.txt")]
    Run {
        /// A map, or a bundled name
        level: PathBuf,
        /// The plan
        plan: PathBuf,
        #[command(flatten)]
        picture: OutPicture,
    },
}

/// It warns if the level cannot be won.
pub(super) fn open_level(path: &Path) -> Result<Level, Error> {
    let level = Level::open(path)?;
    if let Some(warning) = level.impasse() {
        note(warning.in_file(path.display().to_string()));
    }
    Ok(level)
}

impl Zelda {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Compile { level, folder } => {
                let (json, text) = folder.write(&open_level(&level)?.world_files())?;
                Ok(output.finish(Exit::Success, &json, text))
            }
            Self::Run {
                level,
                plan,
                picture,
            } => {
                let level = open_level(&level)?;
                let report =
                    PlannedGameReport::play(&level, &PlanText::read(&Source::read(plan)?)?)?;
                picture.write(&report.picture)?;
                let exit = if report.game.outcome == ZeldaOutcome::Win {
                    Exit::Success
                } else {
                    Exit::CheckFailed
                };
                Ok(output.finish(exit, &json!(report), report))
            }
        }
    }
}
