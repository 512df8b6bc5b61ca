//! The commands that take a run folder.

use super::run::show;
use crate::cli::{Exit, Output, ProgressBar, Threads};
use questlab_experiments::Run;
use questlab_pddl::Error;
use serde_json::json;
use std::path::PathBuf;

/// Say how far a run has come
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab status runs/aar")]
pub(crate) struct Status {
    /// The run folder
    folder: PathBuf,
}

impl Status {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let status = Run::status(&self.folder)?;
        let advice = if status.state == "stopped" {
            " The command that started it resumes it."
        } else {
            ""
        };
        let jobs = if status.jobs.is_empty() {
            String::new()
        } else {
            format!(" Slurm has jobs {}.", status.jobs.join(" and "))
        };
        let text = format!(
            "The run is {}, with {} of {} units done.{jobs}{advice}\n",
            status.state, status.done, status.units
        );
        Ok(output.finish(Exit::Success, &json!(status), text))
    }
}

/// Write a run's report and tables again, from its folder alone
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab report runs/aar\n  questlab report runs/my-sweep --unit 7"
)]
pub(crate) struct Report {
    /// The run folder
    folder: PathBuf,
    /// Write the report of this unit of a sweep, under unit-N/
    #[arg(long, value_name = "N")]
    unit: Option<usize>,
}

impl Report {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        Ok(show(&Run::report(&self.folder, self.unit)?, output))
    }
}

/// What a Slurm job runs: one array task's share, or else the collection.
#[derive(clap::Args)]
pub(crate) struct Work {
    folder: PathBuf,
    #[arg(long, requires = "tasks")]
    task: Option<usize>,
    #[arg(long)]
    tasks: Option<usize>,
    #[command(flatten)]
    threads: Threads,
}

impl Work {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        self.threads.install(|| match self.task.zip(self.tasks) {
            Some((task, tasks)) => {
                Run::work(&self.folder, task, tasks, &ProgressBar::new()).map(|()| Exit::Success)
            }
            None => Ok(show(
                &Run::gather(&self.folder, &ProgressBar::new())?,
                output,
            )),
        })
    }
}
