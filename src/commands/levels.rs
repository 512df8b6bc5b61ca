use super::traces::outcome_of;
use crate::cli::{Exit, Output, files_written, write_new_files};
use questlab::domains::{platformer, zelda};
use questlab::pddl::{Error, PlanText, Source};
use questlab::search::Seed;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Compile {
    /// A level's file, or a bundled name
    level: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl Compile {
    fn write(&self, files: &[(&str, String)], output: Output) -> Result<Exit, Error> {
        let (json, text) = files_written(write_new_files(&self.out, files, self.force)?);
        Ok(output.finish(Exit::Success, &json, text))
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum Zelda {
    /// Write a level as PDDL, with its personas
    #[command(after_help = "Example:\n  questlab zelda compile crypt --out world")]
    Compile(Compile),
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
            Self::Compile(compile) => {
                compile.write(&zelda::Level::open(&compile.level)?.world_files(), output)
            }
            Self::Run { level, plan } => {
                let level = zelda::Level::open(level)?;
                let game = level.play_plan(&PlanText::read(&Source::read(plan)?)?)?;
                let (json, [ticks, outcome, hp, coins, kills]) = outcome_of(&game, json!({}));
                let exit = if game.outcome == zelda::Outcome::Win {
                    Exit::Success
                } else {
                    Exit::CheckFailed
                };
                Ok(output.finish(exit, &json, format_args!("Outcome: {outcome}. Ticks: {ticks}. Health: {hp}. Coins: {coins}. Kills: {kills}.\n")))
            }
        }
    }
}

#[derive(clap::Subcommand)]
pub(crate) enum Platformer {
    /// Write a level as PDDL, with its personas and challenge tags
    #[command(after_help = "Example:\n  questlab platformer compile foothills --out world")]
    Compile(Compile),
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
            Self::Compile(compile) => {
                compile.write(&platformer::Level::open(&compile.level)?.world_files(), output)
            }
            Self::Generate { challenges, seed } => {
                let text = platformer::Level::generate(challenges as usize, Seed::new(seed)).text();
                Ok(output.finish(Exit::Success, &json!({ "level": text }), &text))
            }
        }
    }
}
