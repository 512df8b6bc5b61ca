use crate::cli::{Exit, Output, is_toml, name_of, named, note, write_new_file};
use clap::value_parser;
use questlab::domains::platformer::{Level, Profile};
use questlab::experiments::affect::{
    Challenge, Tags, emotion_graph, read_challenges, read_log, read_skills,
};
use questlab::pddl::{Diagnostic, Error, Model, PlanText, ReadOptions, Source};
use questlab::personas::affect::{
    Forecast, Outlook, Player, Sensation, Skills, Spike, learn_skills, replay,
};
use questlab::search::Seed;
use questlab::workbench::Table;
use serde_json::{Map, Value, json};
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
struct Temper {
    /// The player's LOT-R score, from 0 for a pessimist to 24 for an optimist
    #[arg(long, value_name = "N", default_value_t = 12, value_parser = value_parser!(u8).range(0..=24))]
    lot_r: u8,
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

impl Temper {
    /// Finds the worst parts, and scores them against those that players disliked.
    fn judge(&self, level: &[Challenge], punishments: &[f64], json: &mut Value) -> String {
        let mut spike = Spike::default();
        (spike.least, spike.ratio) = (self.spike_least, self.spike_ratio);
        let worst: Vec<_> = spike.find(punishments).into_iter().map(|at| &level[at]).collect();
        let names: Vec<_> = worst.iter().map(|challenge| challenge.name.as_str()).collect();
        let (agreed, disliked) = (
            worst.iter().filter(|one| one.is_disliked).count(),
            level.iter().filter(|one| one.is_disliked).count(),
        );
        let share = |of: usize| (disliked > 0 && of > 0).then(|| agreed as f64 / of as f64);
        (json["worst"], json["precision"], json["recall"]) =
            (json!(names), json!(share(worst.len())), json!(share(disliked)));
        let score = format!(
            "Precision: {agreed} of {} marked parts were disliked. Recall: {agreed} of {disliked} disliked parts were marked.\n",
            worst.len()
        );
        format!(
            "Worst parts: {}.\n{}",
            if names.is_empty() { "none".into() } else { names.join(", ") },
            if disliked > 0 { &score } else { "" }
        )
    }
}

/// Give the sensations and the skills in a real player's log
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab affect replay log.csv --lot-r 14")]
pub(crate) struct Replay {
    /// A table with the columns challenge, type, failures, and perhaps gave_up and disliked
    log: PathBuf,
    #[command(flatten)]
    temper: Temper,
}

impl Replay {
    fn run(self) -> Result<(Value, String), Error> {
        let source = Source::read(&self.log)?;
        let (level, log) = (read_challenges(&source)?, read_log(&source, self.temper.graded)?);
        let (felt, skills) = (replay(&log, Outlook::new(self.temper.lot_r)?), learn_skills(&log));
        let (mut table, mut challenges) =
            (Table::new(["challenge", "type", "sensations"]), Vec::new());
        for (challenge, sensations) in level.iter().zip(&felt) {
            let runs = sensations
                .chunk_by(Sensation::eq)
                .map(|run| format!("{} {}", run.len(), name_of(&run[0])));
            table.push([
                challenge.name.clone(),
                challenge.kind.clone(),
                runs.collect::<Vec<_>>().join(", "),
            ]);
            challenges.push(json!({ "challenge": challenge.name, "type": challenge.kind, "sensations": sensations }));
        }
        let mut skill_table = Table::new(["type", "skill"]);
        skills
            .iter()
            .for_each(|(kind, skill)| skill_table.push([kind.clone(), format!("{skill:.1}")]));
        let punishments: Vec<_> = felt
            .iter()
            .map(|all| {
                all.iter().filter(|&&one| one == Sensation::ExpectedPunishment).count() as f64
            })
            .collect();
        let mut json = json!({ "challenges": challenges, "skill": skills });
        let verdict = self.temper.judge(&level, &punishments, &mut json);
        Ok((json, format!("{table}\n{skill_table}\n{verdict}")))
    }
}

fn parse_skill(text: &str) -> Result<(String, f64), &'static str> {
    let skill = text.rsplit_once('=').and_then(|(kind, skill)| {
        Some((kind.into(), skill.parse().ok().filter(|skill| (0.0..=100.0).contains(skill))?))
    });
    skill.ok_or("expected TYPE=PERCENT, such as gap-2=70")
}

