//! The `frustration` kind: what the runner calls.

use super::manifest::{FrustrationManifest, MAX_VISITS, NAME};
use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, anchor,
    each_once, pretty_json, to_table, within,
};
use crate::snapshot::Snapshot;
use questlab_domains::file_or_bundled_in;
use questlab_domains::platformer::{BUNDLED, Level};
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_workbench::table::name_of;
use serde_json::json;
use std::path::Path;

const HEADLINES: &[Headline] = &[
    Headline {
        label: "gap of the evolved level",
        pointer: "/designs/1/gap",
    },
    Headline {
        label: "its quitting",
        pointer: "/designs/1/quit",
    },
    Headline {
        label: "gap of the best random level",
        pointer: "/designs/2/gap",
    },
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
        for level in self.levels.iter_mut().filter(is_file) {
            anchor(level, folder);
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        within(
            "generated",
            self.generated,
            usize::from(self.levels.is_empty())..=10_000,
        )?;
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
        self.target
            .frustration
            .iter()
            .try_for_each(|&felt| within("target.frustration", felt, 0.0..=1e4))?;
        self.lot_r
            .iter()
            .try_for_each(|&score| within("lot_r", score, 0..=24))?;
        each_once("lot_r", &self.lot_r)?;
        each_once("profiles", &self.profiles)
    }

    fn inputs(&self) -> Vec<Input> {
        let level = |path: &String| {
            Input::texts(path, |files, path| {
                Ok(vec![file_or_bundled_in(files, path, BUNDLED)?])
            })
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
        let designs = self.designs(
            &levels[if self.generated > 0 {
                self.levels.len()
            } else {
                0
            }]
            .1,
            job,
        )?;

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
