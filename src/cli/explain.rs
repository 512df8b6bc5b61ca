//! The flag that bounds an explanation.

use super::{note, parse_duration};
use questlab::pddl::{Explanation, GroundOptions, Model};
use questlab::search::planner::explain;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub(crate) struct ExplainLimit {
    /// The time for explaining an unsolvable task
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_duration)]
    explain_limit: Duration,
    /// Do not explain an unsolvable task
    #[arg(long, conflicts_with = "explain_limit")]
    no_explain: bool,
}

impl ExplainLimit {
    /// Explains within this limit and the deadline of `options`.
    pub(crate) fn explain(&self, model: &Model, mut options: GroundOptions) -> Option<Explanation> {
        options.deadline =
            options.deadline.into_iter().chain([Instant::now() + self.explain_limit]).min();
        let explanation = (!self.no_explain).then(|| explain(model, &options))?;
        explanation
            .map_err(|error| {
                note(format_args!("There is no explanation: {}.", error.diagnostics()[0].message()))
            })
            .ok()
    }
}
