//! Saved agents, and fitting one to plans in a PDDL world.

use crate::experiment::Job;
use indexmap::{IndexMap, IndexSet};
use questlab_domains::zelda::{Level, POPULATION_PARAMETERS, ZeldaGame};
use questlab_pddl::{Diagnostic, Error, Model, Source};
use questlab_personas::agent::{EXPLORATION_VALUE, Fitting, PddlArena, play_exploring};
use questlab_personas::traces::{Batch, Symbol};
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, Maximise};
use questlab_task::{Policy, Task};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

/// One parametric agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    /// What it stands for.
    pub name: String,
    /// Its parameters by name, each from 0 to 100. A missing one is 0.
    pub parameters: IndexMap<String, u8>,
    /// What exploring is worth to it.
    #[serde(default = "papers_exploration_value")]
    pub exploration_value: f64,
    /// Its share of a population. Only the proportions matter.
    #[serde(default = "one")]
    pub weight: f64,
    /// In a PDDL world, the steps after which it stops.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<usize>,
}

fn papers_exploration_value() -> f64 {
    EXPLORATION_VALUE
}

fn one() -> f64 {
    1.0
}

/// The contents of an `agents.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agents {
    format: u32,
    /// The agents.
    pub agents: Vec<Agent>,
    /// Further agents that stand for all players together. Without any, `agents` do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub population: Vec<Agent>,
}

/// A PDDL world with the names of an agent's parameters in it.
struct Stage {
    task: Task,
    actions: Vec<String>,
    names: Vec<String>,
}

impl Stage {
    fn new(model: &Model) -> Result<Self, Error> {
        let actions: Vec<_> = model
            .action_names()
            .map(String::from)
            .collect::<IndexSet<_>>()
            .into_iter()
            .collect();
        let names = [":goal".into()]
            .into_iter()
            .chain(actions.iter().cloned())
            .chain([":exploration".into()])
            .collect();
        Ok(Self {
            task: Task::ground(model, &[], &Policy::Playtesting.into())?,
            actions,
            names,
        })
    }

    fn play(&self, parameters: &[u8], exploration_value: f64, max_steps: usize) -> Vec<String> {
        let mut arena = PddlArena::new(&self.task, &self.actions, max_steps);
        play_exploring(&mut arena, parameters, exploration_value);
        self.task.operator_names(arena.steps())
    }
}

impl Agent {
    pub(super) fn new(
        name: String,
        names: &[impl AsRef<str>],
        values: &[u8],
        fitting: &Fitting,
    ) -> Self {
        Self {
            exploration_value: fitting.exploration_value,
            weight: 1.0,
            max_steps: None,
            name,
            parameters: names
                .iter()
                .map(|name| name.as_ref().to_owned())
                .zip(values.iter().copied())
                .collect(),
        }
    }

    fn values(&self, names: &[impl AsRef<str>]) -> Result<Vec<u8>, Diagnostic> {
        let names = || names.iter().map(AsRef::as_ref);
        if let Some(stranger) = self
            .parameters
            .keys()
            .find(|key| names().all(|name| name != *key))
        {
            return Err(Diagnostic::error(format!(
                "agent `{}` has a parameter `{stranger}`, which this game has not",
                self.name
            ))
            .suggesting(stranger, names()));
        }
        Ok(names()
            .map(|name| self.parameters.get(name).copied().unwrap_or(0))
            .collect())
    }

    /// Plays a level of the Zelda-like game.
    pub fn play_level<'l>(
        &self,
        level: &'l Level,
        max_ticks: usize,
    ) -> Result<ZeldaGame<'l>, Error> {
        Ok(level.play_agent_exploring(
            &self.values(POPULATION_PARAMETERS)?,
            self.exploration_value,
            max_ticks,
        ))
    }

    /// Plays a PDDL world, and gives its steps.
    pub fn play_world(&self, model: &Model, max_steps: usize) -> Result<Vec<String>, Error> {
        let stage = Stage::new(model)?;
        let max_steps = self.max_steps.map_or(max_steps, |own| own.min(max_steps));
        Ok(stage.play(
            &self.values(&stage.names)?,
            self.exploration_value,
            max_steps,
        ))
    }

    /// Evolves an agent towards these plans. Gives it with its mean edit distance to them, which is
    /// never more than that of doing nothing.
    pub fn imitating(
        model: &Model,
        plans: &[Vec<String>],
        max_steps: usize,
        fitting: &Fitting,
        seed: Seed,
    ) -> Result<(Self, f64), Error> {
        let (stage, steps): (_, IndexSet<_>) =
            (Stage::new(model)?, plans.iter().flatten().collect());
        let encode = |plan: &[String]| -> Vec<_> {
            plan.iter()
                .map(|step| {
                    steps
                        .get_index_of(step)
                        .and_then(|at| at.try_into().ok())
                        .unwrap_or(Symbol::MAX)
                })
                .collect()
        };
        let strings: Vec<_> = plans.iter().map(|plan| encode(plan)).collect();
        let (batch, (space, config)) = (
            Batch::new(&strings.iter().map(Vec::as_slice).collect::<Vec<_>>()),
            fitting.search(stage.names.len()),
        );
        let fitness = Maximise(|parameters: &Vec<u8>| {
            -batch.mean_distance(&encode(&stage.play(
                parameters,
                fitting.exploration_value,
                max_steps,
            )))
        });
        let (best, fitness) = Job::fleeting(&()).evolve(
            "",
            fitting.generations,
            Evolution::new(space, fitness, config, seed),
        )?;
        let agent = Self::new("imitator".into(), &stage.names, &best, fitting);
        if fitness.abs() <= batch.mean_distance(&[]) {
            return Ok((agent, fitness.abs()));
        }
        // An agent has no parameter for stopping, so it wanders on where the plans end.
        let play = encode(&stage.play(&best, fitting.exploration_value, max_steps));
        let stops = (0..=play.len()).map(|steps| (steps, batch.mean_distance(&play[..steps])));
        let (steps, distance) = stops
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .expect("it can stop at once");
        Ok((
            Self {
                max_steps: Some(steps),
                ..agent
            },
            distance,
        ))
    }
}

impl Agents {
    /// A file's worth of agents.
    pub fn new(agents: Vec<Agent>) -> Self {
        Self {
            format: FORMAT,
            agents,
            population: Vec::new(),
        }
    }

    /// Reads agents that were saved as JSON.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let file: Self = source.parse_json(FORMAT)?;
        for agent in file.agents.iter().chain(&file.population) {
            let fault = if agent.parameters.values().any(|&value| value > 100) {
                format!("a parameter of agent `{}` is over 100", agent.name)
            } else if agent.weight.min(agent.exploration_value) < 0.0 {
                format!(
                    "the weight or the exploration value of agent `{}` is below 0",
                    agent.name
                )
            } else {
                continue;
            };
            return Err(Diagnostic::error(fault).in_file(source.name()).into());
        }
        Ok(file)
    }
}
