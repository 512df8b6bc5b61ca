use crate::cli::{Exit, Output, TaskFiles, json_number};
use questlab::pddl::{Error, PlanText, Verdict};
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
        Ok(match model.validate(&plan) {
            Verdict::Valid(cost) => {
                let json =
                    json!({ "valid": true, "cost": json_number(cost), "steps": plan.step_count() });
                output.finish(
                    Exit::Success,
                    &json,
                    format_args!("The plan is valid, and costs {cost}.\n"),
                )
            }
            Verdict::Invalid(failure) => {
                let reason = failure.diagnostic.message();
                let json =
                    json!({ "valid": false, "cost": null, "step": failure.step, "reason": reason });
                output.finish(
                    Exit::CheckFailed,
                    &json,
                    format_args!("The plan is not valid.\n{}\n", failure.diagnostic),
                )
            }
        })
    }
}
