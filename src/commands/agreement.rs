use crate::cli::{
    Exit, GroundLimit, Heartbeat, Output, PersonaSearch, TaskFiles, Threads, note_all,
};
use clap::value_parser;
use questlab_pddl::Error;
use questlab_personas::{AgreementConfig, Engine, EngineConfig, World};
use questlab_search::planner::Limits;
use questlab_workbench::{AgreementRequest, RecordedPlay, agreement};
use serde_json::json;
use std::path::PathBuf;

/// Measure how often personas would take each other's steps
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab agreement domain.pddl problem.pddl \
                        --personas personas.toml --replicates 10"
)]
pub(crate) struct Agreement {
    #[command(flatten)]
    task: TaskFiles,
    /// The TOML file of personas. A tile space has its own
    #[arg(long, value_name = "FILE")]
    personas: Option<PathBuf>,
    /// Also ask each persona about each step of these plan files
    #[arg(long, value_name = "FILE", num_args = 1..)]
    plays: Vec<PathBuf>,
    #[command(flatten)]
    search: PersonaSearch,
    /// The further episodes that a persona may try for each question
    #[arg(long, value_name = "N", default_value_t = AgreementConfig::new(Engine::Uct).query_iterations,
          value_parser = value_parser!(u32).range(1..=i64::from(EngineConfig::MAX_ITERATIONS)))]
    query_iterations: u32,
    /// The number of seeds. Two or more give 95% confidence intervals
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u64).range(1..=10_000))]
    replicates: u64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    ground: GroundLimit,
}

impl Agreement {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let mut model = self.task.model()?;
        let (personas, chosen) = self
            .search
            .read(&self.task.personas(self.personas.as_deref())?, &mut model)?;
        let world = World::within(&model, &personas, self.ground.options())?;
        let mut request = AgreementRequest::new(chosen);
        request.config.engine = self.search.engine();
        request.config.query_iterations = self.query_iterations;
        request.seed = self.search.seed;
        request.replicates = self.replicates;
        for path in &self.plays {
            let play = RecordedPlay::read(&self.task.reading.source(path)?, &model, &world)?;
            note_all(&play.warnings);
            request.plays.push(play);
        }
        let _heartbeat = Heartbeat::start(|| "asking the personas".into());
        let table = self
            .threads
            .install(|| agreement(&world, &request, &Limits::default(), |_| {}))?;
        let shortfalls: Vec<_> = table
            .out_of_states()
            .iter()
            .map(|name| request.config.engine.out_of_states(name))
            .collect();
        Ok(output.finish_short(&shortfalls, json!(table), table))
    }
}
