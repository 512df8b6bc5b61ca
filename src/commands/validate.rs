use crate::cli::{Exit, Output, TaskFiles, note_all};
use questlab_pddl::hierarchy::Problem;
use questlab_pddl::{Error, HierarchicalPlan};
use questlab_workbench::{validate_file, validate_hierarchical};
use serde_json::json;
use std::path::PathBuf;

/// Check a plan, and name the step and condition where it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  questlab validate domain.pddl problem.pddl plan.txt")]
pub(crate) struct Validate {
    #[command(flatten)]
    task: TaskFiles,
    /// The plan: one (action arguments) a line, or for HDDL in the hierarchical competition's format. Under chance, a policy
    plan: PathBuf,
}

impl Validate {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let problem = self.task.problem()?;
        let plan = self.task.reading.source(&self.plan)?;
        let report = match problem {
            Problem::Flat(model) => validate_file(&model, &plan)?,
            Problem::Hierarchical(hierarchy) => {
                validate_hierarchical(&hierarchy, &HierarchicalPlan::read(&plan)?)
            }
        };
        note_all(&report.warnings);
        let exit = match report.valid {
            Some(true) => Exit::Success,
            Some(false) => Exit::CheckFailed,
            None => Exit::GaveUp,
        };
        Ok(output.finish(exit, &json!(report), report))
    }
}
