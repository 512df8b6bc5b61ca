//! Running again in a folder: nothing of the user's is lost, and nothing stale is used.
#![cfg(unix)]

use crate::support::{Ran, Scratch};
use serde_json::Value;
use std::process::Command;

const RUN: &str = "run bench.toml --out out --json";

fn statuses(ran: Ran) -> Vec<Value> {
    let summary = ran.expect(0, &[]).json();
    summary["cells"]
        .as_array()
        .unwrap()
        .iter()
        .map(|cell| cell["result"]["status"].clone())
        .collect()
}

/// A limit on the size of files stands for a full disk.
fn run_on_full_disk(scratch: &Scratch) -> Ran {
    let script = format!(
        "trap '' XFSZ; ulimit -S -f 100; exec {} {RUN}",
        env!("CARGO_BIN_EXE_questlab")
    );
    scratch.finish(Command::new("bash").args(["-c", &script]))
}

#[test]
fn an_edited_result_stays_until_the_user_moves_it() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    let edited = scratch.read("out/cells.csv") + "mine\n";
    scratch.write("out/cells.csv", &edited);
    for line in [
        "report out",
        RUN,
        &format!("{RUN} --force"),
        &format!("{RUN} --set time_limit=5s"),
    ] {
        scratch
            .run(line)
            .expect(31, &["cells.csv", "has been edited"]);
        assert_eq!(scratch.read("out/cells.csv"), edited);
    }
    std::fs::rename(scratch.path("out/cells.csv"), scratch.path("out/mine.csv")).unwrap();
    scratch.run("report out").expect(0, &[]);
    assert_eq!(scratch.read("out/cells.csv") + "mine\n", edited);
}

#[test]
fn a_folder_can_be_run_from_its_own_edited_manifest() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    let edited = format!(
        "# Mine\n{}",
        scratch.read("out/manifest.toml").replace("10s", "5s")
    );
    scratch.write("out/manifest.toml", &edited);
    scratch
        .run("run out/manifest.toml --out out")
        .expect(0, &[]);
    assert_eq!(scratch.read("out/manifest.toml"), edited);
}

#[test]
fn a_result_without_a_hash_is_set_aside_if_it_differs() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    scratch.write(
        "out/run.json",
        &scratch
            .read("out/run.json")
            .replace("\"digests\"", "\"unknown\""),
    );
    scratch.write("out/cells.csv", "mine");
    scratch.run("report out").expect(0, &[]);
    assert_eq!(scratch.read("out/earlier/cells.csv"), "mine");
    assert_eq!(scratch.path("out/earlier").read_dir().unwrap().count(), 1);
}

#[test]
fn the_last_report_stays_until_a_changed_benchmark_has_a_new_one() {
    let scratch = Scratch::of_fault("changed-benchmark");
    scratch.run("run before.toml --out out").expect(0, &[]);
    let report = scratch.read("out/report.html");
    // The last planner ends the run, which is its supervisor's parent.
    let stopping =
        r#"["sh", "-c", "test -e \"$GO_ON\" || kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)"]"#;
    scratch.write(
        "after.toml",
        &scratch
            .read("after.toml")
            .replace(r#"["sleep", "30"]"#, stopping),
    );
    scratch.run("run after.toml --out out").expect(-1, &[]);
    assert_eq!(scratch.read("out/report.html"), report);
    let mut again = Command::new(env!("CARGO_BIN_EXE_questlab"));
    scratch
        .finish(
            again
                .args(["run", "after.toml", "--out", "out"])
                .env("GO_ON", "/"),
        )
        .expect(0, &[]);
    assert!(scratch.read("out/report.html").contains("blind"));
}

#[test]
fn a_run_on_a_full_disk_is_made_good_by_the_next() {
    for case in ["full-scratch", "full-in-first-cell"] {
        let scratch = Scratch::of_fault(case);
        assert!(
            !run_on_full_disk(&scratch)
                .stdout
                .contains("\"status\": \"solved\""),
            "{case}"
        );
        assert_eq!(statuses(scratch.run(RUN)), ["solved"], "{case}");
    }
}

#[test]
fn a_planner_behind_a_script_is_run_again() {
    let scratch = Scratch::of_fault("planner-behind-script");
    assert_eq!(statuses(scratch.run(RUN)), ["gave-up"]);
    scratch.write("planner.sh", &scratch.read("rebuilt.sh"));
    assert_eq!(statuses(scratch.run(RUN)), ["solved"]);
}

#[test]
#[cfg(target_os = "linux")]
fn pages_that_forked_children_share_count_once() {
    assert_eq!(
        statuses(Scratch::of_fault("forked-memory").run(RUN)),
        ["solved"]
    );
}

#[test]
fn a_cell_that_runs_out_of_time_keeps_its_counts() {
    let scratch = Scratch::of_fault("check-out-of-time");
    scratch.write(
        "bench.toml",
        "kind = 'planners'\ntasks = ['problem.pddl']\ntime_limit = '0.3s'",
    );
    let cell = &scratch.run(RUN).expect(0, &[]).json()["cells"][0]["result"];
    assert_eq!(cell["status"], "out-of-time");
    assert!(
        cell["statistics"]["expanded"].as_f64() > Some(0.0),
        "{cell}"
    );
    assert!(
        cell["statistics"]["search_seconds"].as_f64() <= cell["cpu_seconds"].as_f64(),
        "{cell}"
    );
}

#[test]
fn a_reference_cost_below_0_needs_a_task_with_gains() {
    Scratch::of_fault("negative-reference")
        .run(RUN)
        .expect(31, &["can cost -5", "costs.csv:2"]);
}

#[test]
fn a_plan_file_that_says_there_is_no_plan_voids_nothing() {
    assert_eq!(
        statuses(Scratch::of_fault("lpg-no-solution").run(RUN)),
        ["solved", "gave-up"]
    );
}

#[test]
fn the_users_filters_for_squeue_hide_no_job() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    scratch.write("out/slurm/jobs.txt", "7\n");
    std::fs::create_dir(scratch.path("bin")).unwrap();
    std::fs::copy(
        crate::support::repository("tests/faults/filtering-squeue.sh"),
        scratch.path("bin/squeue"),
    )
    .unwrap();
    let mut status = Command::new(env!("CARGO_BIN_EXE_questlab"));
    status
        .args(["status", "out", "--json"])
        .env("PATH", scratch.path("bin"))
        .env("SQUEUE_STATES", "FAILED");
    assert_eq!(scratch.finish(&mut status).json()["jobs"][0], "7");
}
