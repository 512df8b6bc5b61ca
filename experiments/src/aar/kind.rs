//! The `aar` kind: what the runner calls.

use super::lab::RunId;
use super::replicate::Replicator;
use super::settings::{AarManifest, MAX_HISTORY, MAX_POPULATION, NAME};
use super::study::GAMES;
use super::{Study, files, report, summary, uncalibrated};
use crate::experiment::{
    BadSetting, Experiment, Headline, Input, Job, Kind, Progress, Results, anchor, anchor_named,
    each_once, pretty_json, to_table, within,
};
use crate::snapshot::Snapshot;
use questlab_domains::{Space, TileSpace, file_or_bundled_in, platformer, zelda};
use questlab_pddl::{Error, Files, Source};
use questlab_personas::EngineConfig;
use questlab_search::parallel;
use std::path::Path;

const MAX_RUNS: usize = 100_000;
/// A thread that waits for one run's inner work may take up another run, so the runs that are open
/// at once need a bound.
const RUNS_PER_BATCH: usize = 64;

const HEADLINES: &[Headline] = &[
    Headline {
        label: "evolved AAR",
        pointer: "/engines/0/evolved/mean",
    },
    Headline {
        label: "random AAR",
        pointer: "/engines/0/random/mean",
    },
    Headline {
        label: "significant seeds",
        pointer: "/engines/0/significant_seeds",
    },
    Headline {
        label: "finish rate",
        pointer: "/finish_rate",
    },
    Headline {
        label: "effect",
        pointer: "/effect/difference",
    },
    Headline {
        label: "effect from",
        pointer: "/effect/ci_lower",
    },
    Headline {
        label: "effect to",
        pointer: "/effect/ci_upper",
    },
];

pub(crate) const KIND: Kind = Kind {
    pools_replicates: true,
    upgrade: uncalibrated::upgrade,
    ..Kind::of::<AarManifest>(NAME, HEADLINES)
};

impl AarManifest {
    fn run_ids(&self) -> Vec<RunId> {
        let runs = if self.worlds.evolved.is_empty() {
            self.runs
        } else {
            1
        };
        let of_seed = |seed| (1..=runs).map(move |number| RunId { seed, number });
        (self.seed..self.seed + self.replicates)
            .flat_map(of_seed)
            .collect()
    }

    /// If the space is a game, its bundled levels.
    fn bundled_levels(&self) -> Option<&'static [(&'static str, &'static str)]> {
        match &*self.space {
            "zelda" => Some(zelda::BUNDLED),
            "platformer" => Some(platformer::MAPS),
            _ => None,
        }
    }
}

impl Experiment for AarManifest {
    fn settings(&self) -> toml::Table {
        to_table(self)
    }

    fn anchor_paths(&mut self, folder: &Path) {
        let has_legend = folder
            .join(&self.space)
            .join(TileSpace::INDEX_FILE)
            .exists();
        let index = if has_legend {
            TileSpace::INDEX_FILE
        } else {
            "space.toml"
        };
        anchor_named(
            &mut self.space,
            folder,
            index,
            &[Space::bundled(), TileSpace::BUNDLED, &GAMES].concat(),
        );
        let is_tiles = has_legend || TileSpace::BUNDLED.contains(&&*self.space);
        for path in self.personas.iter_mut().chain(&mut self.evolution.agents) {
            anchor(path, folder);
        }
        let Some(bundled) = self.bundled_levels().or(is_tiles.then_some(&[])) else {
            return;
        };
        for level in self
            .start
            .iter_mut()
            .chain(&mut self.worlds.evolved)
            .chain(&mut self.worlds.random)
        {
            // A map that is not beside the manifest may be one of the tile space's own.
            if folder.join(&*level).is_file()
                || !is_tiles && bundled.iter().all(|(name, _)| name != level)
            {
                anchor(level, folder);
            }
        }
    }

