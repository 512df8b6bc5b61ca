//! The command line: flags in, library calls, results out.

use crate::cli::{Exit, Output};
use crate::commands;
use crate::search::planner::Catalog;
use clap::Parser;

/// Planning and search research around PDDL.
#[derive(Parser)]
#[command(version, arg_required_else_help = true, after_help = "Example:\n  questlab run aar")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

/// Runs the whole `questlab` program on the arguments of this process. `plan` then knows the
/// catalog's parts by name, and so does a manifest that this program runs.
pub fn main_with(catalog: &Catalog) -> std::process::ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let exit: Exit = command.run(catalog, output).unwrap_or_else(|error| output.fail(&error));
    (exit as u8).into()
}

#[test]
fn every_commands_help_has_an_example() {
    let mut open = vec![<Arguments as clap::CommandFactory>::command()];
    open[0].clone().debug_assert();
    while let Some(command) = open.pop() {
        let example = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(example.contains("questlab "), "{}", command.get_name());
        open.extend(command.get_subcommands().filter(|inner| !inner.is_hide_set()).cloned());
    }
}
