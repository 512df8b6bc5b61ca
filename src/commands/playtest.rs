use crate::cli::{Exit, GroundLimit, Output, PersonaSearch, TaskFiles, Threads, note};
use questlab::pddl::Error;
use questlab::personas::World;
use questlab::search::planner::Limits;
use questlab::workbench::{PlaytestRequest, playtest};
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
        let mut request = PlaytestRequest::new(chosen);
        request.engine = self.search.engine();
        request.seed = self.search.seed;
        request.optimal_actions = self.optimal_actions;
        let report =
            self.threads.install(|| playtest(&world, &request, &Limits::default(), |_| {}))?;
        report.warnings().for_each(note);
        Ok(output.finish_short(&report.shortfalls, json!(report), &report))
    }
}
