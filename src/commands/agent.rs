use crate::cli::{Exit, Output, TaskFiles, write_new_file};
use questlab_experiments::traces::Agents;
use questlab_pddl::{Error, Model, PlanText, ReadOptions, Source};
use questlab_personas::agent::Fitting;
use questlab_search::Seed;
use serde_json::json;
use std::path::PathBuf;

const MAX_TICKS: usize = 20_000;
const MAX_STEPS: usize = 100;

fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=f64::MAX).contains(value))
        .ok_or("expected a number from 0 up")
}

#[derive(clap::Subcommand)]
pub(crate) enum AgentCommand {
    /// Have saved agents play a PDDL world, or a level of the Zelda-like game, for which they predict what people will do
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
        /// What exploring is worth to the agent, beside a target's parameter over its distance
        #[arg(long, value_name = "N", default_value_t = Fitting::default().exploration_value, value_parser = not_negative)]
        exploration_value: f64,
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

impl AgentCommand {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Run {
                agents,
                world,
                problem: Some(problem),
                limit,
                ..
            } => {
                let agents = Agents::read(&Source::read(agents)?)?;
                let model = Model::read(
                    &Source::read(world)?,
                    &Source::read(problem)?,
                    &ReadOptions::default(),
                )?;
                Ok(output.report(&agents.play_world(&model, limit.unwrap_or(MAX_STEPS))?))
            }
            Self::Run {
                agents,
                world,
                problem: None,
                limit,
                out,
                force,
            } => {
                let agents = Agents::read(&Source::read(agents)?)?;
                let report = agents.play_level(
                    &super::zelda::open_level(&world)?,
                    limit.unwrap_or(MAX_TICKS),
                )?;
                if let Some(path) = out {
                    write_new_file(&path, report.picture.clone(), force)?;
                }
                Ok(output.report(&report))
            }
            Self::Fit {
                task,
                plans,
                generations,
                exploration_value,
                seed,
                out,
                force,
            } => {
                let model = task.model()?;
                let read = |path| PlanText::read(&Source::read(path)?);
                let plans = plans.iter().map(read).collect::<Result<Vec<_>, _>>()?;
                let mut fitting = Fitting::default();
                fitting.generations = generations;
                fitting.exploration_value = exploration_value;
                let (agents, report) = Agents::fit(&model, &plans, &fitting, Seed::new(seed))?;
                if let Some(path) = out {
                    write_new_file(&path, format!("{:#}\n", json!(agents)), force)?;
                }
                Ok(output.report(&report))
            }
        }
    }
}
