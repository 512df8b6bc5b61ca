use crate::cli::{Exit, Hands, Output, named, note, write_new_file};
use clap::value_parser;
use questlab_domains::platformer::{Grid, MAPS, Map, Profile};
use questlab_pddl::{Diagnostic, Disk, Error, Source};
use questlab_personas::affect::{Outlook, Player, Skills, Spike, learn_skills};
use questlab_search::Seed;
use questlab_workbench::affect::{
    Course, ForecastReport, Method, forecast, forecast_map, read_log, read_skills, replay_log,
};
use questlab_workbench::is_toml;
use questlab_workbench::platformer::AnyLevel;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Affect {
    Replay(Replay),
    Simulate(Box<Simulate>),
    /// Score the ten answers of the Life Orientation Test
    #[command(after_help = "Example:\n  questlab affect lot-r 3 2 1 4 0 2 1 3 0 4")]
    LotR {
        /// Each from 0 (disagree a lot) to 4 (agree a lot)
        #[arg(required = true, value_delimiter = ',')]
        answers: Vec<u8>,
    },
}

#[derive(clap::Args)]
struct PlayerFlags {
    /// The player's LOT-R score, from 0 for a pessimist to 24 for an optimist
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u8).range(0..=24))]
    lot_r: u8,
    /// How much each of the last five attempts counts, oldest first
    #[arg(long, value_name = "A,B,C,D,E", value_delimiter = ',', default_values_t = Outlook::WEIGHTS)]
    weights: Vec<u8>,
    /// Remember how near each attempt came. In a log, that is the column `scores`
    #[arg(long)]
    graded: bool,
    /// A spike is at least this much Expected Punishment on one visit
    #[arg(long, value_name = "N", default_value_t = Spike::default().least, value_parser = crate::cli::finite)]
    spike_least: f64,
    /// A spike is also at least this many times that of the median challenge
    #[arg(long, value_name = "N", default_value_t = Spike::default().ratio, value_parser = crate::cli::finite)]
    spike_ratio: f64,
}

impl PlayerFlags {
    fn outlook(&self) -> Result<Outlook, Diagnostic> {
        Outlook::new(self.lot_r)?.with_weights(&self.weights)
    }

    fn spike(&self) -> Spike {
        Spike {
            least: self.spike_least,
            ratio: self.spike_ratio,
        }
    }
}

/// Give the sensations and the skills in a real player's log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab affect replay log.csv --lot-r 14")]
pub(crate) struct Replay {
    /// A table with the columns challenge, type, failures, and perhaps gave_up, sent_back and disliked
    log: PathBuf,
    #[command(flatten)]
    flags: PlayerFlags,
}

impl Replay {
    fn run(self, output: Output) -> Result<Exit, Error> {
        let log = Source::read(&self.log)?;
        let outlook = self.flags.outlook()?;
        let report = replay_log(&log, outlook, self.flags.graded, self.flags.spike())?;
        Ok(output.report(&report))
    }
}

fn parse_skill(text: &str) -> Result<(String, f64), &'static str> {
    let skill = text.rsplit_once('=').and_then(|(kind, skill)| {
        Some((
            kind.into(),
            skill
                .parse()
                .ok()
                .filter(|skill| (0.0..=100.0).contains(skill))?,
        ))
    });
    skill.ok_or("expected TYPE=PERCENT, such as gap-2=70")
}

/// Predict a level's worst parts, and where players give up
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab affect simulate foothills --profile casual --lot-r 6 --exact\n  \
    questlab affect simulate quarry --timing 5\n  questlab affect simulate level.csv --log log.csv\n  questlab affect simulate domain.pddl problem.pddl --tags tags.toml --skill fight=40"
)]
pub(crate) struct Simulate {
    /// A platformer level, or a table with challenge, type and perhaps disliked. With --tags, a plan or a PDDL domain
    level: PathBuf,
    /// The PDDL problem, after a domain. The player chooses its own route
    #[arg(requires = "tags")]
    problem: Option<PathBuf>,
    /// The TOML file that says which actions are challenges
    #[arg(long, value_name = "FILE")]
    tags: Option<PathBuf>,
    /// Start from the assumed platformer skills, the noise and the patience of this kind of player
    #[arg(long, value_parser = named::<Profile>(&["casual", "hardcore"]))]
    profile: Option<Profile>,
    #[command(flatten)]
    hands: Hands,
    /// Learn skills from this log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Take skills from a table with the columns type and skill
    #[arg(long, value_name = "FILE")]
    skills: Option<PathBuf>,
    /// Set one skill. May be repeated
    #[arg(long, value_name = "TYPE=PERCENT", value_parser = parse_skill)]
    skill: Vec<(String, f64)>,
    /// The failures at one challenge before giving up [default: 27, or 7 for hardcore]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=10_000))]
    patience: Option<u32>,
    #[command(flatten)]
    flags: PlayerFlags,
    /// How often to play
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..))]
    plays: u32,
    /// Compute the expected values, with no sampling
    #[arg(long, conflicts_with_all = ["plays", "graded"])]
    exact: bool,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Draw the emotion graph in this SVG file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "out")]
    force: bool,
}

