//! The `aar` kind of manifest. The defaults are the paper's values where it gives them.

use crate::experiment::{
    BadSetting, Experiment, FORMAT, Headline, Input, Job, Kind, Results, anchor, each_once,
    to_table, within,
};
use crate::snapshot::Snapshot;
use crate::worlds::{anchor_space, space_input};
use indexmap::IndexMap;
use questlab_pddl::{Diagnostic, Error};
use questlab_personas::{AgreementConfig, Engine, EngineConfig};
use questlab_search::evolution::{EvolutionConfig, Strategy};
use serde::{Deserialize, Serialize};
use std::f64::consts::SQRT_2;
use std::path::Path;

/// A population is held in memory, and so is the list of its members in each generation.
const MAX_POPULATION: usize = 100_000;
const MAX_HISTORY: usize = 50_000_000;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AarManifest {
    format: u32,
    kind: String,
    pub(super) seed: u64,
    pub(super) replicates: u64,
    pub(super) space: String,
    pub(super) personas: Option<String>,
    pub(super) winnable_only: bool,
    pub(super) worlds: GivenWorlds,
    pub(super) evolution: EvolutionSettings,
    pub(super) agreement: AgreementSettings,
}

/// Genomes that take the place of the search and of the random sample.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct GivenWorlds {
    pub(super) evolved: Vec<String>,
    pub(super) random: Vec<String>,
}

/// What evolution maximises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Aim {
    Utility,
    Disagreement,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct EvolutionSettings {
    pub(super) strategy: Strategy,
    pub(super) objective: Aim,
    pub(super) generations: usize,
    mu: usize,
    lambda: usize,
    pub(super) gene_probability: f64,
    pub(super) crossover_probability: f64,
    pub(super) mutations: usize,
    pub(super) niche_width: f64,
    engine: Engine,
    iterations: u32,
    exploration: f64,
    max_states: usize,
    pub(super) personas: Vec<String>,
    pub(super) weights: IndexMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AgreementSettings {
    pub(super) worlds: usize,
    pub(super) personas: Vec<String>,
    pub(super) engines: Vec<Engine>,
    iterations: u32,
    query_iterations: u32,
    exploration: f64,
    max_states: usize,
    pub(super) tolerance: f64,
    pub(super) max_draws: usize,
    pub(super) alpha: f64,
}

pub(super) const NAME: &str = "aar";

impl Default for AarManifest {
    fn default() -> Self {
        let (evolution, agreement) = Default::default();
        let (kind, space) = (NAME.into(), "temple".into());
        Self {
            format: FORMAT,
            kind,
            seed: 1,
            replicates: 1,
            space,
            personas: None,
            winnable_only: false,
            worlds: GivenWorlds::default(),
            evolution,
            agreement,
        }
    }
}

impl Default for EvolutionSettings {
    fn default() -> Self {
        let EvolutionConfig { strategy, mu, lambda, .. } = EvolutionConfig::default();
        Self {
            strategy,
            objective: Aim::Utility,
            generations: 28,
            mu,
            lambda,
            gene_probability: 0.25,
            crossover_probability: 1.0,
            mutations: 1,
            niche_width: 1.0,
            engine: Engine::Uct,
            iterations: 1_000,
            exploration: SQRT_2,
            max_states: EngineConfig::new(Engine::Exact).max_states,
            personas: Vec::new(),
            weights: IndexMap::new(),
        }
    }
}

impl Default for AgreementSettings {
    fn default() -> Self {
        let AgreementConfig { engine, query_iterations, .. } = AgreementConfig::new(Engine::Uct);
        Self {
            worlds: 10,
            personas: Vec::new(),
            engines: vec![engine.engine],
            iterations: engine.iterations,
            query_iterations,
            exploration: engine.exploration,
            max_states: engine.max_states,
            tolerance: 0.01,
            max_draws: 200,
            alpha: 0.05,
        }
    }
}

impl EvolutionSettings {
    pub(super) fn search(&self) -> EvolutionConfig {
        let mut config = EvolutionConfig::default();
        (config.strategy, config.mu, config.lambda) = (self.strategy, self.mu, self.lambda);
        config
    }

    pub(super) fn engine(&self) -> EngineConfig {
        let mut config = EngineConfig::new(self.engine);
        (config.iterations, config.exploration) = (self.iterations, self.exploration);
        config.max_states = self.max_states;
        config.accepts_unproved = true;
        config
    }

    /// Gives every persona a weight, 1 by default, in the order of the personas.
    pub(super) fn fill_weights(&mut self) -> Result<(), Diagnostic> {
        if let Some(stray) = self.weights.keys().find(|name| !self.personas.contains(name)) {
            let message = format!(
                "`evolution.weights` names `{stray}`, which is not in `evolution.personas`"
            );
            return Err(
                Diagnostic::error(message).suggesting(stray, self.personas.iter().map(|n| &**n))
            );
        }
        let weight = |name: &String| (name.clone(), *self.weights.get(name).unwrap_or(&1.0));
        self.weights = self.personas.iter().map(weight).collect();
        if self.weights.values().all(|&weight| weight == 0.0) {
            return Err(Diagnostic::error("`evolution.weights` are all 0"));
        }
        Ok(())
    }
}

impl AgreementSettings {
    pub(super) fn config(&self, engine: Engine) -> AgreementConfig {
        let mut config = AgreementConfig::new(engine);
        (config.engine.iterations, config.engine.exploration) = (self.iterations, self.exploration);
        (config.engine.max_states, config.query_iterations) =
            (self.max_states, self.query_iterations);
        config.engine.accepts_unproved = true;
        config
    }
}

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
        super::Study::new(self.clone(), files).map(drop)
    }

    fn run(&self, job: &Job<'_>) -> Result<Results, Error> {
        super::run(self.clone(), job)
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
        super::Study::new(self.clone(), job.files())?
            .replicate(self.seed + position as u64, job)
            .map(drop)
    }
}
