//! The flag that bounds an explanation.

use super::{note, parse_duration};
use questlab_pddl::Diagnostic;
use std::time::Duration;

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
    pub(crate) fn time(&self) -> Option<Duration> {
        (!self.no_explain).then_some(self.explain_limit)
    }
}

pub(crate) fn note_unexplained(cause: &Diagnostic) {
    note(format_args!(
        "There is no explanation: {}.",
        cause.message()
    ));
}
