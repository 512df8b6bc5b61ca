//! Files that users keep, as format 1 wrote them. Every later version must open these, so they are
//! never written again: a new format adds samples beside them.

use crate::quests::manager::serve;
use crate::support::{Scratch, repository};
use serde_json::{Value, json};
use std::path::Path;

fn samples() -> Scratch {
    fn copy(from: &Path, to: &Path) {
        std::fs::create_dir_all(to).unwrap();
        for path in from.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let target = to.join(path.file_name().unwrap());
            if path.is_dir() {
                copy(&path, &target)
            } else {
                std::fs::copy(path, target).map(drop).unwrap()
            }
        }
    }
    let scratch = Scratch::new();
    copy(&repository("tests/stored/1"), &scratch.path(""));
    scratch
}

#[test]
fn the_manifest_runs_and_the_run_folder_reports() {
    let scratch = samples();
    scratch
        .run("status run")
        .expect(0, &["finished, with 2 of 2"]);
    let stored = scratch.run("report run --json").expect(0, &[]).json();
    let fresh = scratch
        .run("run manifest.toml --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        json!([0, 1].map(|unit| &stored["units"][unit]["summary"]["ending"])),
        json!(["hungry", "supper"])
    );
    let played = |run: &Value| {
        run["units"][1]["summary"]["played"]
            .as_array()
            .unwrap()
            .clone()
    };
    assert_eq!(played(&fresh), played(&stored));
    scratch
        .run("report run --unit 2")
        .expect(0, &["(buy bread)"]);
}

#[test]
fn the_saved_quest_goes_on_and_the_model_predicts() {
    let scratch = samples();
    let saved: Value = serde_json::from_str(&scratch.read("saved.json")).unwrap();
    let tick = json!({ "type": "log", "events": [{ "time": 20, "event": "tick" }] });
    let replies = serve(
        &scratch,
        "library --model model.json",
        &[json!({ "type": "restore", "saved": saved }), tick],
    );
    assert_eq!(replies[1]["objective"]["action"], "(buy bread)");
    assert!(
        (replies[2]["scores"]["mean-agreeableness"].as_f64().unwrap() - 0.3591451456).abs() < 1e-9,
        "{}",
        replies[2]
    );
}

#[test]
fn the_agents_play_and_the_space_composes() {
    let scratch = samples();
    scratch
        .run("agent run agents.json meadow")
        .expect(0, &["extended/behaviour-1", "win"]);
    scratch
        .run("compose space s,coin@forest --out world")
        .expect(0, &["shortcut, coin@forest"]);
}

#[test]
fn a_study_without_a_control_keeps_its_figures_and_loses_its_verdict() {
    let scratch = samples();
    let ran = scratch
        .run("report study")
        .expect(0, &["inconclusive", "not calibrated"]);
    assert!(!ran.stdout.contains("supports the hypothesis"));
    let summary = scratch.run("report study --json").json();
    assert_eq!(
        json!([summary["verdict"], summary["uncalibrated_verdict"]]),
        json!(["inconclusive", "supported"])
    );
    assert_eq!(summary["engines"][0]["seeds"][0].get("verdict"), None);
    assert_eq!(
        scratch.run("stats aar study/counts.csv --json").json()["tests"],
        summary["tests"]
    );
    scratch
        .run("run study/manifest.toml --set runs=1 --out again")
        .expect(0, &["1 run is too few"]);
}

/// Whether `new` has all that `old` has.
fn includes(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(keys) => keys.iter().all(|(key, old)| includes(&new[key], old)),
        Value::Array(items) => (0..)
            .zip(items)
            .all(|(at, old): (usize, _)| includes(&new[at], old)),
        _ => new == old,
    }
}

#[test]
fn each_kind_of_run_folder_reports_what_it_did() {
    let scratch = samples();
    for kind in [
        "agreement",
        "frustration",
        "persona-agents",
        "planners",
        "zelda",
    ] {
        let text = scratch.read(&format!("runs/{kind}/summary.json"));
        let mut stored: Value = serde_json::from_str(&text).unwrap();
        if kind == "zelda" {
            // Its verdict had no control, and only its figures stand.
            stored = json!({ "evolution": stored["evolution"], "tests": stored["tests"] });
        }
        let reported = scratch
            .run(&format!("report runs/{kind} --json"))
            .expect(0, &[])
            .json();
        assert!(includes(&reported, &stored), "{kind}: {reported}");
        assert!(
            scratch
                .read(&format!("runs/{kind}/report.html"))
                .contains("<table")
        );
    }
}

#[cfg(unix)]
#[test]
fn a_benchmark_runs_again_in_the_folder_of_its_stored_cells() {
    let scratch = samples();
    scratch
        .run("run benchmark.toml --out runs/planners --set time_limit=1")
        .expect(0, &["staged solves 3"]);
    assert!(
        scratch
            .path("runs/planners/cells")
            .read_dir()
            .unwrap()
            .count()
            > 8
    );
}

#[test]
fn the_population_predicts_and_the_levels_and_the_studios_saves_open() {
    let scratch = samples();
    for (line, phrase) in [
        (
            "agent run population.json meadow",
            "100% win. Medians: ticks 437, coins 0, kills 1",
        ),
        (
            "zelda compile levels/zelda.txt --out evolved",
            "problem.pddl",
        ),
        (
            "zelda compile studio/zelda-level.txt --out painted",
            "problem.pddl",
        ),
        ("platformer play levels/platformer.txt", "The player won"),
        (
            "platformer play studio/platformer-level.txt",
            "The player won",
        ),
        (
            "affect simulate levels/course.toml --profile casual --exact",
            "gap-1",
        ),
        ("traces replay studio/zelda-play", "win"),
        ("affect replay studio/platformer-play/log.csv", "gap"),
        (
            "plan studio/world/domain.pddl studio/world/problem.pddl",
            "cost = 4",
        ),
    ] {
        scratch.run(line).expect(0, &[phrase]);
    }
}
