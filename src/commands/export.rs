use crate::cli::{Exit, Output, TaskFiles, files_written, note, write_new_files};
use questlab::pddl::Error;
use serde_json::json;
use std::path::PathBuf;

/// Write a task as clean standard PDDL that other planners read
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  questlab export domain.pddl problem.pddl --lenient --out clean"
)]
pub(crate) struct Export {
    #[command(flatten)]
    task: TaskFiles,
    /// The folder to write [default: both files on standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files that are already there
    #[arg(long, requires = "out")]
    force: bool,
}

impl Export {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let ([domain, problem], renamed) = self.task.model()?.standard_pddl();
        renamed.iter().for_each(|(old, new)| note(format_args!("`{old}` is written as `{new}`.")));
        let Some(folder) = self.out else {
            return Ok(output.finish(
                Exit::Success,
                &json!({ "domain": domain, "problem": problem }),
                format_args!("{domain}\n{problem}"),
            ));
        };
        let files = write_new_files(
            &folder,
            &[("domain.pddl", domain), ("problem.pddl", problem)],
            self.force,
        )?;
        let (json, text) = files_written(files);
        Ok(output.finish(Exit::Success, &json, text))
    }
}
