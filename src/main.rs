//! The command line: flags in, library calls, results out.

mod cli;
mod commands;

use clap::Parser;
use cli::{Exit, Output};

/// Planning and search research around PDDL.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    json: bool,
}

fn main() -> std::process::ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let output = Output { json };
    let exit: Exit = command.run(output).unwrap_or_else(|error| output.fail(&error));
    (exit as u8).into()
}
