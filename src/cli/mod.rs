//! What the commands share: inputs, output, limits and exit codes.

mod advice;
mod budget;
mod explain;
mod files;
mod hands;
mod host;
mod input;
mod long_work;
mod output;
mod plan_file;
mod progress;
mod prompt;
mod search;
mod stepping;
mod watchdog;

pub(crate) use advice::{advised, explanation_advice};
pub(crate) use budget::BudgetFlags;
pub(crate) use explain::{ExplainLimit, note_unexplained};
pub(crate) use files::{OutFolder, OutPicture, files_written, write_new_file, write_new_files};
pub(crate) use hands::Hands;
pub use host::Host;
pub(crate) use input::{
    GroundLimit, PersonaSearch, Reading, TaskFiles, Threads, finite, named, one_line,
};
pub(crate) use long_work::{Heartbeat, TimeLimit};
pub(crate) use output::{Exit, Output, note, note_all};
pub(crate) use plan_file::PlanFile;
pub(crate) use progress::ProgressBar;
pub(crate) use prompt::{Prompt, piped_line};
pub(crate) use questlab_workbench::{parse_bytes, parse_duration};
pub(crate) use search::SearchFlags;
pub(crate) use stepping::{HINT_TIME, Saves, menu, numbered};
pub(crate) use watchdog::{Watchdog, peak_bytes, share_of_free_memory};
