use super::{LibraryChoice, StartingScores};
use crate::cli::{Exit, Output, write_new_files};
use questlab::pddl::{Diagnostic, Error};
use questlab::search::quest::Scores;
use questlab::workbench::story_tasks;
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
        let library = self.library.open()?;
        let tasks = story_tasks(&library, self.scores.over(Scores::default())?)?;
        let count = tasks.len() - 1;
        let files: Vec<_> = tasks
            .into_iter()
            .flat_map(|(folder, [domain, problem])| {
                [
                    (format!("{folder}/domain.pddl"), domain),
                    (format!("{folder}/problem.pddl"), problem),
                ]
            })
            .collect();
        let is_stale = |folder: &PathBuf| {
            files.iter().all(|(name, _)| !self.out.join(name).starts_with(folder))
        };
        if let Some(stale) = self
            .out
            .join("quests")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .filter(is_stale)
            .min()
        {
            let mixed = Diagnostic::error(
                "this is no part of the new export, and a benchmark would mix the two",
            )
            .in_file(stale.display().to_string());
            return Err(mixed.with_help("remove the old export, or choose another folder").into());
        }
        let files = write_new_files(&self.out, &files, self.force)?;
        Ok(output.finish(
            Exit::Success,
            &json!({ "files": files }),
            format_args!("The flat task and {count} quests are in {}\n", self.out.display()),
        ))
    }
}
