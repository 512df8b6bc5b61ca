use crate::cli::{Exit, Output, write_new_files};
use questlab_experiments::players::{
    ComparisonReport, DiversityReport, OrdersReport, TraitsReport,
};
use questlab_pddl::{Error, Source};
use questlab_personas::personality::Scenes;
use questlab_search::Seed;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Profile {
    /// Score answers to the BFI-10 into five traits
    #[command(after_help = "Example:\n  questlab profile bfi answers.csv")]
    Bfi {
        /// A table with the columns player and q1 to q10
        answers: PathBuf,
    },
    /// Compare two sets of answers by the same players
    #[command(after_help = "Example:\n  questlab profile compare questionnaire.csv scenes.csv")]
    Compare {
        /// A table of answers
        first: PathBuf,
        /// Another
        second: PathBuf,
    },
    /// Measure how much the players differ
    #[command(after_help = "Example:\n  questlab profile diversity answers.csv --out charts")]
    Diversity {
        /// A table of answers
        answers: PathBuf,
        /// Draw least-varied.svg and most-varied.svg in this folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Replace charts that are already there
        #[arg(long, requires = "out")]
        force: bool,
    },
    /// Propose goal orders from how players rate a quest's outcomes
    #[command(after_help = "Example:\n  questlab profile orders answers.csv ratings.csv")]
    Orders {
        /// A table of answers
        answers: PathBuf,
        /// A table with the columns player, goal, rating and perhaps quest
        ratings: PathBuf,
        /// The seed of the shuffles that test each split
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
    /// Print the ten opening scenes, as a start for your own
    #[command(after_help = "Example:\n  questlab profile scenes > my-library/scenes.toml")]
    Scenes,
}

impl Profile {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        Ok(match self {
            Self::Bfi { answers } => output.report(&TraitsReport::read(&Source::read(answers)?)?),
            Self::Compare { first, second } => output.report(&ComparisonReport::read([
                &Source::read(first)?,
                &Source::read(second)?,
            ])?),
            Self::Diversity {
                answers,
                out,
                force,
            } => {
                let report = DiversityReport::read(&Source::read(answers)?)?;
                if let Some(folder) = out {
                    let [least, most] = report.charts();
                    let files = [("least-varied.svg", least), ("most-varied.svg", most)];
                    write_new_files(&folder, &files, force)?;
                }
                output.report(&report)
            }
            Self::Orders {
                answers,
                ratings,
                seed,
            } => {
                let ratings = Source::read(ratings)?;
                output.report(&OrdersReport::read(
                    &Source::read(answers)?,
                    &ratings,
                    Seed::new(seed),
                )?)
            }
            Self::Scenes => {
                let scenes = Scenes::read(&Source::new("scenes", Scenes::BUNDLED))?.scenes;
                output.finish(Exit::Success, &json!({ "scenes": scenes }), Scenes::BUNDLED)
            }
        })
    }
}
