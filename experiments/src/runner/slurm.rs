//! The missing work of a run as a Slurm job array, with a job that collects after it.

use super::lock::Access;
use super::ownership::stored_units;
use super::queue::{JOBS_FILE, SlurmJob, output_of};
use super::record::RECORD_FILE;
use super::store::Store;
use super::{Findings, Prepared, Run};
use crate::experiment::{Kind, Progress};
use crate::manifest::Manifest;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::Seed;
use questlab_workbench::writing::{failure, write_atomically};
use rand::seq::SliceRandom;
use serde::Serialize;
use std::path::Path;
use std::process::Command;

const PIECES_FILE: &str = "slurm/pieces.json";

/// A unit's number, and perhaps one of its parts.
type Piece = (usize, Option<usize>);

/// The jobs for a run's missing work.
#[derive(Clone, Debug, Serialize)]
pub struct Submission {
    /// The units, or parts of units, that are missing.
    pub pieces: usize,
    /// The array tasks that they are packed into.
    pub tasks: usize,
    /// The batch script.
    pub script: String,
    /// The ids of the array and of the job that collects. A dry run has none.
    pub jobs: Vec<String>,
}

/// One word to the shell, whatever it holds.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}

impl Run {
    fn missing_pieces(&self) -> Result<Vec<Piece>, Error> {
        let (count, unit) = self.manifest.units();
        // Parts only serve to fill the array, and a whole unit shows as done once it is.
        let missing = count.saturating_sub(stored_units(self.path()).count());
        let splits = missing + 1 < self.manifest.slurm.max_array_size;
        let mut pieces = Vec::new();
        for number in 0..count {
            let experiment = unit(number)?.experiment;
            let key = self.fingerprints.key(&*experiment);
            if !self.store.has(&key) {
                let parts = if splits {
                    experiment.parts(&self.store.inputs)?
                } else {
                    Vec::new()
                };
                let job = self.store.job(&key, None, &());
                pieces.extend(parts.is_empty().then_some((number, None)));
                pieces.extend(
                    (0..parts.len())
                        .filter(|&part| !job.knows(&parts[part]))
                        .map(|part| (number, Some(part))),
                );
            }
        }
        Ok(pieces)
    }

    /// Submits the missing work, which `program` will do. A dry run submits nothing.
    pub fn submit(self, program: &Path, is_dry_run: bool) -> Result<Submission, Error> {
        let settings = &self.manifest.slurm;
        let mut pieces = self.missing_pieces()?;
        // Neighbouring units take similar times, and would otherwise share a task.
        pieces.shuffle(&mut Seed::new(0).generator());
        let tasks = pieces.len().min(settings.max_array_size - 1);
        let folder = self
            .path()
            .canonicalize()
            .map_err(failure(self.path(), "find the folder"))?;
        if folder
            .to_str()
            .is_none_or(|path| path.contains(['%', '\\', '\n']))
        {
            return Err(Diagnostic::error(
                "Slurm cannot write logs under a path with `%`, `\\` or a line break",
            )
            .in_file(folder.display().to_string())
            .into());
        }
        let name: String = self
            .manifest
            .name()
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .collect();
        let directives = [
            format!("--job-name=questlab-{name}"),
            "--output=slurm/%A_%a.log".into(),
        ]
        .into_iter()
        .chain(settings.directives());
        let directives: String = directives
            .map(|option| format!("#SBATCH \"{option}\"\n"))
            .collect();
        let work = format!(
            "exec {} work {} --threads {}",
            quoted(program),
            quoted(&folder),
            settings.cpus
        );
        let script = format!(
            "#!/bin/sh\n{directives}# Submitted with --array=0-{}, and then once more to collect.\n\
            if [ \"$1\" = collect ]; then {work}; fi\n{work} --task \"$SLURM_ARRAY_TASK_ID\" --tasks {tasks}\n",
            tasks.max(1) - 1
        );
        let mut submission = Submission {
            pieces: pieces.len(),
            tasks,
            script,
            jobs: Vec::new(),
        };
        if is_dry_run {
            return Ok(submission);
        }

        self.store.begin_writing()?;
        let script = folder.join("slurm/job.sh");
        write_atomically(
            &folder.join(PIECES_FILE),
            &serde_json::json!(pieces).to_string(),
        )?;
        write_atomically(&script, &submission.script)?;
        let mut jobs: Vec<SlurmJob> = Vec::new();
        for stage in ["work", "collect"].into_iter().skip((tasks == 0).into()) {
            let mut sbatch = Command::new("sbatch");
            sbatch.current_dir(&folder).arg("--parsable");
            match stage {
                "work" => sbatch.arg(format!("--array=0-{}", tasks - 1)),
                _ => sbatch.arg("--output=slurm/collect-%j.log"),
            };
            if let Some(array) = jobs.first() {
                sbatch
                    .arg(format!("--dependency=afterany:{}", array.id))
                    .args(array.cluster_option());
            }
            let printed = output_of(sbatch.arg(&script).arg(stage)).map_err(Diagnostic::from)?;
            jobs.push(SlurmJob::parse(printed.lines().last().unwrap_or_default()));
            let lines: String = jobs.iter().map(|job| format!("{job}\n")).collect();
            write_atomically(&folder.join(JOBS_FILE), &lines)?;
        }
        submission.jobs = jobs.into_iter().map(|job| job.id).collect();
        Ok(submission)
    }

    /// Opens a submitted run, whose inputs must be as they were.
    pub(crate) fn rejoin(path: &Path, kinds: &'static [Kind]) -> Result<Self, Error> {
        let mut store = Store::open(path, Access::Share)?;
        let text = Source::new(
            path.join(RECORD_FILE).display().to_string(),
            &store.record.manifest,
        );
        let manifest = Manifest::read(String::new(), &text, Path::new(""), kinds)?;
        let Prepared {
            manifest,
            record,
            fingerprints,
            files,
        } = Prepared::new(manifest, &())?;
        if let Some(reason) = store.record.mismatch(&record) {
            let changed = Diagnostic::error(format!("the run cannot go on: {reason}"));
            return Err(changed.in_file(path.display().to_string()).into());
        }
        store.inputs = files;
        Ok(Self {
            manifest,
            store,
            fingerprints,
        })
    }

    pub(crate) fn do_share(
        &self,
        task: usize,
        tasks: usize,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let list = self.path().join(PIECES_FILE);
        let pieces = std::fs::read(&list)
            .and_then(|bytes| Ok(serde_json::from_slice::<Vec<Piece>>(&bytes)?))
            .map_err(|cause| self.store.damaged(&list, cause))?;
        let unit = self.manifest.units().1;
        let work = |&(number, part): &Piece| {
            let unit = unit(number)?;
            let job = |part| {
                self.store.job(
                    &self.fingerprints.key(&*unit.experiment),
                    Some(part),
                    progress,
                )
            };
            part.map_or_else(
                || self.do_unit(&unit, progress),
                |part| unit.experiment.run_part(part, &job(part)),
            )
        };
        pieces
            .iter()
            .skip(task)
            .step_by(tasks.max(1))
            .map(work)
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }

    pub(crate) fn finish_array(self, progress: &dyn Progress) -> Result<Findings, Error> {
        match self.missing_pieces()?.len() {
            0 => self.execute(progress),
            missing => Err(
                Diagnostic::gave_up(format!("{missing} pieces of work are missing"))
                    .with_code("work-missing")
                    .into(),
            ),
        }
    }
}
