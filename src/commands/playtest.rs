use crate::cli::{Exit, GroundLimit, Output, PersonaSearch, TaskFiles, Threads, note};
use questlab::experiments::Table;
use questlab::pddl::{Diagnostic, Error};
use questlab::personas::{Ending, World};
use questlab::search::in_order;
use rayon::prelude::*;
use serde_json::json;
use std::path::PathBuf;

/// Have personas play a world
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab playtest domain.pddl problem.pddl --personas personas.toml"
)]
pub(crate) struct Playtest {
    #[command(flatten)]
    task: TaskFiles,
    /// The TOML file of personas
    #[arg(long, value_name = "FILE")]
    personas: PathBuf,
    #[command(flatten)]
    search: PersonaSearch,
    /// At each step, also list every action that the exact engine finds optimal
    #[arg(long)]
    optimal_actions: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    ground: GroundLimit,
}

impl Playtest {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut model = self.task.model()?;
        let (personas, chosen) = self.search.read(&self.personas, &mut model)?;
        let world = World::within(&model, &personas, self.ground.options())?;
        let (engine, task) = (self.search.engine(), world.task());
        let play = |&persona| {
            let play = world.play(persona, &engine, self.search.seed())?;
            let optimal =
                self.optimal_actions.then(|| world.optimal_actions(persona, &engine, &play.plan));
            let names = |sets: Vec<Vec<_>>| -> Vec<_> {
                sets.iter().take(play.plan.len()).map(|set| task.operator_names(set)).collect()
            };
            let optimal = optimal.transpose()?.map(names);
            Ok((play, optimal))
        };
        let plays = self.threads.install(|| in_order(chosen.par_iter().map(play)))?;
        let measures = plays[0].0.measures.keys().map(String::as_str);
        let mut table =
            Table::new(["persona", "utility", "stopped by"].into_iter().chain(measures));
        let (mut entries, mut routes) = (Vec::new(), String::new());
        for (&persona, (play, optimal)) in chosen.iter().zip(&plays) {
            let (name, plan) = (personas.name(persona), task.operator_names(&play.plan));
            let ending = match play.ending {
                Ending::DeadEnd => "dead end",
                Ending::StepLimit => "step limit",
                _ => "end condition",
            };
            let totals = play.measures.values().map(f64::to_string);
            table.push(
                [name.into(), play.utility.to_string(), ending.into()].into_iter().chain(totals),
            );
            routes += &format!("{name}\n");
            for (position, step) in plan.iter().enumerate() {
                let listed = optimal
                    .as_ref()
                    .map(|sets| format!(" ; optimal: {}", sets[position].join(" ")));
                routes += &format!("  {step}{}\n", listed.unwrap_or_default());
            }
            routes += "\n";
            if play.is_unbounded {
                let message = format!(
                    "the utility of `{name}` is unbounded: a loop raises it until `max_steps`"
                );
                note(
                    Diagnostic::warning(message)
                        .with_help("count the reward at the end, or charge for steps"),
                );
            }
            entries.push(json!({
                "name": name,
                "utility": play.utility,
                "optimal": play.is_optimal,
                "bound": play.bound,
                "plan": plan,
                "ending": play.ending,
                "unbounded": play.is_unbounded,
                "measures": play.measures,
                "optimal_actions": optimal,
            }));
        }
        let json =
            json!({ "engine": engine.engine, "seed": self.search.seed, "personas": entries });
        Ok(output.finish(Exit::Success, &json, format_args!("{routes}{table}")))
    }
}
