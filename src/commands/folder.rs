//! The commands that take a run folder.

use super::run::show;
use crate::cli::{Exit, Output, ProgressBar, Threads, note, write_new_files};
use questlab_experiments::{DomainTable, MergeRequest, Run, merge};
use questlab_pddl::{Diagnostic, Error};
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
        let done = match status.cells_done.zip(status.cells) {
            Some((done, cells)) => format!("{done} of {cells} cells"),
            None => format!("{} of {} units", status.done, status.units),
        };
        let text = format!(
            "The run is {}, with {done} done.{jobs}{advice}\n",
            status.state
        );
        Ok(output.finish(Exit::Success, &json!(status), text))
    }
}

/// Write a run's report again, or one report of several benchmarks, from their folders alone
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab report runs/aar\n  questlab report runs/my-sweep --unit 7\n  questlab report runs/old runs/new --table expanded:geometric-mean --out comparison"
)]
pub(crate) struct Report {
    /// The run folder, or those of several benchmarks
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    /// Write the report of this unit of a sweep, under unit-N/
    #[arg(long, value_name = "N", conflicts_with = "Merging")]
    unit: Option<usize>,
    #[command(flatten)]
    merging: Option<Merging>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Benchmarks")]
struct Merging {
    /// Keep only these domains, separated by commas. In each filter, * stands for any text
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    domains: Vec<String>,
    /// Keep only these tasks
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tasks: Vec<String>,
    /// Keep only these planners, in this order
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    planners: Vec<String>,
    /// Add a table of a column by domain, with `sum` or `geometric-mean`
    #[arg(long, value_name = "COLUMN[:AGGREGATE]")]
    table: Vec<DomainTable>,
    /// Say what changes from one planner to another [default: each that two runs share]
    #[arg(long, num_args = 2, value_names = ["BEFORE", "AFTER"])]
    compare: Vec<String>,
    /// Write the page, the tables and the figures to this folder. The runs stay as they are
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files that are already there
    #[arg(long, requires = "out")]
    force: bool,
}

impl Merging {
    fn run(self, folders: Vec<PathBuf>, output: Output) -> Result<Exit, Error> {
        if let Some(run) = self
            .out
            .as_ref()
            .filter(|out| out.join("run.json").exists())
        {
            let refusal =
                Diagnostic::error("this is a run folder, whose results would be replaced");
            return Err(refusal
                .in_file(run.display().to_string())
                .with_help("choose another")
                .into());
        }
        let mut request = MergeRequest::default();
        request.folders = folders;
        request.domains = self.domains;
        request.tasks = self.tasks;
        request.planners = self.planners;
        request.tables = self.table;
        request.comparisons = self.compare.as_chunks().0.to_vec();
        let merged = merge(&request)?;
        if let Some(out) = &self.out {
            write_new_files(out, &merged.files, self.force)?;
            note(format_args!(
                "The report is {}",
                out.join("report.html").display()
            ));
        }
        Ok(output.finish(
            Exit::Success,
            &merged.files[0].1.parse().expect("a summary is JSON"),
            merged.text,
        ))
    }
}

impl Report {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match (&self.folders[..], self.merging) {
            ([folder], None) => Ok(show(&Run::report(folder, self.unit)?, output)),
            _ if self.unit.is_some() => {
                Err(Diagnostic::error("`--unit` takes one run folder").into())
            }
            (_, merging) => merging.unwrap_or_default().run(self.folders, output),
        }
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
