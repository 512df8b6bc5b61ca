//! The `aar` kind: what the runner calls.

use super::portrait::Portrait;
use super::settings::{AarManifest, MAX_HISTORY, MAX_POPULATION, NAME};
use super::{Study, files, report, summary};
use crate::experiment::{
    BadSetting, Experiment, Headline, Input, Job, Kind, Progress, Results, anchor, each_once,
    pretty_json, to_table, within,
};
use crate::snapshot::Snapshot;
use crate::worlds::{anchor_space, space_input};
use questlab_pddl::Error;
use questlab_personas::EngineConfig;
use std::path::Path;

const HEADLINES: &[Headline] = &[
    Headline { label: "evolved AAR", pointer: "/engines/0/evolved/mean" },
    Headline { label: "random AAR", pointer: "/engines/0/random/mean" },
    Headline { label: "significant seeds", pointer: "/engines/0/significant_seeds" },
    Headline { label: "supported seeds", pointer: "/engines/0/supported_seeds" },
    Headline { label: "finish rate", pointer: "/finish_rate" },
];

pub(crate) const KIND: Kind =
    Kind { pools_replicates: true, ..Kind::of::<AarManifest>(NAME, HEADLINES) };

impl Experiment for AarManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        anchor_space(&mut self.space, folder);
        self.personas.iter_mut().for_each(|path| anchor(path, folder));
    }

    fn check(&self) -> Result<(), BadSetting> {
        const MILLION: usize = 1_000_000;
        let Self { evolution, agreement, .. } = self;
        let iterations = || 1..=EngineConfig::MAX_ITERATIONS;
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("replicates", self.replicates, 1..=10_000)?;
        within("evolution.generations", evolution.generations, 0..=MILLION)?;
        within("evolution.mu", evolution.mu, 1..=MAX_POPULATION)?;
        within("evolution.lambda", evolution.lambda, 1..=MAX_POPULATION)?;
        if evolution.mu * evolution.generations > MAX_HISTORY {
            let wanted = format!("be at most {MAX_HISTORY} when multiplied by `evolution.mu`");
            return Err(BadSetting("evolution.generations", wanted));
        }
        within("evolution.gene_probability", evolution.gene_probability, 0.0..=1.0)?;
        within("evolution.crossover_probability", evolution.crossover_probability, 0.0..=1.0)?;
        within("evolution.mutations", evolution.mutations, 0..=10_000)?;
        within("evolution.niche_width", evolution.niche_width, 1e-6..=1e12)?;
        within("evolution.iterations", evolution.iterations, iterations())?;
        within("evolution.exploration", evolution.exploration, 0.0..=1e12)?;
        evolution
            .weights
            .values()
            .try_for_each(|&weight| within("evolution.weights", weight, -1e6..=1e6))?;
        within("agreement.worlds", agreement.worlds, 1..=10_000)?;
        within("agreement.iterations", agreement.iterations, iterations())?;
        within("agreement.query_iterations", agreement.query_iterations, iterations())?;
        within("agreement.exploration", agreement.exploration, 0.0..=1e12)?;
        within("agreement.tolerance", agreement.tolerance, 0.0..=1.0)?;
        within("agreement.max_draws", agreement.max_draws, agreement.worlds..=MILLION)?;
        within("agreement.alpha", agreement.alpha, 0.0..=1.0)?;
        each_once("agreement.engines", &agreement.engines)
    }

    fn inputs(&self) -> Vec<Input> {
        [space_input(&self.space)]
            .into_iter()
            .chain(self.personas.as_deref().map(Input::file))
            .collect()
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        Study::new(self.clone(), files).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        run(self.clone(), job)
    }

    /// One for each replicate, which is done when its last comparison is.
    fn parts(&self, _: &Snapshot) -> Result<Vec<String>, Error> {
        let seeds =
            (0..self.replicates).filter(|_| self.replicates > 1).map(|offset| self.seed + offset);
        Ok(seeds
            .filter_map(|seed| {
                Some(super::comparison::journal_key(seed, *self.agreement.engines.last()?))
            })
            .collect())
    }

    fn run_part(&self, position: usize, job: &Job<'_>) -> Result<(), Error> {
        Study::new(self.clone(), job.files())?.replicate(self.seed + position as u64, job).map(drop)
    }
}

fn run(settings: AarManifest, job: &Job<'_>) -> Result<Results, Error> {
    let study = Study::new(settings, job.files())?;
    study.space.warnings().for_each(|warning| job.warn(warning));
    let seeds = (0..study.settings.replicates).map(|offset| study.settings.seed + offset);
    let replicates: Vec<_> =
        seeds.map(|seed| study.replicate(seed, job)).collect::<Result<_, _>>()?;
    let portrait = Portrait::new(&study, &replicates[0])?;
    Ok(Results {
        settings: to_table(&study.settings),
        summary: pretty_json(&summary::summary(&study, &replicates, &portrait)),
        report: report::report(&study, &replicates, &portrait),
        files: files::files(&study, &replicates, &portrait)?,
    })
}
