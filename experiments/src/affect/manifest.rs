//! The `frustration` kind of manifest.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor,
    each_once, pretty_json, short_name, to_table, within,
};
use crate::snapshot::Snapshot;
use questlab_domains::file_or_bundled_in;
use questlab_domains::platformer::{BUNDLED, Designs, Level, Profile, Target};
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::affect::{Forecast, Outlook, Player, Spike};
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, EvolutionConfig, Maximise, Strategy};
use questlab_workbench::table::name_of;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;

const POPULATION: usize = 20;
/// The results hold each player's forecast for each challenge of each level.
const MAX_VISITS: usize = 2_000_000;

/// Platformer levels by kinds of player, and a level evolved towards a target.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FrustrationManifest {
    format: u32,
    kind: String,
    seed: u64,
    /// Level files, or bundled names.
    levels: Vec<String>,
    /// The number of generated levels.
    generated: usize,
    /// The challenges in each of those.
    challenges: usize,
    pub(super) profiles: Vec<Profile>,
    /// Each profile plays with each of these LOT-R scores.
    lot_r: Vec<u8>,
    spike: Spike,
    /// The generations of the evolved level.
    generations: usize,
    pub(super) target: Target,
}

const NAME: &str = "frustration";

impl Default for FrustrationManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            levels: Vec::new(),
            generated: 30,
            challenges: 20,
            profiles: vec![Profile::Casual, Profile::Hardcore],
            lot_r: vec![20, 4],
            spike: Spike::default(),
            generations: 100,
            target: Target::default(),
        }
    }
}

/// One player on one level.
#[derive(Serialize)]
pub(super) struct Visit {
    pub(super) player: String,
    pub(super) frustration: f64,
    pub(super) quit: f64,
    pub(super) route: Vec<&'static str>,
    /// The challenges with a spike, from 1, worst first.
    pub(super) worst: Vec<usize>,
    #[serde(skip)]
    pub(super) forecast: Forecast,
}

#[derive(Serialize)]
pub(super) struct Assessed {
    pub(super) name: String,
    /// The means over the players.
    pub(super) frustration: f64,
    pub(super) quit: f64,
    pub(super) players: Vec<Visit>,
}

#[derive(Serialize)]
pub(super) struct Design {
    pub(super) name: &'static str,
    pub(super) challenges: Vec<&'static str>,
    pub(super) gap: f64,
    pub(super) quit: f64,
    #[serde(skip)]
    pub(super) level: Level,
}

impl FrustrationManifest {
    fn own_levels(&self, files: &Snapshot) -> Result<Vec<(String, Level)>, Error> {
        let read = |path: &String| {
            let level = Level::read(&file_or_bundled_in(files, path.as_ref(), BUNDLED)?)?;
            Ok((short_name(path, &self.levels), level))
        };
        self.levels.iter().map(read).collect()
    }

    pub(super) fn players(&self) -> Result<(Vec<String>, Vec<Player>), Diagnostic> {
        let pairs = self
            .profiles
            .iter()
            .flat_map(|&profile| self.lot_r.iter().map(move |&score| (profile, score)));
        let player = |(profile, score): (Profile, u8)| {
            let outlook = ["pessimist", "realist", "optimist"]
                [usize::from(score >= 12) + usize::from(score > 12)];
            Ok((
                format!("{} {outlook} {score}", name_of(&profile)),
                profile.player(Outlook::new(score)?),
            ))
        };
        pairs.map(player).collect()
    }

    pub(super) fn assess(&self, name: &str, level: &Level) -> Result<Assessed, Diagnostic> {
        let (names, players) = self.players()?;
        let visit = |(name, player): (String, &Player)| {
            let route = level.route(player)?;
            let forecast = player.forecast(&route)?;
            let worst = self
                .spike
                .find(&forecast.parts.iter().map(|part| part.frustration()).collect::<Vec<_>>());
            Ok(Visit {
                player: name,
                frustration: forecast.frustration(),
                quit: forecast.quit(),
                worst: worst.iter().map(|at| at + 1).collect(),
                route,
                forecast,
            })
        };
        let players =
            names.into_iter().zip(&players).map(visit).collect::<Result<Vec<_>, Diagnostic>>()?;
        let mean =
            |of: fn(&Visit) -> f64| players.iter().map(of).sum::<f64>() / players.len() as f64;
        Ok(Assessed {
            name: name.into(),
            frustration: mean(|visit| visit.frustration),
            quit: mean(|visit| visit.quit),
            players,
        })
    }

    /// For each profile and each LOT-R score, the mean Expected Punishment in one play.
    fn sweep(&self, levels: &[(String, Level)]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let mean = |profile: Profile, score| {
            let player = profile.player(Outlook::new(score)?);
            let each = levels
                .iter()
                .map(|(_, level)| Ok(player.forecast(&level.route(&player)?)?.frustration()));
            Ok(each.sum::<Result<f64, Diagnostic>>()? / levels.len() as f64)
        };
        self.profiles
            .iter()
            .map(|&profile| (0..=24).map(|score| mean(profile, score)).collect())
            .collect()
    }

