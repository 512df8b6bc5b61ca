//! One planner on one task. The verdict comes from validating plans, never from an exit code.

use super::settings::{PLACEHOLDERS, Planner, PlannersManifest};
use super::tasks::{BenchmarkTask, Files};
use crate::snapshot::Snapshot;
use questlab_pddl::{Diagnostic, Error, Model, PlanText, ReadOptions, Source, Verdict};
use questlab_workbench::writing::write_atomically;
use serde::{Deserialize, Serialize};
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Status {
    Solved,
    /// The planner wrote a plan that fails.
    Invalid,
    /// The planner wrote a plan for a task that we cannot read.
    Unchecked,
    Unsolvable,
    GaveUp,
    Unsupported,
    OutOfTime,
    OutOfMemory,
    Crashed,
}

/// What the supervisor measured.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub(super) exit_code: Option<i32>,
    limit: Option<Status>,
    pub(super) cpu_seconds: f64,
    pub(super) wall_seconds: f64,
    pub(super) peak_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Cell {
    pub(super) status: Status,
    pub(super) cost: Option<f64>,
    #[serde(flatten)]
    pub(super) usage: Usage,
    /// Why the plan is invalid, or the planner's last words.
    pub(super) note: String,
}

fn failure(doing: &str) -> impl Fn(std::io::Error) -> Error {
    move |cause| Diagnostic::error(format!("cannot {doing}: {cause}")).into()
}

/// Fills each placeholder once, so that a path that looks like one stays as it is.
fn filled(word: &str, values: &[String]) -> String {
    let found = PLACEHOLDERS
        .iter()
        .zip(values)
        .filter_map(|(key, value)| Some((word.find(key)?, key, value)))
        .min();
    found.map_or(word.into(), |(at, key, value)| {
        format!("{}{value}{}", &word[..at], filled(&word[at + key.len()..], values))
    })
}

impl PlannersManifest {
    pub(super) fn run_cell(
        &self,
        planner: &Planner,
        task: &BenchmarkTask,
        inputs: &Snapshot,
    ) -> Result<Cell, Error> {
        let scratch = tempfile::tempdir().map_err(failure("make a scratch folder"))?;
        let (folder, log) = (scratch.path(), scratch.path().join("planner.log"));
        let contents = task.contents(inputs)?;
        let files = match &task.files {
            Files::Disk(files) => files.clone(),
            Files::Composed(texts) => {
                let files = ["domain.pddl", "problem.pddl"].map(|name| folder.join(name));
                for (path, text) in files.iter().zip(texts) {
                    write_atomically(path, text)?;
                }
                files
            }
        };
        let own = || std::env::current_exe().map_err(failure("find this program"));
        let program = self.program.as_ref().map_or_else(own, |program| Ok(program.into()))?;
        let paths =
            [&files[0], &files[1], &folder.join("sas_plan")].map(|path| path.display().to_string());
        let numbers = [self.seconds().ceil() as u64, self.mebibytes(), self.seed]
            .map(|number| number.to_string());
        let mut command = Command::new(&program);
        command.args([
            "supervise",
            "--json",
            "--time-limit",
            &self.time_limit,
            "--memory-limit",
            &self.memory_limit,
        ]);
        command.arg("--log").arg(&log).arg("--");
        if planner.command.is_empty() {
            command.arg(&program).args([
                "plan",
                &paths[0],
                &paths[1],
                "--plan-file",
                &paths[2],
                "--no-explain",
            ]);
            command
                .args(
                    planner.preset.iter().flat_map(|_| ["--preset".into(), planner.preset_name()]),
                )
                .args(&planner.flags);
        }
        let values = [paths, numbers].concat();
        command.args(planner.command.iter().map(|word| filled(word, &values)));
        // In a group of its own, the supervisor outlives a Ctrl-C for long enough to clean up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut supervisor = command.spawn().map_err(failure("start the supervisor"))?;
        let _lifeline = supervisor.stdin.take();
        let output = supervisor.wait_with_output().map_err(failure("wait for the supervisor"))?;
        // The planner read the files for itself, so its result stands only if they are still the same.
        task.contents(inputs)?;
        Ok(match serde_json::from_slice(&output.stdout) {
            Ok(usage) => judge(usage, &contents, folder, last_line(&log).unwrap_or_default()),
            Err(_) => {
                let note = String::from_utf8_lossy(&output.stderr).trim().to_owned();
                Cell { status: Status::Crashed, cost: None, usage: Usage::default(), note }
            }
        })
    }
}

fn last_line(log: &Path) -> Option<String> {
    let (mut file, mut tail) = (std::fs::File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(1_000))).ok()?;
    file.read_to_end(&mut tail).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    let telling =
        tail.lines().rfind(|line| line.starts_with("error")).or(tail.trim().lines().last());
    telling.map(|line| line.chars().take(200).collect())
}

fn judge(
    usage: Usage,
    [domain, problem]: &[Vec<u8>; 2],
    folder: &Path,
    last_words: String,
) -> Cell {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_plan = |entry: &std::fs::DirEntry| {
        entry.file_name().to_string_lossy().starts_with("sas_plan") && entry.path().is_file()
    };
    let mut plans: Vec<_> = entries.filter(is_plan).map(|entry| entry.path()).collect();
    plans.sort();
    let mut cell = Cell { status: Status::Crashed, cost: None, usage, note: String::new() };
    if !plans.is_empty() {
        let read = || {
            Model::read(
                &Source::decode("domain", domain)?,
                &Source::decode("problem", problem)?,
                &ReadOptions::default(),
            )
        };
        let first_words = |error: Error| error.diagnostics()[0].message().to_owned();
        let model = match read() {
            Ok(model) => model,
            Err(error) => {
                return Cell { status: Status::Unchecked, note: first_words(error), ..cell };
            }
        };
        for path in plans {
            match Source::read(path)
                .and_then(|source| PlanText::read(&source))
                .map(|plan| model.validate(&plan))
            {
                Ok(Verdict::Valid(cost)) => {
                    cell.cost = Some(cell.cost.map_or(cost, |best| best.min(cost)))
                }
                // A planner that we stopped may have been in the middle of writing.
                _ if cell.usage.limit.is_some() => {}
                Ok(Verdict::Invalid(failure)) => {
                    cell.note = failure.diagnostic.message().to_owned()
                }
                Err(error) => cell.note = first_words(error),
            }
        }
    }
    cell.status = match (cell.usage.limit, cell.usage.exit_code) {
        _ if !cell.note.is_empty() => return Cell { status: Status::Invalid, cost: None, ..cell },
        _ if cell.cost.is_some() => return Cell { status: Status::Solved, ..cell },
        (Some(limit), _) => limit,
        (_, Some(10 | 11)) => Status::Unsolvable,
        (_, Some(0 | 12)) => Status::GaveUp,
        (_, Some(20 | 22)) => Status::OutOfMemory,
        (_, Some(21 | 23 | 24)) => Status::OutOfTime,
        (_, Some(34)) => Status::Unsupported,
        _ => Status::Crashed,
    };
    Cell { note: last_words, ..cell }
}