impl Simulate {
    fn player(&self) -> Result<Player, Error> {
        let outlook = self.flags.outlook()?;
        let mut player = self.profile.map_or_else(
            || Player::new(Skills::new(), outlook),
            |profile| profile.player(outlook),
        );
        if let Some(path) = &self.log {
            player
                .skills
                .extend(learn_skills(&read_log(&Source::read(path)?, false)?));
        }
        if let Some(path) = &self.skills {
            player.skills.extend(read_skills(&Source::read(path)?)?);
        }
        player.skills.extend(self.skill.iter().cloned());
        (player.patience, player.is_graded) =
            (self.patience.unwrap_or(player.patience), self.flags.graded);
        Ok(player)
    }

    fn course(&self) -> Course {
        let level = self.level.clone();
        match (self.tags.clone(), self.problem.clone()) {
            (Some(tags), Some(problem)) => Course::Task {
                domain: level,
                problem,
                tags,
            },
            (Some(tags), None) => Course::Plan { plan: level, tags },
            _ if level.exists() && !is_toml(&level) => Course::Table(level),
            _ => Course::Platformer(level),
        }
    }

    /// The level as tiles, if it is a map, or a course that is to be played with noise.
    fn map(&self) -> Result<Option<Map>, Error> {
        // A pipe is no file, and reading it here would leave nothing for the forecast.
        let is_map = self.tags.is_none()
            && if self.level.is_file() {
                Grid::is_drawn_in(&Source::read(&self.level)?)
            } else {
                MAPS.iter().any(|&(name, _)| self.level.as_os_str() == name)
            };
        if !is_map && !self.hands.are_given() {
            return Ok(None);
        }
        if !is_map && !matches!(self.course(), Course::Platformer(_)) {
            return Err(
                Diagnostic::error("`--timing` and `--reaction` need a platformer level").into(),
            );
        }
        if self.exact || self.log.is_some() || self.skills.is_some() || !self.skill.is_empty() {
            return Err(Diagnostic::error(
                "on tiles the engine plays each attempt, so `--exact` and skills do not apply",
            )
            .with_help("choose the player with `--profile`, `--timing` and `--reaction`")
            .into());
        }
        AnyLevel::open(&Disk, &self.level)?.into_map().map(Some)
    }

    fn forecast(&self) -> Result<ForecastReport, Error> {
        let player = self.player()?;
        if let Some(map) = self.map()? {
            let noise = self.hands.noise(self.profile.unwrap_or(Profile::Casual));
            return forecast_map(
                &map,
                &player,
                noise,
                (self.plays, Seed::new(self.seed)),
                self.flags.spike(),
            );
        }
        let level = self.course().challenges(&Disk, &player)?;
        let kinds = || level.iter().map(|challenge| challenge.kind.as_str());
        for (kind, _) in self
            .skill
            .iter()
            .filter(|(kind, _)| kinds().all(|met| met != kind))
        {
            let unused =
                Diagnostic::warning(format!("the route has no challenge of type `{kind}`"));
            note(unused.suggesting(kind, kinds()));
        }
        let method = if self.exact {
            Method::Exact
        } else {
            Method::Plays(self.plays, Seed::new(self.seed))
        };
        forecast(&level, &player, method, self.flags.spike())
    }

    fn run(self, output: Output) -> Result<Exit, Error> {
        let report = self.forecast()?;
        if let Some(path) = &self.out {
            write_new_file(path, report.graph(), self.force)?;
        }
        Ok(output.report(&report))
    }
}

impl Affect {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Replay(command) => command.run(output),
            Self::Simulate(command) => command.run(output),
            Self::LotR { answers } => {
                let outlook = Outlook::from_answers(&answers)?;
                let json = json!({ "lot_r": outlook.score(), "bounds": outlook.bounds() });
                Ok(output.finish(Exit::Success, &json, format_args!("{}\n", outlook.score())))
            }
        }
    }
}
