use crate::cli::{Exit, Output, TaskFiles, note};
use questlab::pddl::{Error, PlanText};
use questlab::workbench::validate;
use serde_json::json;
use std::path::PathBuf;

/// Check a plan, and name the step and condition where it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab validate domain.pddl problem.pddl plan.txt")]
pub(crate) struct Validate {
    #[command(flatten)]
    task: TaskFiles,
    /// The plan: one (action arguments) a line
    plan: PathBuf,
}

impl Validate {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let model = self.task.model()?;
        let plan = PlanText::read(&self.task.reading.source(&self.plan)?)?;
        let report = validate(&model, &plan);
        report.warnings.iter().for_each(note);
        let exit = if report.valid { Exit::Success } else { Exit::CheckFailed };
        Ok(output.finish(exit, &json!(report), report))
    }
}
