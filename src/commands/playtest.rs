use crate::cli::{Exit, GroundLimit, Output, PersonaInput, TaskFiles, Threads};
use questlab::experiments::Table;
use questlab::pddl::Error;
use questlab::personas::{Ending, World};
use questlab::search::Seed;
use rayon::prelude::*;
use serde_json::json;

/// Have personas play a world
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab playtest domain.pddl problem.pddl --personas personas.toml"
)]
pub(crate) struct Playtest {
    #[command(flatten)]
    task: TaskFiles,
    #[command(flatten)]
    personas: PersonaInput,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    ground: GroundLimit,
}

impl Playtest {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut model = self.task.model()?;
        let (personas, chosen) = self.personas.read(&mut model)?;
        let world = World::within(&model, &personas, self.ground.options())?;
        let (engine, seed) = (self.personas.engine(), Seed::new(self.personas.seed));
        let plays: Vec<_> = self.threads.install(|| {
            chosen
                .par_iter()
                .map(|&persona| world.play(persona, &engine, seed))
                .collect::<Vec<_>>()
                .into_iter()
                .collect()
        })?;
        let measures = plays[0].measures.keys().map(String::as_str);
        let mut table =
            Table::new(["persona", "utility", "stopped by"].into_iter().chain(measures));
        let (mut entries, mut routes) = (Vec::new(), String::new());
        for (&persona, play) in chosen.iter().zip(&plays) {
            let name = personas.name(persona);
            let plan: Vec<_> = play.plan.iter().map(|&op| world.task().operator_name(op)).collect();
            let ending = match play.ending {
                Ending::DeadEnd => "dead end",
                Ending::StepLimit => "step limit",
                _ => "end condition",
            };
            let totals = play.measures.values().map(f64::to_string);
            table.push(
                [name.into(), play.utility.to_string(), ending.into()].into_iter().chain(totals),
            );
            routes += &format!(
                "{name}\n{}\n",
                plan.iter().flat_map(|step| ["  ", step, "\n"]).collect::<String>()
            );
            entries.push(json!({
                "name": name, "utility": play.utility, "plan": plan, "ending": play.ending, "measures": play.measures,
            }));
        }
        let json =
            json!({ "engine": engine.engine, "seed": self.personas.seed, "personas": entries });
        Ok(output.finish(Exit::Success, &json, format_args!("{routes}{table}")))
    }
}
