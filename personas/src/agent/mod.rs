//! The parametric agent of Fernandes, Lopes and Prada (2023), for any game.
//!
//! A game supplies targets, distances and moves as an [`Arena`]. The agent's parameters each run
//! from 0 to 100: one for each kind of target, one for exploration, and then any that the game
//! itself reads.

mod pddl;

pub use pddl::PddlArena;

use questlab_search::Generator;
use questlab_search::evolution::{EvolutionConfig, Variation, either};
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// The worth of exploring while anything is unexplored: the paper's lambda.
pub const EXPLORATION_VALUE: f64 = 0.5;

/// What the agent knows at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Survey<Target> {
    /// For each kind of target, the nearest that it knows of, and a distance above 0.
    pub nearest: Vec<Option<(Target, f64)>>,
    /// The reachable places at the edge of what it knows, each with its offset from the start.
    pub frontier: Vec<(Target, [f64; 2])>,
    /// Its own offset from the start.
    pub position: [f64; 2],
}

/// One episode of a game, as the agent knows it.
pub trait Arena {
    /// Something to go for.
    type Target: Copy + PartialEq;

    /// Fills in a survey, which is empty. False when the episode is over.
    fn survey(&mut self, survey: &mut Survey<Self::Target>) -> bool;

    /// Moves a little way towards a target of the last survey.
    fn pursue(&mut self, target: Self::Target);
}

/// Plays until the episode is over or nothing is left to go for. Missing parameters count as 0.
pub fn play<A: Arena>(arena: &mut A, parameters: &[u8]) {
    play_exploring(arena, parameters, EXPLORATION_VALUE);
}

/// The same, where exploring is worth `exploration_value`.
pub fn play_exploring<A: Arena>(arena: &mut A, parameters: &[u8], exploration_value: f64) {
    let parameter = |at: usize| f64::from(parameters.get(at).copied().unwrap_or(0));
    let mut survey = Survey {
        nearest: Vec::new(),
        frontier: Vec::new(),
        position: [0.0; 2],
    };
    let mut exploring = None;
    while arena.survey(&mut survey) {
        let valued = survey
            .nearest
            .iter()
            .enumerate()
            .filter_map(|(kind, found)| {
                found.map(|(target, distance)| (target, parameter(kind) / distance))
            });
        let mut choice = valued.min_by(|a, b| b.1.total_cmp(&a.1));
        if !survey.frontier.is_empty() && choice.is_none_or(|(_, value)| value < exploration_value)
        {
            // The focus is the start at 0, the agent at 50, and twice as far out at 100.
            let [x, y] = survey
                .position
                .map(|offset| offset * parameter(survey.nearest.len()) / 50.0);
            let away = |[a, b]: [f64; 2]| (a - x) * (a - x) + (b - y) * (b - y);
            // The focus moves with the agent, so a choice is kept until that place is known.
            let kept =
                exploring.filter(|&kept| survey.frontier.iter().any(|&(target, _)| target == kept));
            exploring = kept.or_else(|| {
                Some(
                    survey
                        .frontier
                        .iter()
                        .min_by(|a, b| away(a.1).total_cmp(&away(b.1)))?
                        .0,
                )
            });
            choice = exploring.map(|target| (target, exploration_value));
        }
        let Some((target, _)) = choice else { return };
        arena.pursue(target);
        survey.nearest.clear();
        survey.frontier.clear();
    }
}

/// How parameters evolve. The defaults are the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Fitting {
    /// The agents in each generation.
    pub population: usize,
    /// The generations after the first.
    pub generations: usize,
    /// The share that lives on and breeds.
    pub survivors: f64,
    /// The chance that each parameter of a child is drawn afresh.
    pub mutation: f64,
    /// What exploring is worth to each agent, beside a target's parameter over its distance.
    pub exploration_value: f64,
}

impl Default for Fitting {
    fn default() -> Self {
        Self {
            population: 100,
            generations: 100,
            survivors: 0.3,
            mutation: 0.2,
            exploration_value: EXPLORATION_VALUE,
        }
    }
}

/// Uniform crossover and mutation, over so many parameters.
pub struct Parameters {
    count: usize,
    mutation: f64,
}

impl Fitting {
    /// The space and the shape of a search for agents with so many parameters.
    pub fn search(&self, count: usize) -> (Parameters, EvolutionConfig) {
        let mut config = EvolutionConfig::default();
        config.mu = ((self.population as f64 * self.survivors).round() as usize).max(1);
        (config.lambda, config.first) = (
            self.population.saturating_sub(config.mu),
            Some(self.population.max(1)),
        );
        (
            Parameters {
                count,
                mutation: self.mutation,
            },
            config,
        )
    }
}

impl Variation for Parameters {
    type Genome = Vec<u8>;

    fn random(&self, generator: &mut Generator) -> Vec<u8> {
        (0..self.count)
            .map(|_| generator.random_range(0..=100))
            .collect()
    }

    fn breed(&self, parents: [&Vec<u8>; 2], generator: &mut Generator) -> Vec<u8> {
        let gene = |at: usize| {
            if generator.random::<f64>() < self.mutation {
                generator.random_range(0..=100)
            } else {
                either(parents, generator)[at]
            }
        };
        (0..self.count).map(gene).collect()
    }
}
