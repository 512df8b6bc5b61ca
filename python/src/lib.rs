//! The native part of the Python package: the workbench's calls, with their reports as JSON.
//!
//! The Python beside it gives those reports their types. Only states and episodes are native classes,
//! because a search written in Python makes millions of them.

mod authoring;
mod crossing;
mod description;
mod episode;
mod ground;
mod heuristics;
mod quests;
mod search;
mod space;
mod state;
mod state_space;
mod task;
mod tiles;
mod waiting;

use pyo3::prelude::*;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;

/// Runs the `questlab` command, and returns its exit code.
#[pyfunction]
fn main(py: Python<'_>, script: PathBuf, library: PathBuf, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let code = questlab::main_hosted(&questlab::Host { script, library }, arguments);
        _ = std::io::stdout().flush();
        code
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        authoring::{diff, repair, test},
        episode::Episode,
        heuristics::{Estimator, search_with},
        main,
        quests::Quests,
        search::Search,
        space::Space,
        state::{Action, State},
        state_space::StateSpace,
        task::{Task, check},
        tiles::TileSpace,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
