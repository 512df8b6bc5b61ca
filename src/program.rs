//! The command line: flags in, library calls, results out.

use crate::cli::{Exit, Host, Output};
use crate::commands::Arguments;
use clap::Parser;
use questlab_search::planner::Catalog;
use std::ffi::OsString;

/// Runs the whole `questlab` program on the arguments of this process. `plan` then knows the
/// catalog's parts by name, and so does a manifest that this program runs.
pub fn main_with(catalog: &Catalog) -> std::process::ExitCode {
    run(Arguments::parse(), catalog, None).into()
}

/// The same inside an interpreter, on these arguments. It returns the exit code.
#[doc(hidden)]
pub fn main_hosted(host: &Host, arguments: Vec<OsString>) -> u8 {
    let arguments = ["questlab".into()].into_iter().chain(arguments);
    run(
        Arguments::parse_from(arguments),
        &Catalog::default(),
        Some(host),
    )
}

fn run(Arguments { command, json }: Arguments, catalog: &Catalog, host: Option<&Host>) -> u8 {
    let output = Output { json };
    let exit: Exit = command
        .run(catalog, host, output)
        .unwrap_or_else(|error| output.fail(&error));
    exit as u8
}

#[test]
fn every_commands_help_has_an_example() {
    let mut open = vec![<Arguments as clap::CommandFactory>::command()];
    open[0].clone().debug_assert();
    while let Some(command) = open.pop() {
        let example = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        assert!(example.contains("questlab "), "{}", command.get_name());
        open.extend(
            command
                .get_subcommands()
                .filter(|inner| !inner.is_hide_set())
                .cloned(),
        );
    }
}
