use crate::cli::{Exit, GroundLimit, Output, TaskFiles, files_written, note, write_new_files};
use questlab_pddl::Error;
use questlab_task::Task;
use serde_json::json;
use std::path::PathBuf;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Clean standard PDDL, as domain.pddl and problem.pddl
    Pddl,
    /// The input of Fast Downward's search, as output.sas
    Sas,
}

/// Write a task as other planners read it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  questlab export domain.pddl problem.pddl --lenient --out clean\n  \
                  questlab export domain.pddl problem.pddl --format sas --out translated"
)]
pub(crate) struct Export {
    #[command(flatten)]
    task: TaskFiles,
    /// What to write
    #[arg(long, value_enum, default_value = "pddl")]
    format: Format,
    /// The folder to write [default: standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace files that are already there
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    ground: GroundLimit,
}

impl Export {
    pub(crate) fn run(self, output: Output) -> Result<Exit, Error> {
        let model = self.task.model()?;
        let (json, files) = match self.format {
            Format::Pddl => {
                let ([domain, problem], renamed) = model.standard_pddl();
                for (old, new) in renamed {
                    note(format_args!("`{old}` is written as `{new}`."));
                }
                (
                    json!({ "domain": domain, "problem": problem }),
                    vec![("domain.pddl", domain), ("problem.pddl", problem)],
                )
            }
            Format::Sas => {
                let sas = Task::ground(&model, &[], &self.ground.options())?.sas()?;
                (json!({ "sas": sas }), vec![("output.sas", sas)])
            }
        };
        let Some(folder) = self.out else {
            let texts: Vec<_> = files.into_iter().map(|(_, text)| text).collect();
            return Ok(output.finish(Exit::Success, &json, texts.join("\n")));
        };
        let files = write_new_files(&folder, &files, self.force)?;
        let (json, text) = files_written(files);
        Ok(output.finish(Exit::Success, &json, text))
    }
}
