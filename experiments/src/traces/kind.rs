//! The `persona-agents` kind: what the runner calls.

use super::manifest::{AgentsManifest, NAME, Pipeline};
use super::{Agents, Corpus};
use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Results, anchor, each_once,
    pretty_json, to_table, within,
};
use questlab_domains::zelda::Study;
use questlab_pddl::Error;
use questlab_search::Seed;
use serde_json::json;
use std::path::Path;

const HEADLINES: &[Headline] = &[Headline {
    label: "gain of the extended agents",
    pointer: "/extended_closer_by",
}];

pub(crate) const KIND: Kind = Kind::of::<AgentsManifest>(NAME, HEADLINES);

impl Experiment for AgentsManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        if let Some(path) = &mut self.data {
            anchor(path, folder);
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        within("max_ticks", self.max_ticks, 1..=1_000_000)?;
        within(
            "evolution.population",
            self.evolution.population,
            2..=100_000,
        )?;
        within(
            "evolution.generations",
            self.evolution.generations,
            0..=1_000_000,
        )?;
        within("evolution.survivors", self.evolution.survivors, 0.0..=1.0)?;
        within("evolution.mutation", self.evolution.mutation, 0.0..=1.0)?;
        within(
            "evolution.exploration_value",
            self.evolution.exploration_value,
            0.0..=1e6,
        )?;
        within("folds", self.folds, 2..=100)?;
        each_once("encodings", &self.encodings)
    }

    fn inputs(&self) -> Vec<Input> {
        let levels = [self.level_a, self.level_b];
        let study = |folder: &String| {
            Input::texts(folder, move |files, path| {
                Study::sources_in(files, path, &levels)
            })
        };
        self.data.iter().map(study).collect()
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        let levels = [self.level_a, self.level_b];
        let study = match &self.data {
            Some(folder) => Study::read_in(job.files(), Path::new(folder), &levels)?,
            None => super::synthetic::study(
                levels,
                self.max_ticks,
                Seed::new(self.seed).named("players"),
            )?,
        };
        Error::check(study.damaged.clone())?;
        let pipeline = Pipeline {
            settings: self,
            corpora: levels.map(|level| Corpus::from_study(&study, level)),
            study,
            levels,
        };
        let mut trials = Vec::new();
        for &encoding in &self.encodings {
            trials.push(pipeline.trial(encoding, &trials, job)?);
        }
        let rows: Vec<_> = (0..2)
            .flat_map(|side| trials.iter().map(move |trial| (trial, side)))
            .flat_map(|(trial, side)| pipeline.rows(trial, side))
            .collect();
        let own = |design| {
            rows.iter()
                .filter(|row| row.agents == design)
                .filter_map(|row| Some(row.all.own_distance? * row.all.clusters as f64))
                .sum::<f64>()
        };
        let gain = 1.0 - own("extended") / own("paper").max(f64::MIN_POSITIVE);
        let clusterings: Vec<_> = trials.iter().flat_map(|trial| trial.clusters.iter().zip(["A", "B"]).map(|(found, level)| {
            json!({ "level": level, "encoding": trial.encoding, "mean_distance": found.mean_distance, "converged": found.clustering.converged })
        })).collect();
        let (population, judged) = pipeline.population(job)?;
        let summary = json!({ "format": FORMAT, "kind": self.kind, "seed": self.seed, "synthetic": self.data.is_none(), "extended_closer_by": gain, "clusterings": clusterings, "coverage": rows, "population": judged });
        let mut agents = Agents::new(
            trials
                .iter()
                .flat_map(|trial| trial.saved(&self.evolution))
                .collect(),
        );
        agents.population = population;
        Ok(Results {
            settings: self.settings(),
            summary: pretty_json(&summary),
            report: pipeline.report(&trials, &rows, gain, &judged),
            files: vec![
                ("coverage.csv".into(), super::report::table(&rows).csv()),
                (
                    "population.csv".into(),
                    super::judging::table(&judged).csv(),
                ),
                ("agents.json".into(), pretty_json(&agents)),
            ],
        })
    }
}
