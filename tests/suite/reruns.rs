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
    let script =
        format!("trap '' XFSZ; ulimit -S -f 100; exec {} {RUN}", env!("CARGO_BIN_EXE_questlab"));
    scratch.finish(Command::new("bash").args(["-c", &script]))
}

#[test]
fn an_edited_result_stays_until_the_user_moves_it() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    let edited = scratch.read("out/cells.csv") + "mine\n";
    scratch.write("out/cells.csv", &edited);
    for line in
        ["report out", RUN, &format!("{RUN} --force"), &format!("{RUN} --set time_limit=5s")]
    {
        scratch.run(line).expect(31, &["cells.csv", "has been edited"]);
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
    let edited = format!("# Mine\n{}", scratch.read("out/manifest.toml").replace("10s", "5s"));
    scratch.write("out/manifest.toml", &edited);
    scratch.run("run out/manifest.toml --out out").expect(0, &[]);
    assert_eq!(scratch.read("out/manifest.toml"), edited);
}

#[test]
fn a_result_without_a_hash_is_set_aside_if_it_differs() {
    let scratch = Scratch::of_fault("edited-results");
    scratch.run(RUN).expect(0, &[]);
    scratch
        .write("out/run.json", &scratch.read("out/run.json").replace("\"digests\"", "\"unknown\""));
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
    scratch
        .write("after.toml", &scratch.read("after.toml").replace(r#"["sleep", "30"]"#, stopping));
    scratch.run("run after.toml --out out").expect(-1, &[]);
    assert_eq!(scratch.read("out/report.html"), report);
    let mut again = Command::new(env!("CARGO_BIN_EXE_questlab"));
    scratch
        .finish(again.args(["run", "after.toml", "--out", "out"]).env("GO_ON", "/"))
        .expect(0, &[]);
    assert!(scratch.read("out/report.html").contains("blind"));
}

#[test]
fn a_run_on_a_full_disk_is_made_good_by_the_next() {
    for case in ["full-scratch", "full-in-first-cell"] {
        let scratch = Scratch::of_fault(case);
        assert!(!run_on_full_disk(&scratch).stdout.contains("\"status\": \"solved\""), "{case}");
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
