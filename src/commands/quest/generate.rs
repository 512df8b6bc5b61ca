use crate::cli::{Exit, OutFolder, Output};
use questlab::domains::quests::Hierarchy;
use questlab::pddl::Error;
use questlab::search::Seed;

/// Write a seeded library of errands, for benchmarks
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab quest generate --depth 2 --branching 4 --objects 120 --out errands"
)]
pub(crate) struct Generate {
    /// The levels of sub-quests
    #[arg(long, value_name = "N", default_value_t = 2)]
    depth: u32,
    /// The sub-quests of each quest
    #[arg(long, value_name = "N", default_value_t = 3)]
    branching: usize,
    /// The characters, places and items
    #[arg(long, value_name = "N", default_value_t = 72)]
    objects: usize,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    folder: OutFolder,
}

impl Generate {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let files = Hierarchy::new(self.depth, self.branching, self.objects)
            .files(Seed::new(self.seed), "astar,hadd,weight=5")?;
        let (json, text) = self.folder.write(&files)?;
        Ok(output.finish(Exit::Success, &json, text))
    }
}
