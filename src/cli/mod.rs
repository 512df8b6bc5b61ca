//! What the commands share: inputs, output, limits and exit codes.

mod input;
mod output;
mod progress;
mod units;
mod watchdog;

pub(crate) use input::{GroundLimit, PersonaSearch, TaskFiles, Threads};
pub(crate) use output::{Exit, Output, json_number, note, write_new_files};
pub(crate) use progress::ProgressBar;
pub(crate) use units::{parse_bytes, parse_duration};
pub(crate) use watchdog::Watchdog;
