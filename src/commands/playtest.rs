use crate::cli::{Exit, GroundLimit, Output, PersonaSearch, TaskFiles, Threads, note};
use questlab::pddl::{Diagnostic, Error, ErrorKind};
use questlab::personas::{Engine, EngineConfig, PersonaId, Playthrough, World};
use questlab::search::in_order;
use questlab::workbench::Table;
use rayon::prelude::*;
use serde_json::{Value, json};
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

/// One persona's play, as it is printed.
struct Entry<'p> {
    name: &'p str,
    play: Playthrough,
    plan: Vec<String>,
    /// For each step, the actions that lose nothing. `None` unless they were asked for and proved.
    optimal_actions: Option<Vec<Vec<String>>>,
}

impl Entry<'_> {
    fn route(&self) -> String {
        let mut route = format!("{}\n", self.name);
        for (position, step) in self.plan.iter().enumerate() {
            let sets = self.optimal_actions.as_ref();
            let listed = sets.map(|sets| format!(" ; optimal: {}", sets[position].join(" ")));
            route += &format!("  {step}{}\n", listed.unwrap_or_default());
        }
        route + "\n"
    }

    fn row(&self) -> impl Iterator<Item = String> {
        let Playthrough { utility, ending, measures, .. } = &self.play;
        let best = match self.play.bound {
            _ if self.play.is_optimal => "proved".into(),
            Some(bound) => format!("at most {bound}"),
            None => "unknown".into(),
        };
        let head = [self.name.into(), utility.to_string(), ending.to_string()];
        head.into_iter().chain(measures.values().map(f64::to_string)).chain([best])
    }

    fn json(&self) -> Value {
        json!({
            "name": self.name,
            "utility": self.play.utility,
            "optimal": self.play.is_optimal,
            "bound": self.play.bound,
            "plan": self.plan,
            "ending": self.play.ending,
            "unbounded": self.play.is_unbounded,
            "measures": self.play.measures,
            "optimal_actions": self.optimal_actions,
        })
    }
}

impl Playtest {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut model = self.task.model()?;
        let (personas, chosen) = self.search.read(&self.personas, &mut model)?;
        let world = World::within(&model, &personas, self.ground.options())?;
        let engine = self.search.engine();
        let play = |&persona| self.play(&world, persona, &engine);
        let entries = self.threads.install(|| in_order(chosen.par_iter().map(play)))?;
        let measures = entries[0].play.measures.keys().map(String::as_str);
        let columns = ["persona", "utility", "stopped by"].into_iter().chain(measures);
        let mut table = Table::new(columns.chain(["optimum"]));
        let mut shortfalls = Vec::new();
        for entry @ Entry { name, play, .. } in &entries {
            table.push(entry.row());
            if play.is_unbounded {
                let message = format!(
                    "the utility of `{name}` is unbounded: a loop raises it until `max_steps`"
                );
                let help = "count the reward at the end, or charge for steps";
                note(Diagnostic::warning(message).with_help(help));
            }
            if engine.engine == Engine::Exact && !play.is_optimal
                || self.optimal_actions && entry.optimal_actions.is_none()
            {
                shortfalls.push(engine.out_of_states(name));
            }
        }
        let routes: String = entries.iter().map(Entry::route).collect();
        let entries: Vec<_> = entries.iter().map(Entry::json).collect();
        let json =
            json!({ "engine": engine.engine, "seed": self.search.seed, "personas": entries });
        Ok(output.finish_short(&shortfalls, json, format_args!("{routes}{table}")))
    }

    fn play<'p>(
        &self,
        world: &World<'p>,
        persona: PersonaId,
        engine: &EngineConfig,
    ) -> Result<Entry<'p>, Error> {
        let task = world.task();
        let play = world.play(persona, engine, self.search.seed())?;
        let mut optimal_actions = None;
        if self.optimal_actions {
            match world.optimal_actions(persona, engine, &play.plan) {
                Ok(sets) => {
                    let sets = sets.iter().take(play.plan.len());
                    optimal_actions = Some(sets.map(|set| task.operator_names(set)).collect());
                }
                Err(error) if error.kind() == ErrorKind::GaveUp => {}
                Err(error) => return Err(error),
            }
        }
        let name = world.personas().name(persona);
        Ok(Entry { name, plan: task.operator_names(&play.plan), play, optimal_actions })
    }
}
