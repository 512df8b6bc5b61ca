//! Where the program is a library in another's process.

use std::path::PathBuf;

/// How such a program starts itself again, as a benchmark and Slurm need it to.
#[derive(Clone, Debug)]
pub struct Host {
    /// The script that stands for the `questlab` command.
    pub script: PathBuf,
    /// The library that it loads.
    pub library: PathBuf,
}
