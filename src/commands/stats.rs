use crate::cli::{Exit, Output};
use questlab_experiments::stats::AarCounts;
use questlab_pddl::{Error, Source};
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Subcommand)]
pub(crate) enum Stats {
    /// Test whether personas agree less in evolved worlds than in random ones
    #[command(after_help = "Example:\n  questlab stats aar runs/aar/counts.csv")]
    Aar {
        /// A table with the columns group, world, reference, comparison, agreed and total
        counts: PathBuf,
    },
}

impl Stats {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let Self::Aar { counts } = self;
        let analysis = AarCounts::read(&Source::read(counts)?)?.analyse();
        Ok(output.finish(Exit::Success, &json!(analysis), analysis))
    }
}
