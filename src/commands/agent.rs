use super::traces::{OUTCOME, outcome_of};
use crate::cli::{Exit, Output, TaskFiles, write_new_file};
use questlab::domains::zelda::Level;
use questlab::experiments::traces::{Agent, Agents, routes_svg};
use questlab::pddl::{Error, Model, PlanText, ReadOptions, Source};
use questlab::personas::agent::Fitting;
use questlab::search::Seed;
use questlab::workbench::Table;
use serde_json::{Value, json};
use std::path::PathBuf;

const MAX_TICKS: usize = 20_000;
const MAX_STEPS: usize = 100;

#[derive(clap::Subcommand)]
pub(crate) enum AgentCommand {
    /// Have saved agents play a level of the Zelda-like game, or a PDDL world
    #[command(
        after_help = "Examples:\n  questlab agent run runs/persona-agents/agents.json my-level.csv --out routes.svg\n  \
        questlab agent run agent.json domain.pddl problem.pddl"
    )]
    Run {
        /// The saved agents
        agents: PathBuf,
        /// A map, a bundled level such as `keep`, or a PDDL domain
        world: PathBuf,
        /// The PDDL problem, after a domain
        problem: Option<PathBuf>,
        /// The most ticks in a level, or steps in a PDDL world [default: 20000 and 100]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
        /// Draw the routes on the level in this SVG file
        #[arg(long, value_name = "FILE", conflicts_with = "problem")]
        out: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long, requires = "out")]
        force: bool,
    },
    /// Evolve an agent that plays a PDDL world like these plans
    #[command(
        after_help = "Example:\n  questlab agent fit domain.pddl problem.pddl ann.plan bob.plan --out agent.json"
    )]
    Fit {
        #[command(flatten)]
        task: TaskFiles,
        /// The plans to imitate
        #[arg(required = true)]
        plans: Vec<PathBuf>,
        /// The generations of evolution
        #[arg(long, value_name = "N", default_value_t = Fitting::default().generations)]
        generations: usize,
        /// The seed of all random choices
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
        /// Save the agent in this file
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
        /// Replace the file if it exists
        #[arg(long, requires = "out")]
        force: bool,
    },
}

fn on_level(
    agents: &[Agent],
    level: &Level,
    max_ticks: usize,
    picture: Option<PathBuf>,
    force: bool,
) -> Result<(Value, String), Error> {
    let games = agents
        .iter()
        .map(|agent| agent.play_level(level, max_ticks))
        .collect::<Result<Vec<_>, _>>()?;
    let (mut table, mut entries) = (Table::new(["agent"].into_iter().chain(OUTCOME)), Vec::new());
    for (agent, game) in agents.iter().zip(&games) {
        let (entry, cells) = outcome_of(game, json!({ "name": agent.name }));
        table.push([agent.name.clone()].into_iter().chain(cells));
        entries.push(entry);
    }
    if let Some(path) = picture {
        let routes: Vec<_> = agents
            .iter()
            .zip(&games)
            .map(|(agent, game)| (agent.name.as_str(), &game.commands[..]))
            .collect();
        write_new_file(&path, routes_svg(level, &routes), force)?;
    }
    Ok((json!({ "agents": entries }), table.to_string()))
}

fn in_world(agents: &[Agent], model: &Model, max_steps: usize) -> Result<(Value, String), Error> {
    let (mut entries, mut text) = (Vec::new(), String::new());
    for agent in agents {
        let plan = agent.play_world(model, max_steps)?;
        text += &format!("{}\n  {}\n", agent.name, plan.join("\n  "));
        entries.push(json!({ "name": agent.name, "parameters": agent.parameters, "plan": plan }));
    }
    Ok((json!({ "agents": entries }), text))
}

impl AgentCommand {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (json, text) = match self {
            Self::Run { agents, world, problem, limit, out, force } => {
                let agents = Agents::read(&Source::read(agents)?)?.agents;
                match problem {
                    Some(problem) => in_world(
                        &agents,
                        &Model::read(
                            &Source::read(world)?,
                            &Source::read(problem)?,
                            &ReadOptions::default(),
                        )?,
                        limit.unwrap_or(MAX_STEPS),
                    )?,
                    None => on_level(
                        &agents,
                        &Level::open(world)?,
                        limit.unwrap_or(MAX_TICKS),
                        out,
                        force,
                    )?,
                }
            }
            Self::Fit { task, plans, generations, seed, out, force } => {
                let (model, mut fitting) = (task.model()?, Fitting::default());
                let read = |path| {
                    PlanText::read(&Source::read(path)?)
                        .and_then(|plan| model.after(&plan).map(|_| plan.calls()))
                };
                let plans = plans.iter().map(read).collect::<Result<Vec<_>, _>>()?;
                let max_steps = 2 * plans.iter().map(Vec::len).max().unwrap_or(0);
                fitting.generations = generations;
                let (agent, distance) =
                    Agent::imitating(&model, &plans, max_steps, &fitting, Seed::new(seed))?;
                let agents = Agents::new(vec![agent]);
                if let Some(path) = out {
                    write_new_file(&path, format!("{:#}\n", json!(agents)), force)?;
                }
                let (mut json, text) = in_world(&agents.agents, &model, max_steps)?;
                json["distance"] = distance.into();
                (json, format!("{text}Its mean edit distance to the plans is {distance:.2}.\n"))
            }
        };
        Ok(output.finish(Exit::Success, &json, text))
    }
}