    fn check(&self) -> Result<(), BadSetting> {
        const MILLION: usize = 1_000_000;
        let Self {
            evolution,
            agreement,
            ..
        } = self;
        let iterations = || 1..=EngineConfig::MAX_ITERATIONS;
        within("seed", self.seed, 0..=i64::MAX as u64)?;
        within("replicates", self.replicates, 1..=10_000)?;
        within("runs", self.runs, 1..=MAX_RUNS / self.replicates as usize)?;
        within("evolution.generations", evolution.generations, 0..=MILLION)?;
        within("evolution.mu", evolution.mu, 1..=MAX_POPULATION)?;
        within("evolution.lambda", evolution.lambda, 1..=MAX_POPULATION)?;
        if evolution.mu * evolution.generations > MAX_HISTORY {
            let wanted = format!("be at most {MAX_HISTORY} when multiplied by `evolution.mu`");
            return Err(BadSetting("evolution.generations", wanted));
        }
        within(
            "evolution.gene_probability",
            evolution.gene_probability,
            0.0..=1.0,
        )?;
        within(
            "evolution.crossover_probability",
            evolution.crossover_probability,
            0.0..=1.0,
        )?;
        within("evolution.mutations", evolution.mutations, 0..=10_000)?;
        within("evolution.niche_width", evolution.niche_width, 1e-6..=1e12)?;
        within("evolution.iterations", evolution.iterations, iterations())?;
        within("evolution.exploration", evolution.exploration, 0.0..=1e12)?;
        evolution
            .weights
            .values()
            .try_for_each(|&weight| within("evolution.weights", weight, -1e6..=1e6))?;
        for weight in evolution.mix.weights() {
            within("evolution.mix", weight, 0.0..=1e6)?;
        }
        within(
            "evolution.target_win_rate",
            evolution.target_win_rate,
            0.0..=1.0,
        )?;
        if evolution.target_frustration.is_empty() {
            return Err(BadSetting(
                "evolution.target_frustration",
                "list one or more".into(),
            ));
        }
        for &felt in &evolution.target_frustration {
            within("evolution.target_frustration", felt, 0.0..=1e4)?;
        }
        within("agreement.worlds", agreement.worlds, 1..=10_000)?;
        within(
            "agreement.worlds_per_run",
            agreement.worlds_per_run,
            1..=10_000,
        )?;
        within("agreement.iterations", agreement.iterations, iterations())?;
        within(
            "agreement.query_iterations",
            agreement.query_iterations,
            iterations(),
        )?;
        within("agreement.exploration", agreement.exploration, 0.0..=1e12)?;
        within("agreement.tolerance", agreement.tolerance, 0.0..=1.0)?;
        within(
            "agreement.max_draws",
            agreement.max_draws,
            agreement.worlds..=MILLION,
        )?;
        within("agreement.alpha", agreement.alpha, 0.0..=1.0)?;
        each_once("agreement.engines", &agreement.engines)
    }

    fn inputs(&self) -> Vec<Input> {
        let mut inputs = match self.bundled_levels() {
            None => {
                let maps: Vec<_> = self
                    .start
                    .iter()
                    .chain(&self.worlds.evolved)
                    .chain(&self.worlds.random)
                    .cloned()
                    .collect();
                vec![Input::texts(&self.space, move |files, path| {
                    space_sources(files, path, &maps)
                })]
            }
            Some(bundled) => {
                let level = |path: &String| {
                    Input::texts(path, move |files, path| {
                        Ok(vec![file_or_bundled_in(files, path, bundled)?])
                    })
                };
                self.start
                    .iter()
                    .chain(&self.worlds.evolved)
                    .chain(&self.worlds.random)
                    .map(level)
                    .collect()
            }
        };
        inputs.extend(
            self.personas
                .iter()
                .chain(&self.evolution.agents)
                .map(|path| Input::file(path)),
        );
        inputs
    }

    fn validate(&self, files: &Snapshot) -> Result<(), Error> {
        Study::new(self.clone(), files)?.in_lab(files, |_| Ok(()))
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        run(self.clone(), job)
    }

    /// One for each run of evolution.
    fn parts(&self, _: &Snapshot) -> Result<Vec<String>, Error> {
        Ok(self.run_ids().iter().map(RunId::to_string).collect())
    }

    fn run_part(&self, position: usize, job: &Job<'_>) -> Result<(), Error> {
        let id = self.run_ids()[position];
        let study = Study::new(self.clone(), job.files())?;
        study.in_lab(job.files(), |lab| {
            job.remember(&id.to_string(), || lab.part(id, false, job).map(drop))
        })
    }
}

/// The files of a space, and in a tile space these maps too.
fn space_sources(files: &dyn Files, path: &Path, maps: &[String]) -> Result<Vec<Source>, Error> {
    if !TileSpace::is_at(files, path) {
        return Space::sources_in(files, path);
    }
    let space = TileSpace::open_in(files, path)?;
    let map = |name: &String| {
        Ok(Source::new(
            name,
            space.text(&space.open_map(files, name.as_ref())?),
        ))
    };
    TileSpace::sources_in(files, path)?
        .into_iter()
        .map(Ok)
        .chain(maps.iter().map(map))
        .collect()
}

fn run(settings: AarManifest, job: &Job<'_>) -> Result<Results, Error> {
    let study = Study::new(settings, job.files())?;
    for warning in study.space.warnings() {
        job.warn(&warning);
    }
    let ids = study.settings.run_ids();
    let all_parts = |lab: &dyn Replicator| {
        job.start(
            "evolving and comparing worlds",
            ids.iter().map(|&id| lab.units(id)).sum(),
        );
        let part = |&id: &RunId| lab.part(id, id.seed == study.settings.seed, job);
        let mut parts = Vec::new();
        for batch in ids.chunks(RUNS_PER_BATCH) {
            parts.extend(parallel::try_map(batch.iter(), part)?);
        }
        Ok(parts)
    };
    let mut parts = study.in_lab(job.files(), all_parts)?;
    let portrait = parts[0].portrait.take().expect("the first run is shown");
    let replicates: Vec<_> = parts
        .iter_mut()
        .filter_map(|part| part.replicate.take())
        .collect();
    let conclusion = study.conclude(parts.into_iter().filter_map(|part| part.run).collect());
    Ok(Results {
        settings: to_table(&study.settings),
        summary: pretty_json(&summary::summary(
            &study,
            &conclusion,
            &replicates,
            &portrait,
        )),
        report: report::report(&study, &conclusion, &replicates, &portrait),
        files: files::files(&study, &conclusion, &replicates, &portrait),
    })
}
