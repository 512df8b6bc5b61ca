mod check;
mod export;
mod generate;
mod input;
mod play;
mod serve;

use crate::cli::{Exit, Output};
use questlab_pddl::Error;

#[derive(clap::Subcommand)]
pub(crate) enum Quest {
    Check(check::Check),
    Play(play::Play),
    Serve(serve::Serve),
    Export(export::Export),
    Generate(generate::Generate),
}

impl Quest {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        match self {
            Self::Check(command) => command.run(output),
            Self::Play(command) => command.run(output),
            Self::Serve(command) => command.run(),
            Self::Export(command) => command.run(output),
            Self::Generate(command) => command.run(output),
        }
    }
}
