use crate::cli::{Exit, OutFolder, Output};
use questlab_domains::quests::{Family, Hierarchy};
use questlab_pddl::Error;
use questlab_search::Seed;

/// Write a seeded library, for benchmarks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab quest generate --family locks --size 20 --out castle")]
pub(crate) struct Generate {
    /// locks, supplies, crafting or vaults. Without it, the library has separate errands and idle objects
    #[arg(long, value_name = "NAME", conflicts_with_all = ["depth", "branching", "objects"])]
    family: Option<Family>,
    /// The family's difficulty, from 1
    #[arg(long, value_name = "N", default_value_t = 4, requires = "family")]
    size: usize,
    /// Of errands: the levels of sub-quests
    #[arg(long, value_name = "N", default_value_t = 2)]
    depth: u32,
    /// Of errands: the sub-quests of each quest
    #[arg(long, value_name = "N", default_value_t = 3)]
    branching: usize,
    /// Of errands: the characters, places and items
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
        let seed = Seed::new(self.seed);
        let search = "astar,hadd,weight=5";
        let files = match self.family {
            Some(family) => family.files(self.size, seed, search)?,
            None => Hierarchy::new(self.depth, self.branching, self.objects).files(seed, search)?,
        };
        let (json, text) = self.folder.write(&files)?;
        Ok(output.finish(Exit::Success, &json, text))
    }
}
