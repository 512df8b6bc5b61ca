//! The `quest-scaling` kind of manifest: the same quests solved flat and as hierarchies.

use super::scaling_report::{Trial, report, times};
use super::shape::Shape;
use super::timing::Timing;
use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Progress, Results, each_once,
    pretty_json, to_table, within,
};
use questlab_pddl::Error;
use questlab_search::Seed;
use questlab_search::planner::Config;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::Path;
use std::time::Duration;

/// Generated quests, solved flat and as hierarchies by the same planner.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ScalingManifest {
    format: u32,
    kind: String,
    seed: u64,
    /// The planner's configuration, for both ways.
    search: String,
    /// Further configurations, under which everything is timed again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    other_searches: Vec<String>,
    /// The limit on one flat search, and on one whole story.
    max_seconds: f64,
    /// The quests of the main chart.
    quests: Vec<Shape>,
    /// Further quests, to show the trend.
    larger: Vec<Shape>,
}

const NAME: &str = "quest-scaling";

impl Default for ScalingManifest {
    fn default() -> Self {
        Self {
            format: FORMAT,
            kind: NAME.into(),
            seed: 1,
            search: "astar,hadd,weight=5".into(),
            other_searches: Vec::new(),
            max_seconds: 10.0,
            quests: Vec::new(),
            larger: Vec::new(),
        }
    }
}

impl ScalingManifest {
    /// Each library's name and shape.
    fn libraries(&self) -> impl Iterator<Item = (String, &Shape)> {
        let groups = [("quest", &self.quests), ("larger", &self.larger)].into_iter();
        groups.flat_map(|(group, shapes)| {
            (1..)
                .zip(shapes)
                .map(move |(number, shape)| (format!("{group}-{number}"), shape))
        })
    }

    fn files(
        &self,
        name: &str,
        shape: &Shape,
        search: &str,
    ) -> Result<[(&'static str, String); 3], Error> {
        Ok(shape.files(Seed::new(self.seed).named(name), search)?)
    }

    /// Its timings are remembered under `prefix`.
    fn trial(&self, search: &str, prefix: &str, job: &Job<'_>) -> Result<Trial, Error> {
        let config: Config = search.parse()?;
        let limit = Duration::from_secs_f64(self.max_seconds);
        let mut quests = Vec::new();
        for (name, shape) in self.libraries() {
            let time = || {
                Timing::of(
                    &name,
                    shape,
                    &self.files(&name, shape, search)?,
                    &config,
                    limit,
                )
            };
            quests.push(job.remember(&format!("{prefix}{name}"), time)?);
            job.advance();
        }
        let larger = quests.split_off(self.quests.len());
        Ok(Trial {
            search: search.into(),
            quests,
            larger,
        })
    }
}

const HEADLINES: &[Headline] = &[
    Headline {
        label: "seconds for the first hierarchy",
        pointer: "/quests/0/hierarchical_seconds",
    },
    Headline {
        label: "flat seconds",
        pointer: "/quests/0/flat_seconds",
    },
];

pub(crate) const KIND: Kind = Kind {
    is_benchmark: true,
    ..Kind::of::<ScalingManifest>(NAME, HEADLINES)
};

impl Experiment for ScalingManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, _: &Path) {}

    fn check(&self) -> Result<(), BadSetting> {
        within("max_seconds", self.max_seconds, 0.001..=1e6)?;
        let others = self
            .other_searches
            .iter()
            .map(|search| ("other_searches", search));
        for (key, search) in [("search", &self.search)].into_iter().chain(others) {
            search.parse::<Config>().map_err(|error| {
                BadSetting(
                    key,
                    format!("be valid: {}", error.diagnostics()[0].message()),
                )
            })?;
        }
        each_once("quests", &self.quests)
    }

    fn inputs(&self) -> Vec<Input> {
        Vec::new()
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let mut files = Vec::new();
        for (name, shape) in self.libraries() {
            let texts = self.files(&name, shape, &self.search)?;
            files.extend(texts.map(|(file, text)| (format!("libraries/{name}/{file}"), text)));
        }
        job.start(
            "timing quests",
            self.libraries().count() * (1 + self.other_searches.len()),
        );
        let mut trials = vec![self.trial(&self.search, "", job)?];
        for (number, search) in (1..).zip(&self.other_searches) {
            trials.push(self.trial(search, &format!("other-{number}-"), job)?);
        }
        files.push(("times.csv".into(), times(&trials).csv()));
        let summary = json!({
            "format": FORMAT,
            "kind": self.kind,
            "quests": trials[0].quests,
            "larger": trials[0].larger,
            "other_searches": trials[1..],
        });
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(&summary),
            report: report(&trials),
            files,
        })
    }
}
