use crate::cli::{
    Exit, GroundLimit, Output, PersonaSearch, TaskFiles, Threads, TimeLimit, note_all,
};
use questlab_pddl::Error;
use questlab_personas::World;
use questlab_search::planner::Limits;
use questlab_workbench::{PlaytestReport, PlaytestRequest, playtest};
use serde_json::json;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// Have personas play a world
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab playtest domain.pddl problem.pddl --personas personas.toml"
)]
pub(crate) struct Playtest {
    #[command(flatten)]
    task: TaskFiles,
    /// The TOML file of personas. A tile space has its own
    #[arg(long, value_name = "FILE")]
    personas: Option<PathBuf>,
    #[command(flatten)]
    search: PersonaSearch,
    /// At each step, also list every action that the exact engine finds optimal
    #[arg(long)]
    optimal_actions: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    ground: GroundLimit,
    #[command(flatten)]
    time: TimeLimit,
}

impl Playtest {
    fn play(&self, done: &AtomicUsize) -> Result<PlaytestReport, Error> {
        let mut model = self.task.model()?;
        let (personas, chosen) = self
            .search
            .read(&self.task.personas(self.personas.as_deref())?, &mut model)?;
        let world = World::within(&model, &personas, self.ground.options())?;
        let mut request = PlaytestRequest::new(chosen);
        request.engine = self.search.engine();
        request.seed = self.search.seed;
        request.optimal_actions = self.optimal_actions;
        self.threads.install(|| {
            playtest(&world, &request, &Limits::default(), |_| {
                _ = done.fetch_add(1, Relaxed)
            })
        })
    }

    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let done = Arc::<AtomicUsize>::default();
        let watched = Arc::clone(&done);
        let standing = move || {
            format!(
                "playing, with {} of the personas done",
                watched.load(Relaxed)
            )
        };
        let report = self.time.run(output, standing, || self.play(&done))?;
        note_all(report.warnings());
        Ok(output.finish_short(&report.shortfalls, json!(report), &report))
    }
}
