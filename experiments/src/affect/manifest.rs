//! The `frustration` kind of manifest.

use crate::experiment::{FORMAT, Job, Progress, short_name};
use crate::snapshot::Snapshot;
use questlab_domains::file_or_bundled_in;
use questlab_domains::platformer::{BUNDLED, Designs, Level, Profile, Target};
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::affect::{Forecast, Outlook, Player, Spike};
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, EvolutionConfig, Maximise, Strategy};
use questlab_workbench::table::name_of;
use serde::{Deserialize, Serialize};

const POPULATION: usize = 20;
/// The results hold each player's forecast for each challenge of each level.
pub(super) const MAX_VISITS: usize = 2_000_000;

/// Platformer levels by kinds of player, and a level evolved towards a target.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct FrustrationManifest {
    format: u32,
    pub(super) kind: String,
    pub(super) seed: u64,
    /// Level files, or bundled names.
    pub(super) levels: Vec<String>,
    /// The number of generated levels.
    pub(super) generated: usize,
    /// The challenges in each of those.
    pub(super) challenges: usize,
    pub(super) profiles: Vec<Profile>,
    /// Each profile plays with each of these LOT-R scores.
    pub(super) lot_r: Vec<u8>,
    pub(super) spike: Spike,
    /// The generations of the evolved level.
    pub(super) generations: usize,
    pub(super) target: Target,
}

pub(super) const NAME: &str = "frustration";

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
    pub(super) fn own_levels(&self, files: &Snapshot) -> Result<Vec<(String, Level)>, Error> {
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
            let outlook = match score {
                ..12 => "pessimist",
                12 => "realist",
                _ => "optimist",
            };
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
            let worst = self.spike.find(
                &forecast
                    .parts
                    .iter()
                    .map(|part| part.frustration())
                    .collect::<Vec<_>>(),
            );
            Ok(Visit {
                player: name,
                frustration: forecast.frustration(),
                quit: forecast.quit(),
                worst: worst.iter().map(|at| at + 1).collect(),
                route,
                forecast,
            })
        };
        let players = names
            .into_iter()
            .zip(&players)
            .map(visit)
            .collect::<Result<Vec<_>, Diagnostic>>()?;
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
    pub(super) fn sweep(&self, levels: &[(String, Level)]) -> Result<Vec<Vec<f64>>, Diagnostic> {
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
    pub(super) fn designs(&self, start: &Level, job: &Job<'_>) -> Result<Vec<Design>, Error> {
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
            Ok(Design {
                name,
                challenges,
                gap,
                quit,
                level: Designs::level(&genome),
            })
        };
        genomes.into_iter().map(design).collect()
    }
}
