use super::input::{LibraryChoice, StartingScores};
use crate::cli::{Exit, Output, TimeLimit, files_written, note, write_new_files};
use questlab_pddl::{Diagnostic, Error};
use questlab_quests::Scores;
use questlab_workbench::story_tasks;
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The story as one flat task, and each quest that it opens as a task of its own
    Pddl,
    /// The library as one hierarchical task
    Hddl,
}

/// Write a library as tasks for other planners, for one player
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab quest export zombie --out tasks && questlab run planners --set tasks=tasks\n  questlab quest export zombie --format hddl --score agreeableness=0.2 --out htn"
)]
pub(crate) struct Export {
    #[command(flatten)]
    library: LibraryChoice,
    #[command(flatten)]
    scores: StartingScores,
    /// The language
    #[arg(long, value_enum, default_value_t = Format::Pddl)]
    format: Format,
    /// In HDDL, leave independent sub-quests unordered, so that their steps may interleave
    #[arg(long)]
    unordered: bool,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "exported")]
    out: PathBuf,
    /// Replace files that are already there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    time: TimeLimit,
}

impl Export {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let scores = self.scores.over(Scores::default())?;
        let following = || "following the story".into();
        match self.format {
            Format::Pddl if self.unordered => {
                Err(Diagnostic::error("`--unordered` is for `--format hddl`").into())
            }
            Format::Pddl => {
                let (tasks, shortfalls) = self.time.run(output, following, || {
                    let library = self.library.open()?;
                    Ok((story_tasks(&library, scores)?, library.shortfalls(scores)?))
                })?;
                self.write_pddl(tasks, &shortfalls, output)
            }
            Format::Hddl => {
                let ([domain, problem], shortfalls) = self.time.run(output, following, || {
                    let library = self.library.open()?;
                    let texts = if self.unordered {
                        library.unordered_hddl(scores)
                    } else {
                        library.hddl(scores)
                    };
                    Ok((texts?, library.shortfalls(scores)?))
                })?;
                if domain.contains(":numeric-fluents") {
                    let kept = Diagnostic::warning(
                        "the export keeps numbers, which few HDDL planners take",
                    );
                    note(kept.with_help("they are left out if they have at most 200 values together, and change outside `when` and `forall`"));
                }
                let files = [("domain.hddl", domain), ("problem.hddl", problem)];
                let (json, text) = files_written(write_new_files(&self.out, &files, self.force)?);
                Ok(output.finish_short(&shortfalls, json, text))
            }
        }
    }

    fn write_pddl(
        &self,
        tasks: Vec<(String, [String; 2])>,
        shortfalls: &[Diagnostic],
        output: Output,
    ) -> Result<Exit, Error> {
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
            files
                .iter()
                .all(|(name, _)| !self.out.join(name).starts_with(folder))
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
            return Err(mixed
                .with_help("remove the old export, or choose another folder")
                .into());
        }
        let files = write_new_files(&self.out, &files, self.force)?;
        Ok(output.finish_short(
            shortfalls,
            json!({ "files": files }),
            format_args!(
                "The flat task and {count} quests are in {}\n",
                self.out.display()
            ),
        ))
    }
}
