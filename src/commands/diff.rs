use crate::cli::{BudgetFlags, Exit, Heartbeat, Output, Reading, note};
use questlab_pddl::Error;
use questlab_workbench::{DiffRequest, diff};
use serde_json::json;
use std::path::PathBuf;

/// Prove that two versions of a domain behave alike, or show the fewest steps on which they do not
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab diff old.pddl domain.pddl problem.pddl > witness.txt")]
pub(crate) struct Diff {
    /// One version of the domain
    first: PathBuf,
    /// The other
    second: PathBuf,
    /// The problems to compare them on
    #[arg(required = true)]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    reading: Reading,
}

impl Diff {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let domains = [
            self.reading.source(&self.first)?,
            self.reading.source(&self.second)?,
        ];
        let problems = self.problems.iter().map(|path| self.reading.source(path));
        let mut request = DiffRequest::new(domains, problems.collect::<Result<_, _>>()?);
        let (budget, limits) = self.budget.budget();
        request.budget = budget;
        request.read = self.reading.options();
        let heartbeat = Heartbeat::start(|| "searching for a difference".into());
        let report = diff(&request, &limits)?;
        drop(heartbeat);
        let exit = match report.same {
            Some(true) => Exit::Success,
            Some(false) => Exit::CheckFailed,
            None => Exit::GaveUp,
        };
        let exit = output.finish(exit, &json!(report), &report);
        if report.same.is_none() {
            note("`--time-limit` gives each search longer.");
        }
        Ok(exit)
    }
}
