//! Asks Slurm about a run folder's jobs.

use questlab_pddl::{Diagnostic, Error};
use questlab_workbench::writing::failure;
use std::fmt;
use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;

pub(super) const JOBS_FILE: &str = "slurm/jobs.txt";
/// What `squeue` says of a job that Slurm has forgotten. Its exit code is that of any failure.
const UNKNOWN_JOB: &str = "Invalid job id";

/// A job as `sbatch --parsable` names it: `ID`, or `ID;CLUSTER`.
#[derive(Clone, Debug)]
pub(super) struct SlurmJob {
    pub(super) id: String,
    cluster: Option<String>,
}

impl SlurmJob {
    pub(super) fn parse(line: &str) -> Self {
        match line.trim().split_once(';') {
            Some((id, cluster)) => Self {
                id: id.into(),
                cluster: Some(cluster.into()),
            },
            None => Self {
                id: line.trim().into(),
                cluster: None,
            },
        }
    }

    /// What tells a Slurm command where the job is.
    pub(super) fn cluster_option(&self) -> Option<String> {
        self.cluster
            .as_ref()
            .map(|cluster| format!("--clusters={cluster}"))
    }

    fn is_live(&self) -> Result<bool, Failure> {
        let mut squeue = Command::new("squeue");
        squeue
            .args(["--noheader", "--format=%i", "--jobs", &self.id])
            .args(self.cluster_option());
        // These filter the listing, or send the question elsewhere, and would hide a job.
        let is_filter = |name: &str| name.starts_with("SQUEUE_") || name == "SLURM_CLUSTERS";
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_filter(&name.to_string_lossy()))
        {
            squeue.env_remove(name);
        }
        match output_of(&mut squeue) {
            // With a cluster, its name is printed even without a header.
            Ok(listed) => Ok(listed.lines().any(|line| !line.starts_with("CLUSTER:"))),
            Err(Failure::Refused { said, .. }) if said.contains(UNKNOWN_JOB) => Ok(false),
            Err(failure) => Err(failure),
        }
    }
}

impl fmt::Display for SlurmJob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)?;
        self.cluster
            .iter()
            .try_for_each(|cluster| write!(f, ";{cluster}"))
    }
}

pub(super) enum Failure {
    NotStarted {
        program: String,
        cause: std::io::Error,
    },
    Refused {
        program: String,
        said: String,
    },
}

impl From<Failure> for Diagnostic {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::NotStarted { program, cause } => {
                Self::error(format!("cannot start {program}: {cause}"))
                    .with_help("this needs a machine that can submit jobs to Slurm")
            }
            Failure::Refused { program, said } => Self::error(format!("{program} failed: {said}")),
        }
    }
}

pub(super) fn output_of(command: &mut Command) -> Result<String, Failure> {
    let program = command.get_program().to_string_lossy().into_owned();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    match command.output() {
        Ok(output) if output.status.success() => Ok(text(&output.stdout)),
        Ok(output) => Err(Failure::Refused {
            program,
            said: text(&output.stderr),
        }),
        Err(cause) => Err(Failure::NotStarted { program, cause }),
    }
}

/// The folder's jobs that are waiting or running. No answer is an error: they may well be.
pub(super) fn live_jobs(folder: &Path) -> Result<Vec<SlurmJob>, Error> {
    let path = folder.join(JOBS_FILE);
    let lines = match std::fs::read_to_string(&path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            String::new()
        }
        read => read.map_err(failure(&path, "read the file"))?,
    };
    let unanswered = |failure: Failure| {
        Diagnostic::from(failure).in_file(path.display().to_string()).with_help(
            "these jobs may still run: try again, or remove this file if you know that they do not",
        )
    };
    let mut live = Vec::new();
    for job in lines
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(SlurmJob::parse)
    {
        if job.is_live().map_err(unanswered)? {
            live.push(job);
        }
    }
    Ok(live)
}
