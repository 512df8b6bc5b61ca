//! The `aar` kind of manifest. The defaults are the paper's values where it gives them.

use crate::experiment::FORMAT;
use indexmap::IndexMap;
use questlab_pddl::Diagnostic;
use questlab_personas::{AgreementConfig, Engine, EngineConfig};
use questlab_search::evolution::{EvolutionConfig, Strategy};
use serde::{Deserialize, Serialize};
use std::f64::consts::SQRT_2;

/// A population is held in memory, and so is the list of its members in each generation.
pub(super) const MAX_POPULATION: usize = 100_000;
pub(super) const MAX_HISTORY: usize = 50_000_000;

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AarManifest {
    format: u32,
    pub(super) kind: String,
    pub(super) seed: u64,
    pub(super) replicates: u64,
    /// The independent runs of evolution under each seed.
    pub(super) runs: usize,
    /// A space of fragments or of tiles, or `zelda` or `platformer`.
    pub(super) space: String,
    /// In a game or a tile space, the level that the search starts from. The default is nothing, or the space's own map.
    pub(super) start: Option<String>,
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
    pub(super) mu: usize,
    pub(super) lambda: usize,
    pub(super) gene_probability: f64,
    pub(super) crossover_probability: f64,
    pub(super) mutations: usize,
    pub(super) niche_width: f64,
    engine: Engine,
    pub(super) iterations: u32,
    pub(super) exploration: f64,
    max_states: usize,
    pub(super) personas: Vec<String>,
    pub(super) weights: IndexMap<String, f64>,
    /// Unless all its weights are 0, it takes the place of `objective`.
    pub(super) mix: Mix,
    /// The file with the population whose win rate counts.
    pub(super) agents: Option<String>,
    pub(super) target_win_rate: f64,
    /// The Expected Punishment of a casual player in each of so many equal stretches of the level.
    pub(super) target_frustration: Vec<f64>,
}

/// The weight of each part of the fitness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Mix {
    pub(super) utility: f64,
    pub(super) disagreement: f64,
    /// In `zelda` only.
    pub(super) win_rate: f64,
    /// In `platformer` only.
    pub(super) frustration: f64,
}

impl Mix {
    pub(super) fn weights(self) -> [f64; 4] {
        [
            self.utility,
            self.disagreement,
            self.win_rate,
            self.frustration,
        ]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AgreementSettings {
    pub(super) worlds: usize,
    /// The best worlds of each run that the verdict rests on.
    pub(super) worlds_per_run: usize,
    pub(super) personas: Vec<String>,
    pub(super) engines: Vec<Engine>,
    pub(super) iterations: u32,
    pub(super) query_iterations: u32,
    pub(super) exploration: f64,
    max_states: usize,
    pub(super) tolerance: f64,
    pub(super) max_draws: usize,
    pub(super) alpha: f64,
}

pub(super) const NAME: &str = "aar";

impl Default for AarManifest {
    fn default() -> Self {
        let kind = NAME.into();
        let space = "temple".into();
        Self {
            format: FORMAT,
            kind,
            seed: 1,
            replicates: 1,
            runs: 8,
            space,
            start: None,
            personas: None,
            winnable_only: false,
            worlds: GivenWorlds::default(),
            evolution: Default::default(),
            agreement: Default::default(),
        }
    }
}

impl Default for EvolutionSettings {
    fn default() -> Self {
        let EvolutionConfig {
            strategy,
            mu,
            lambda,
            ..
        } = EvolutionConfig::default();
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
            mix: Mix::default(),
            agents: None,
            target_win_rate: 0.7,
            target_frustration: vec![0.0, 0.5, 1.5],
        }
    }
}

impl Default for AgreementSettings {
    fn default() -> Self {
        let AgreementConfig {
            engine,
            query_iterations,
            ..
        } = AgreementConfig::new(Engine::Uct);
        Self {
            worlds: 10,
            worlds_per_run: 5,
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
    pub(super) fn mix(&self) -> Mix {
        match self.objective {
            _ if self.mix != Mix::default() => self.mix,
            Aim::Utility => Mix {
                utility: 1.0,
                ..self.mix
            },
            Aim::Disagreement => Mix {
                disagreement: 1.0,
                ..self.mix
            },
        }
    }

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
        if let Some(stray) = self
            .weights
            .keys()
            .find(|name| !self.personas.contains(name))
        {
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
    /// The engine behind the verdict. A search that only samples makes personas differ whatever they
    /// want, and the more so in fuller worlds.
    pub(super) fn prover(&self) -> Engine {
        self.engines
            .iter()
            .copied()
            .find(|engine| engine.can_prove())
            .unwrap_or(Engine::Guided)
    }

    pub(super) fn config(&self, engine: Engine) -> AgreementConfig {
        let mut config = AgreementConfig::new(engine);
        (config.engine.iterations, config.engine.exploration) = (self.iterations, self.exploration);
        (config.engine.max_states, config.query_iterations) =
            (self.max_states, self.query_iterations);
        config.engine.accepts_unproved = true;
        config
    }
}
