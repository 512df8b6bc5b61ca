//! What the runner makes of Slurm's answers, with scripts standing in for its commands.

use crate::support::{Ran, Scratch};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

const SUBMIT: &str = "run save-family --slurm --out r";

/// `sbatch` names the cluster `north`. Both commands log their arguments.
fn with_squeue(scratch: &Scratch, squeue: &str, line: &str) -> Ran {
    for (name, body) in [("sbatch", "echo '41;north'"), ("squeue", squeue)] {
        let log = scratch.path(&format!("{name}.log"));
        scratch.write(
            &format!("bin/{name}"),
            &format!("#!/bin/sh\necho \"$@\" >> '{}'\n{body}\n", log.display()),
        );
        let path = scratch.path(&format!("bin/{name}"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
    scratch.finish(
        command
            .args(line.split(' '))
            .env("PATH", scratch.path("bin")),
    )
}

#[test]
fn only_an_unknown_job_counts_as_finished_and_jobs_are_sought_on_their_cluster() {
    let scratch = Scratch::new();
    let submissions = || scratch.read("sbatch.log").lines().count();
    with_squeue(&scratch, "", SUBMIT).expect(0, &["as jobs 41 and 41"]);
    assert!(
        scratch
            .read("sbatch.log")
            .contains("--dependency=afterany:41 --clusters=north")
    );

    let timed_out =
        "echo 'slurm_load_jobs error: Socket timed out on send/recv operation' >&2; exit 1";
    with_squeue(&scratch, timed_out, SUBMIT).expect(31, &["Socket timed out", "jobs.txt"]);
    with_squeue(&scratch, timed_out, "status r").expect(31, &["may still run"]);
    with_squeue(&scratch, "echo 'CLUSTER: north'; echo 41_0", SUBMIT)
        .expect(31, &["scancel --clusters=north 41"]);
    assert_eq!(submissions(), 2);
    assert!(
        scratch
            .read("squeue.log")
            .lines()
            .all(|line| line.ends_with("--jobs 41 --clusters=north"))
    );

    with_squeue(&scratch, "echo 'CLUSTER: north'", "status r").expect(0, &["stopped"]);
    let forgotten = "echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1";
    with_squeue(&scratch, forgotten, SUBMIT).expect(0, &[]);
    assert_eq!(submissions(), 4);
}
