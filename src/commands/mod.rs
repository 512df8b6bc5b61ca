//! One file for each command.

mod affect;
mod agent;
mod agreement;
mod behaviour;
mod catalogue;
mod check;
mod compose;
mod decompose;
mod diff;
mod export;
mod fit;
mod folder;
mod lsp;
mod new;
mod plan;
mod platformer;
mod play;
mod playtest;
mod profile;
mod quest;
mod repair;
mod run;
mod show;
mod stats;
mod studio;
#[cfg(unix)]
mod supervise;
mod test;
mod traces;
mod validate;
mod zelda;

use crate::cli::{Exit, Host, Output, Watchdog, note};
use clap::CommandFactory;
use questlab_pddl::Error;
use questlab_search::planner::Catalog;

/// Planning and search research around PDDL.
#[derive(clap::Parser)]
#[command(
    version,
    arg_required_else_help = true,
    after_help = "Example:\n  questlab run aar"
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Run(run::Run),
    Status(folder::Status),
    Report(folder::Report),
    Plan(plan::Plan),
    Validate(validate::Validate),
    Check(check::Check),
    Test(test::Test),
    Repair(repair::Repair),
    Diff(diff::Diff),
    Play(play::Play),
    Export(export::Export),
    New(new::New),
    Compose(compose::Compose),
    Playtest(playtest::Playtest),
    Agreement(agreement::Agreement),
    Fit(fit::Fit),
    Show(show::Show),
    Studio(studio::Studio),
    Lsp(lsp::Lsp),
    /// Check, play, serve and export hierarchical quests
    #[command(subcommand, after_help = "Example:\n  questlab quest check zombie")]
    Quest(quest::Quest),
    /// Score personality questionnaires
    #[command(
        subcommand,
        after_help = "Example:\n  questlab profile bfi answers.csv"
    )]
    Profile(profile::Profile),
    /// Learn players' behaviour from logs of game events
    #[command(
        subcommand,
        after_help = "Example:\n  questlab behaviour simulate --out play"
    )]
    Behaviour(behaviour::Behaviour),
    /// Replay and cluster play traces
    #[command(
        subcommand,
        after_help = "Example:\n  questlab traces cluster traces.csv"
    )]
    Traces(traces::Traces),
    /// Run and fit parametric agents
    #[command(
        subcommand,
        after_help = "Example:\n  questlab agent run agents.json keep"
    )]
    Agent(agent::AgentCommand),
    /// Turn levels of the Zelda-like game into PDDL, and play plans in its engine
    #[command(
        subcommand,
        after_help = "Example:\n  questlab zelda compile crypt --out world"
    )]
    Zelda(zelda::Zelda),
    /// Predict where players get frustrated
    #[command(
        subcommand,
        after_help = "Example:\n  questlab affect simulate foothills --profile casual"
    )]
    Affect(affect::Affect),
    /// Generate platformer levels, and turn them into PDDL
    #[command(subcommand, after_help = "Example:\n  questlab platformer generate")]
    Platformer(platformer::Platformer),
    /// Compute statistics from a table
    #[command(subcommand, after_help = "Example:\n  questlab stats aar counts.csv")]
    Stats(stats::Stats),
    List(catalogue::List),
    Schema(catalogue::Schema),
    Completions(catalogue::Completions),
    #[command(hide = true)]
    Work(folder::Work),
    #[cfg(unix)]
    #[command(hide = true)]
    Supervise(supervise::Supervise),
}

impl Command {
    pub(crate) fn run(
        self,
        catalog: &Catalog,
        host: Option<&Host>,
        output: Output,
    ) -> Result<Exit, Error> {
        // `plan` has a watchdog of its own, which knows its standing.
        let _watchdog = (!matches!(self, Self::Plan(_))).then(|| {
            Watchdog::under_cap(move || {
                note("error: the memory that this process may use is full");
                output.finish(
                    Exit::OutOfMemory,
                    &serde_json::json!({ "error": "out-of-memory", "diagnostics": [] }),
                    "",
                )
            })
        });
        match self {
            Self::Run(command) => command.run(host, output),
            Self::Plan(command) => command.run(catalog, output),
            Self::Validate(command) => command.run(output),
            Self::Check(command) => Ok(command.run(output)),
            Self::Test(command) => command.run(output),
            Self::Repair(command) => command.run(output),
            Self::Diff(command) => command.run(output),
            Self::Play(command) => command.run(output),
            Self::Export(command) => command.run(output),
            Self::New(command) => command.run(output),
            Self::Quest(command) => command.run(output),
            Self::Profile(command) => command.run(output),
            Self::Behaviour(command) => command.run(output),
            Self::Traces(command) => command.run(output),
            Self::Agent(command) => command.run(output),
            Self::Zelda(command) => command.run(output),
            Self::Affect(command) => command.run(output),
            Self::Platformer(command) => command.run(output),
            Self::Status(command) => command.run(output),
            Self::Report(command) => command.run(output),
            Self::Work(command) => command.run(output),
            Self::List(command) => Ok(command.run(output)),
            Self::Schema(command) => Ok(command.run(output)),
            Self::Completions(command) => Ok(command.run(Arguments::command(), output)),
            Self::Compose(command) => command.run(output),
            Self::Playtest(command) => command.run(output),
            Self::Agreement(command) => command.run(output),
            Self::Fit(command) => command.run(output),
            Self::Studio(command) => command.run(output),
            Self::Lsp(_) => crate::lsp::serve(),
            Self::Show(command) => command.run(output),
            #[cfg(unix)]
            Self::Supervise(command) => command.run(output),
            Self::Stats(command) => command.run(output),
        }
    }
}