/// Predict a level's worst parts, and where players give up
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab affect simulate foothills --profile casual --lot-r 6 --exact\n  \
    questlab affect simulate level.csv --log log.csv\n  questlab affect simulate domain.pddl problem.pddl --tags tags.toml --skill fight=40"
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
    /// Start from the assumed platformer skills and the patience of this kind of player
    #[arg(long, value_parser = named::<Profile>(&["casual", "hardcore"]))]
    profile: Option<Profile>,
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
    temper: Temper,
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
        let outlook = Outlook::new(self.temper.lot_r)?;
        let mut player = self
            .profile
            .map_or_else(|| Player::new(Skills::new(), outlook), |profile| profile.player(outlook));
        if let Some(path) = &self.log {
            player.skills.extend(learn_skills(&read_log(&Source::read(path)?, false)?));
        }
        if let Some(path) = &self.skills {
            player.skills.extend(read_skills(&Source::read(path)?)?);
        }
        player.skills.extend(self.skill.iter().cloned());
        (player.patience, player.is_graded) =
            (self.patience.unwrap_or(player.patience), self.temper.graded);
        Ok(player)
    }

    fn challenges(&self, player: &Player) -> Result<Vec<Challenge>, Error> {
        match (&self.tags, &self.problem) {
            (Some(tags), Some(problem)) => {
                let model = Model::read(
                    &Source::read(&self.level)?,
                    &Source::read(problem)?,
                    &ReadOptions::default(),
                )?;
                let tags = Tags::read(&Source::read(tags)?, Some(&model))?;
                Ok(tags.challenges(&tags.route(&model, player)?))
            }
            (Some(tags), None) => Ok(Tags::read(&Source::read(tags)?, None)?
                .challenges(&PlanText::read(&Source::read(&self.level)?)?.calls())),
            _ if self.level.exists() && !is_toml(&self.level) => {
                read_challenges(&Source::read(&self.level)?)
            }
            _ => Ok((1..)
                .zip(Level::open(&self.level)?.route(player)?)
                .map(|(number, kind): (u32, _)| Challenge::new(number.to_string(), kind))
                .collect()),
        }
    }

    fn describe(&self, level: &[Challenge], forecast: &Forecast) -> (Value, String) {
        let (mut table, mut challenges) = (
            Table::new([
                "challenge",
                "type",
                "reach it",
                "give up there",
                "tries",
                "expected punishment",
            ]),
            Vec::new(),
        );
        for (Challenge { name, kind, .. }, part) in level.iter().zip(&forecast.parts) {
            let figures = [
                format!("{:.1}%", 100.0 * part.reached),
                format!("{:.1}%", 100.0 * part.quit),
                format!("{:.2}", part.sensations.iter().sum::<f64>()),
                format!("{:.2}", part.frustration()),
            ];
            table.push([name.clone(), kind.clone()].into_iter().chain(figures));
            let sensations: Map<_, _> =
                Sensation::ALL.iter().map(name_of).zip(part.sensations.map(Value::from)).collect();
            challenges.push(json!({ "challenge": name, "type": kind, "reached": part.reached, "quit": part.quit, "sensations": sensations }));
        }
        let mut json =
            json!({ "challenges": challenges, "quit": forecast.quit(), "exact": self.exact });
        let verdict = self.temper.judge(
            level,
            &forecast.parts.iter().map(|part| part.frustration()).collect::<Vec<_>>(),
            &mut json,
        );
        (json, format!("{table}\n{verdict}In all, {:.1}% give up.\n", 100.0 * forecast.quit()))
    }

    fn run(self) -> Result<(Value, String), Error> {
        let player = self.player()?;
        let level = self.challenges(&player)?;
        if level.is_empty() {
            return Err(Diagnostic::error("the route has no challenge").into());
        }
        for (kind, _) in self
            .skill
            .iter()
            .filter(|(kind, _)| level.iter().all(|challenge| challenge.kind != *kind))
        {
            let unused =
                Diagnostic::warning(format!("the route has no challenge of type `{kind}`"));
            note(unused.suggesting(kind, level.iter().map(|challenge| challenge.kind.as_str())));
        }
        let kinds: Vec<_> = level.iter().map(|challenge| &challenge.kind).collect();
        let forecast = if self.exact {
            player.forecast(&kinds)
        } else {
            player.simulate(&kinds, self.plays, Seed::new(self.seed))
        };
        let forecast = forecast?;
        if let Some(path) = &self.out {
            write_new_file(path, emotion_graph(&forecast), self.force)?;
        }
        Ok(self.describe(&level, &forecast))
    }
}

impl Affect {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (json, text) = match self {
            Self::Replay(command) => command.run()?,
            Self::Simulate(command) => command.run()?,
            Self::LotR { answers } => {
                let outlook = Outlook::from_answers(&answers)?;
                (
                    json!({ "lot_r": outlook.score(), "bounds": outlook.bounds() }),
                    format!("{}\n", outlook.score()),
                )
            }
        };
        Ok(output.finish(Exit::Success, &json, text))
    }
}
