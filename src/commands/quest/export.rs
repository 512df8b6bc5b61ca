use super::{LibraryChoice, StartingScores};
use crate::cli::{Exit, Output, write_new_files};
use questlab::domains::quests::Hierarchy;
use questlab::pddl::{Diagnostic, Error};
use questlab::search::Seed;
use questlab::search::quest::Scores;
use serde_json::json;
use std::path::PathBuf;

/// Write the story as one flat task, and each quest that it opens as a task of its own
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab quest export zombie --out tasks && questlab run planners --set tasks=tasks"
)]
pub(crate) struct Export {
    #[command(flatten)]
    library: LibraryChoice,
    #[command(flatten)]
    scores: StartingScores,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "exported")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl Export {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let (library, scores) = (self.library.open()?, self.scores.over(Scores::default())?);
        let flat = library
            .flat(scores)?
            .ok_or_else(|| Diagnostic::error("for this player the story starts in a dead end"))?;
        let quests = library.opened_quests(scores)?;
        let (count, digits) = (quests.len(), quests.len().to_string().len());
        let plain = |name: String| name.replace(|c: char| !c.is_alphanumeric(), "-");
        let numbered = (1..).zip(quests).map(|(number, (name, texts))| {
            (format!("quests/{number:0digits$}-{}", plain(name)), texts)
        });
        let tasks = [("flat".to_owned(), flat)].into_iter().chain(numbered);
        let files: Vec<_> = tasks
            .flat_map(|(folder, [domain, problem])| {
                [
                    (format!("{folder}/domain.pddl"), domain),
                    (format!("{folder}/problem.pddl"), problem),
                ]
            })
            .collect();
        let files = write_new_files(&self.out, &files, self.force)?;
        Ok(output.finish(
            Exit::Success,
            &json!({ "files": files }),
            format_args!("The flat task and {count} quests are in {}\n", self.out.display()),
        ))
    }
}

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
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
}

impl Generate {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let files = Hierarchy::new(self.depth, self.branching, self.objects)
            .files(Seed::new(self.seed), "astar,hadd,weight=5")?;
        let files = write_new_files(&self.out, &files, self.force)?;
        Ok(output.finish(Exit::Success, &json!({ "files": files }), files.join("\n") + "\n"))
    }
}
