use crate::cli::{
    Exit, Hands, OutFolder, OutPicture, Output, TimeLimit, named, note, write_new_file,
};
use questlab_domains::platformer::{Level, Profile};
use questlab_domains::zelda::ZeldaOutcome;
use questlab_pddl::{Disk, Error, PlanText, Source};
use questlab_personas::affect::Outlook;
use questlab_search::Seed;
use questlab_workbench::affect::NoisyPlay;
use questlab_workbench::platformer::AnyLevel;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub(crate) enum Platformer {
    /// Write a level as PDDL, with its personas. It warns if a map cannot be won, and says where
    #[command(after_help = "Example:\n  questlab platformer compile orchard --out world")]
    Compile {
        /// A tile map, a TOML course, or a bundled name
        level: PathBuf,
        #[command(flatten)]
        folder: OutFolder,
        #[command(flatten)]
        time: TimeLimit,
    },
    /// Play a plan for that PDDL in the engine. It exits 1 unless the plan wins
    #[command(after_help = "Example:\n  questlab platformer run orchard plan.txt --out route.svg")]
    Run {
        /// A tile map, a TOML course, or a bundled name
        level: PathBuf,
        /// The plan
        plan: PathBuf,
        #[command(flatten)]
        picture: OutPicture,
    },
    Play(Play),
    /// Print a course as a tile map
    #[command(after_help = "Example:\n  questlab platformer layout foothills > foothills.txt")]
    Layout {
        /// A TOML course, or a bundled name
        level: PathBuf,
    },
    /// Print a seeded course. `run frustration` evolves one towards a target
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

/// Have a player with unsteady hands play once, and write the log that `affect replay` reads
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab platformer play quarry --profile hardcore --log log.csv"
)]
pub(crate) struct Play {
    /// A tile map, a TOML course, or a bundled name
    level: PathBuf,
    /// Take the assumed noise and the patience of this kind of player
    #[arg(long, default_value = "casual", value_parser = named::<Profile>(&["casual", "hardcore"]))]
    profile: Profile,
    #[command(flatten)]
    hands: Hands,
    /// The failures before giving up [default: 27, or 7 for hardcore]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    patience: Option<u32>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the log to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "log")]
    force: bool,
}

impl Play {
    fn run(self, output: Output) -> Result<Exit, Error> {
        let map = AnyLevel::open(&Disk, &self.level)?.into_map()?;
        // Its outlook bears on what it feels, and not on what it does.
        let mut player = self.profile.player(Outlook::new(12)?);
        player.patience = self.patience.unwrap_or(player.patience);
        let play = NoisyPlay::new(
            &map,
            &player,
            self.hands.noise(self.profile),
            Seed::new(self.seed),
        )?;
        if let Some(path) = &self.log {
            write_new_file(path, play.log.clone(), self.force)?;
        }
        Ok(output.report(&play))
    }
}

fn compile(
    level: &Path,
    folder: &OutFolder,
    time: &TimeLimit,
    output: Output,
) -> Result<Exit, Error> {
    let map = match AnyLevel::open(&Disk, level)? {
        AnyLevel::Course(course) => {
            let (json, text) = folder.write(&course.world_files())?;
            return Ok(output.finish(Exit::Success, &json, text));
        }
        other => other.into_map()?,
    };
    let network = time.run(
        output,
        || "finding the map's moves".into(),
        || Ok(map.network()),
    )?;
    let (mut json, text) = folder.write(&network.world_files())?;
    json["impasse"] = json!(network.impasse());
    let name = level.display().to_string();
    if let Some(impasse) = network.impasse().filter(|impasse| impasse.proved) {
        note(impasse.warning().in_file(&name));
    }
    let shortfall = network.shortfall().map(|shortfall| shortfall.in_file(name));
    Ok(output.finish_short(shortfall.as_slice(), json, text))
}

impl Platformer {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Compile {
                level,
                folder,
                time,
            } => compile(&level, &folder, &time, output),
            Self::Run {
                level,
                plan,
                picture,
            } => {
                let level = AnyLevel::open(&Disk, &level)?;
                let report = level.run(&PlanText::read(&Source::read(plan)?)?)?;
                picture.write(&report.picture)?;
                let exit = if report.outcome == ZeldaOutcome::Win {
                    Exit::Success
                } else {
                    Exit::CheckFailed
                };
                Ok(output.finish(exit, &json!(report), report))
            }
            Self::Play(command) => command.run(output),
            Self::Layout { level } => {
                let text = AnyLevel::open(&Disk, &level)?.into_map()?.grid().text();
                Ok(output.finish(Exit::Success, &json!({ "level": text }), &text))
            }
            Self::Generate { challenges, seed } => {
                let text = Level::generate(challenges as usize, Seed::new(seed)).text();
                Ok(output.finish(Exit::Success, &json!({ "level": text }), &text))
            }
        }
    }
}
