//! One planner on one task: what that depends on, and running it.

use super::planner::{BenchmarkedPlanner, PLACEHOLDERS};
use super::settings::PlannersManifest;
use super::task::{BenchmarkTask, Files, Form};
use super::verdict::{CellResult, Status};
use crate::experiment::cache::Piece;
use crate::snapshot::{Snapshot, key};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_workbench::writing::write_atomically;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};

pub(super) const LOG: &str = "planner.log";
const PLAN: &str = "sas_plan";
/// Of a longer log, so much is kept from each end.
const LOG_END_BYTES: u64 = 4 << 20;
/// A scratch folder that cannot take so much more is full.
const PROBE_BYTES: usize = 16 << 10;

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
        format!(
            "{}{value}{}",
            &word[..at],
            filled(&word[at + key.len()..], values)
        )
    })
}

fn read_log(path: &Path) -> std::io::Result<String> {
    let mut file = std::fs::File::open(path)?;
    let mut bytes = Vec::new();
    (&file).take(LOG_END_BYTES).read_to_end(&mut bytes)?;
    if file.metadata()?.len() > 2 * LOG_END_BYTES {
        bytes.extend(b"\n[the middle of the log is left out]\n");
        file.seek(SeekFrom::End(-(LOG_END_BYTES as i64)))?;
    }
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The plans in a folder by name, in the order of their numbers. One that is no text has the reason.
fn read_plans(folder: &Path) -> Vec<(String, String)> {
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.path().is_file());
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.retain(|name| name.starts_with(PLAN));
    names.sort_by_key(|name| (name.len(), name.clone()));
    let read = |name: String| {
        let text = Source::read(folder.join(&name)).map(|source| source.text().to_owned());
        (
            name,
            text.unwrap_or_else(|error| format!("({})", error.diagnostics()[0].message())),
        )
    };
    names.into_iter().map(read).collect()
}

impl PlannersManifest {
    /// The planner's command and the contents of its programs, wherever those are.
    pub(super) fn planner_key(
        &self,
        planner: &BenchmarkedPlanner,
        inputs: &Snapshot,
    ) -> Result<String, Error> {
        let questlab = self.questlab();
        let mut words = planner.words(&questlab);
        for program in self.programs_of(planner) {
            let digest = inputs.program_digest(&program)?;
            for word in words.iter_mut().filter(|word| Path::new(word) == program) {
                word.clone_from(&digest);
            }
            words.push(digest);
        }
        Ok(key(words))
    }

    /// All that a cell's result depends on. Replicates differ in their seeds.
    pub(super) fn cell_key(
        &self,
        planner_key: &str,
        task: &BenchmarkTask,
        inputs: &Snapshot,
    ) -> Result<String, Error> {
        let [domain, problem] = task.contents(inputs)?;
        let limits = format!("{} {} {}", self.seconds(), self.mebibytes(), self.seed);
        Ok(key([
            planner_key.as_bytes(),
            limits.as_bytes(),
            &domain,
            &problem,
        ]))
    }

    /// Runs the planner in `folder`, under a supervisor, whose output is returned.
    fn supervise(
        &self,
        planner: &BenchmarkedPlanner,
        task: [&Path; 2],
        folder: &Path,
    ) -> Result<std::process::Output, Error> {
        let paths = [task[0], task[1], &folder.join(PLAN)].map(|path| path.display().to_string());
        let numbers = [self.seconds().ceil() as u64, self.mebibytes(), self.seed]
            .map(|number| number.to_string());
        let values = [paths, numbers].concat();
        let questlab = self.questlab();
        let mut command = Command::new(&questlab);
        command.args([
            "supervise",
            "--json",
            "--time-limit",
            &self.time_limit,
            "--memory-limit",
            &self.memory_limit,
        ]);
        command.args(planner.command.is_empty().then_some("--signal-first"));
        command.arg("--log").arg(folder.join(LOG)).arg("--");
        command.args(
            planner
                .words(&questlab)
                .iter()
                .map(|word| filled(word, &values)),
        );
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
        supervisor
            .wait_with_output()
            .map_err(failure("wait for the supervisor"))
    }

    /// The outcome, with the log and the plans.
    pub(super) fn run_cell(
        &self,
        planner: &BenchmarkedPlanner,
        task: &BenchmarkTask,
        inputs: &Snapshot,
    ) -> Result<Piece<CellResult>, Error> {
        if !planner.reads(task) {
            return Ok(Piece {
                result: CellResult::of_other_form(),
                files: Vec::new(),
                is_lasting: true,
            });
        }
        let scratch = tempfile::tempdir().map_err(failure("make a scratch folder"))?;
        let folder = scratch.path();
        let [domain, problem] = match &task.files {
            Files::Disk(files) => files.clone(),
            Files::Composed(texts) => {
                let language = if task.form == Form::Hddl {
                    "hddl"
                } else {
                    "pddl"
                };
                let files =
                    ["domain", "problem"].map(|name| folder.join(name).with_extension(language));
                for (path, text) in files.iter().zip(texts) {
                    write_atomically(path, text)?;
                }
                files
            }
        };
        self.planner_key(planner, inputs)?;
        let output = self.supervise(planner, [&domain, &problem], folder)?;
        // The planner read the files for itself, so its result stands only if they are still the same.
        let contents = task.contents(inputs)?;
        self.planner_key(planner, inputs)?;
        let log = read_log(&folder.join(LOG)).unwrap_or_default()
            + &String::from_utf8_lossy(&output.stderr);
        let mut files = read_plans(folder);
        let plans: Vec<_> = files.iter().map(|(_, plan)| plan.as_str()).collect();
        let usage = serde_json::from_slice(&output.stdout).unwrap_or_default();
        let result = CellResult::judge(usage, &contents, &plans, &log);
        files.push((LOG.into(), log));
        if result.status != Status::Solved {
            // A failure on a full disk says nothing about the planner.
            write_atomically(&folder.join(".room"), &" ".repeat(PROBE_BYTES))?;
        }
        let may_be_chance = matches!(
            result.status,
            Status::Crashed | Status::Invalid | Status::Unchecked
        );
        Ok(Piece {
            result,
            files,
            is_lasting: planner.is_fully_known() && !may_be_chance,
        })
    }
}
