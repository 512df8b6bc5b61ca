//! One file for each command.

mod agreement;
mod compose;
mod plan;
mod playtest;
mod run;
mod show;
mod stats;
#[cfg(unix)]
mod supervise;
mod validate;

use crate::cli::{Exit, Output};
use questlab::pddl::Error;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Plan(plan::Plan),
    Validate(validate::Validate),
    Compose(compose::Compose),
    Playtest(playtest::Playtest),
    Agreement(agreement::Agreement),
    Show(show::Show),
    /// Compute statistics from a table
    #[command(subcommand)]
    Stats(stats::Stats),
    #[cfg(unix)]
    #[command(hide = true)]
    Supervise(supervise::Supervise),
}

impl Command {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Run(command) => command.run(output),
            Self::Plan(command) => command.run(output),
            Self::Validate(command) => command.run(output),
            Self::Compose(command) => command.run(output),
            Self::Playtest(command) => command.run(output),
            Self::Agreement(command) => command.run(output),
            Self::Show(command) => command.run(output),
            #[cfg(unix)]
            Self::Supervise(command) => command.run(output),
            Self::Stats(command) => command.run(output),
        }
    }
}