    /// The start, the evolved level, and the best of as many random ones.
    fn designs(&self, start: &Level, job: &Job<'_>) -> Result<Vec<Design>, Error> {
        let players = self.players()?.1;
        let around = Designs::around(&start.route(&players[0])?);
        let mut genomes = vec![("start", around.start().to_vec())];
        for (name, designs, strategy) in [
            ("evolved", around.clone(), Strategy::MuPlusLambda),
            ("best random", around.anywhere(), Strategy::Random),
        ] {
            let mut config = EvolutionConfig::default();
            (config.mu, config.lambda, config.strategy) = (POPULATION, POPULATION, strategy);
            let fitness =
                Maximise(|genome: &Vec<u8>| self.target.fitness(&Designs::types(genome), &players));
            genomes.push((
                name,
                job.evolve(
                    name,
                    self.generations,
                    Evolution::new(designs, fitness, config, Seed::new(self.seed).named(name)),
                )?
                .0,
            ));
            job.advance();
        }
        let design = |(name, genome): (_, Vec<u8>)| {
            let challenges = Designs::types(&genome);
            let (gap, quit) = self.target.assess(&challenges, &players)?;
            Ok(Design { name, challenges, gap, quit, level: Designs::level(&genome) })
        };
        genomes.into_iter().map(design).collect()
    }
}

const HEADLINES: &[Headline] = &[
    Headline { label: "gap of the evolved level", pointer: "/designs/1/gap" },
    Headline { label: "its quitting", pointer: "/designs/1/quit" },
    Headline { label: "gap of the best random level", pointer: "/designs/2/gap" },
];

pub(crate) const KIND: Kind = Kind::of::<FrustrationManifest>(NAME, HEADLINES);

impl Experiment for FrustrationManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        let is_file = |level: &&mut String| {
            folder.join(level).exists() || BUNDLED.iter().all(|(name, _)| name != level)
        };
        self.levels.iter_mut().filter(is_file).for_each(|level| anchor(level, folder));
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("generated", self.generated, usize::from(self.levels.is_empty())..=10_000)?;
        within("challenges", self.challenges, 1..=10_000)?;
        let players = self.profiles.len() * self.lot_r.len();
        if self.generated * self.challenges * players > MAX_VISITS {
            let wanted = format!(
                "be at most {MAX_VISITS} when multiplied by `challenges` and the {players} players"
            );
            return Err(BadSetting("generated", wanted));
        }
        within("generations", self.generations, 0..=1_000_000)?;
        within("target.max_quit", self.target.max_quit, 0.0..=1.0)?;
        self.target
            .curve
            .iter()
            .try_for_each(|&chance| within("target.curve", chance, 0.0..=1.0))?;
        self.lot_r.iter().try_for_each(|&score| within("lot_r", score, 0..=24))?;
        each_once("lot_r", &self.lot_r)?;
        each_once("profiles", &self.profiles)
    }

    fn inputs(&self) -> Vec<Input> {
        let level = |path: &String| {
            Input::texts(path, |files, path| Ok(vec![file_or_bundled_in(files, path, BUNDLED)?]))
        };
        self.levels.iter().map(level).collect()
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        self.own_levels(files).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let mut levels = self.own_levels(job.files())?;
        let generated = (1..=self.generated).map(|number| {
            (
                format!("generated-{number}"),
                Level::generate(self.challenges, Seed::new(self.seed).at(number)),
            )
        });
        levels.extend(generated);
        let mut ranked = levels
            .iter()
            .map(|(name, level)| self.assess(name, level))
            .collect::<Result<Vec<_>, _>>()?;
        ranked.sort_by(|a, b| a.frustration.total_cmp(&b.frustration));
        let sweep = self.sweep(&levels)?;
        job.start("evolving a level", 2);
        let designs =
            self.designs(&levels[if self.generated > 0 { self.levels.len() } else { 0 }].1, job)?;

        let mut files: Vec<_> = levels[self.levels.len()..]
            .iter()
            .map(|(name, level)| (format!("levels/{name}.toml"), level.text()))
            .collect();
        files.extend([
            ("levels/evolved.toml".into(), designs[1].level.text()),
            ("levels.csv".into(), super::report::ranking(&ranked).csv()),
        ]);
        let by_profile: indexmap::IndexMap<_, _> =
            self.profiles.iter().map(name_of).zip(&sweep).collect();
        let summary = json!({ "format": FORMAT, "kind": self.kind, "seed": self.seed, "levels": ranked, "lot_r_sweep": by_profile, "designs": designs });
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(&summary),
            report: self.report(&ranked, &sweep, &designs)?,
            files,
        })
    }
}
