use crate::cli::{Exit, OutFolder, Output};
use questlab::domains::platformer::Level;
use questlab::pddl::Error;
use questlab::search::Seed;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Platformer {
    /// Write a level as PDDL, with its personas and challenge tags
    #[command(after_help = "Example:\n  questlab platformer compile foothills --out world")]
    Compile {
        /// A level's file, or a bundled name
        level: PathBuf,
        #[command(flatten)]
        folder: OutFolder,
    },
    /// Print a seeded level. `run frustration` evolves one towards a target
    #[command(
        after_help = "Example:\n  questlab platformer generate --challenges 30 --seed 7 > level.toml"
    )]
    Generate {
        /// The challenges on its main route
        #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
        challenges: u32,
        /// The seed of all random choices
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
}

impl Platformer {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Compile { level, folder } => {
                let (json, text) = folder.write(&Level::open(level)?.world_files())?;
                Ok(output.finish(Exit::Success, &json, text))
            }
            Self::Generate { challenges, seed } => {
                let text = Level::generate(challenges as usize, Seed::new(seed)).text();
                Ok(output.finish(Exit::Success, &json!({ "level": text }), &text))
            }
        }
    }
}
