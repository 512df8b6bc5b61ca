//! Saved agents at play, on a level or in a PDDL world.

use super::outlook::play_all;
use super::{Agent, Agents, PopulationReport};
use indexmap::IndexMap;
use questlab_domains::zelda::Level;
use questlab_pddl::{Error, Model, PlanText};
use questlab_personas::agent::Fitting;
use questlab_search::Seed;
use questlab_workbench::draw::zelda::population_svg;
use questlab_workbench::{GameReport, Table};
use schemars::JsonSchema;
use serde::Serialize;
use std::fmt;

/// One agent's game.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelPlay {
    /// The agent.
    pub name: String,
    /// How its game ended.
    #[serde(flatten)]
    pub game: GameReport,
}

/// Agents on a level of the Zelda-like game.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LevelReport {
    /// Their games.
    pub agents: Vec<LevelPlay>,
    /// What the population predicts.
    pub population: PopulationReport,
    /// Their routes on the level, and where the population goes and dies, as SVG.
    #[serde(skip)]
    pub picture: String,
}

/// One agent's steps.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorldPlay {
    /// The agent.
    pub name: String,
    /// Its parameters.
    pub parameters: IndexMap<String, u8>,
    /// Its steps.
    pub plan: Vec<String>,
}

/// Agents in a PDDL world.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorldReport {
    /// Their steps.
    pub agents: Vec<WorldPlay>,
    /// For an agent that was just fitted, its mean edit distance to the plans.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distance: Option<f64>,
    /// The same for doing nothing, which is the plans' mean length.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<f64>,
}

impl Agents {
    /// Has each play a level for at most so many ticks.
    pub fn play_level(&self, level: &Level, max_ticks: usize) -> Result<LevelReport, Error> {
        let games = play_all(&self.agents, level, max_ticks)?;
        let crowd = play_all(&self.population, level, max_ticks)?;
        let population = if crowd.is_empty() {
            PopulationReport::of(&games, &self.agents, false)
        } else {
            PopulationReport::of(&crowd, &self.population, true)
        };
        let crowd: Vec<_> = crowd.iter().map(|game| &game.commands[..]).collect();
        let played = || self.agents.iter().zip(&games);
        let routes: Vec<_> = played()
            .map(|(agent, game)| (agent.name.as_str(), &game.commands[..]))
            .collect();
        let agents = played().map(|(agent, game)| LevelPlay {
            name: agent.name.clone(),
            game: GameReport::of(game),
        });
        Ok(LevelReport {
            agents: agents.collect(),
            population,
            picture: population_svg(level, &crowd, &routes),
        })
    }

    /// Has each play a world for at most so many steps.
    pub fn play_world(&self, model: &Model, max_steps: usize) -> Result<WorldReport, Error> {
        let play = |agent: &Agent| {
            let plan = agent.play_world(model, max_steps)?;
            Ok(WorldPlay {
                name: agent.name.clone(),
                parameters: agent.parameters.clone(),
                plan,
            })
        };
        Ok(WorldReport {
            agents: self.agents.iter().map(play).collect::<Result<_, Error>>()?,
            distance: None,
            baseline: None,
        })
    }

    /// Evolves one agent that plays like these plans, and has it play.
    pub fn fit(
        model: &Model,
        plans: &[PlanText],
        fitting: &Fitting,
        seed: Seed,
    ) -> Result<(Self, WorldReport), Error> {
        let checked = |plan| model.after(plan).map(|_| plan.calls());
        let plans = plans.iter().map(checked).collect::<Result<Vec<_>, _>>()?;
        let max_steps = 2 * plans.iter().map(Vec::len).max().unwrap_or(0);
        let (agent, distance) = Agent::imitating(model, &plans, max_steps, fitting, seed)?;
        let agents = Self::new(vec![agent]);
        let baseline = plans.iter().map(Vec::len).sum::<usize>() as f64 / plans.len() as f64;
        let report = WorldReport {
            distance: Some(distance),
            baseline: Some(baseline),
            ..agents.play_world(model, max_steps)?
        };
        Ok((agents, report))
    }
}

impl fmt::Display for LevelReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(["agent"].into_iter().chain(GameReport::COLUMNS));
        for LevelPlay { name, game } in &self.agents {
            table.push([name.clone()].into_iter().chain(game.cells()));
        }
        write!(f, "{table}\n{}", self.population)
    }
}

impl fmt::Display for WorldReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for WorldPlay { name, plan, .. } in &self.agents {
            writeln!(f, "{name}\n  {}", plan.join("\n  "))?;
        }
        let Some((distance, baseline)) = self.distance.zip(self.baseline) else {
            return Ok(());
        };
        writeln!(
            f,
            "Its mean edit distance to the plans is {distance:.2}. That of doing nothing is {baseline:.2}."
        )?;
        if distance >= baseline {
            writeln!(f, "So it explains nothing of these plans.")?;
        }
        Ok(())
    }
}
