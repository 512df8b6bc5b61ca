//! Agreement that says how sure it is, and agreement with recorded plays.

use crate::planning::real_data::from_environment;
use crate::players::playtest::mine;
use crate::support::{Ran, Scratch, repository};
use serde_json::json;

fn agreement_in(fault: &str, flags: &str) -> Ran {
    let files = ["personas.toml", "domain.pddl", "problem.pddl"]
        .map(|name| repository(&format!("tests/faults/{fault}/{name}")));
    Scratch::new().run_on(
        &format!("agreement {flags} --personas"),
        &files.each_ref().map(|file| &**file),
    )
}

#[test]
fn six_thirds_tie_with_two() {
    for engine in ["guided", "exact"] {
        let found = agreement_in("thirds", &format!("--engine {engine} --json")).json();
        assert_eq!(found["matrix"]["Walker"]["Either"]["mean"], 1.0);
        assert_eq!(found["unproved"], 0);
    }
}

#[test]
fn the_range_of_an_unproved_cell_holds_its_true_value() {
    let flags = "--iterations 300 --query-iterations 100";
    let found = agreement_in("health-limits-kills", &format!("{flags} --json")).json();
    assert!(found["unproved"].as_u64().unwrap() > 0);
    // By the exact engine with three million states.
    for (trace, truth) in [("Runner", 5.0 / 11.0), ("Killer", 1.0)] {
        let [lower, upper] = ["matrix_lower", "matrix_upper"]
            .map(|end| found[end][trace]["Killer"].as_f64().unwrap());
        assert!(
            lower <= truth && truth <= upper,
            "{trace}: {lower} to {upper}"
        );
    }
    assert_eq!(found["matrix_lower"]["Runner"]["Runner"], 1.0);
    agreement_in("health-limits-kills", flags).expect(0, &["answers are not proved", " to "]);
}

#[test]
fn plays_that_fail_alike_are_not_full_agreement() {
    let scratch = Scratch::with(&[
        (
            "d",
            "(define (domain d) (:predicates (fell) (out)) (:action fall :precondition (not (fell)) :effect (fell)))",
        ),
        ("p", "(define (problem p) (:domain d) (:goal (out)))"),
        (
            "personas.toml",
            "measures.steps.counted = 'per-step'\npersonas = { A.steps = 1, B.steps = -1 }",
        ),
    ]);
    let ran = scratch
        .run("agreement d p --personas personas.toml")
        .expect(0, &["Only 0 of 2 plays"]);
    assert!(!ran.stdout.contains("1.000"), "{}", ran.stdout);
    scratch.write(
        "m.toml",
        "kind = 'agreement'\ndomain = 'd'\nproblems = ['p']\npersonas = 'personas.toml'",
    );
    assert!(
        !scratch
            .run("run m.toml")
            .expect(0, &["no agreement to report"])
            .stdout
            .contains("100")
    );
}

#[test]
fn each_persona_is_asked_about_each_recorded_step() {
    let scratch = mine("", "");
    scratch.write("short.txt", "(descend)\n(dig)\n(leave)");
    scratch.write("unfinished.txt", "(descend)");
    let found = scratch
        .run("agreement d p --personas personas.toml --plays short.txt unfinished.txt --json")
        .json();
    let counts =
        |play: usize| json!(["file", "steps", "agree"].map(|key| &found["recorded"][play][key]));
    // Miner would dig again, and Idler would only leave.
    assert_eq!(
        counts(0),
        json!(["short.txt", 3, { "Miner": 2, "Idler": 1 }])
    );
    assert_eq!(
        counts(1),
        json!(["unfinished.txt", 1, { "Miner": 1, "Idler": 0 }])
    );
}

#[test]
fn a_play_that_cannot_have_happened_is_refused_at_its_step() {
    let scratch = mine("", "");
    for (play, phrases) in [
        ("(descend)\n(descend)", ["play.txt:2", "(deep)"]),
        (
            "(leave)\n(descend)",
            ["play.txt:2", "after the personas' end"],
        ),
        ("(descent)", ["play.txt:1", "descend"]),
        ("", ["play.txt", "no steps"]),
    ] {
        scratch.write("play.txt", play);
        scratch
            .run("agreement d p --personas personas.toml --plays play.txt")
            .expect(31, &phrases);
    }
}

#[test]
#[ignore = "needs the maps of MiniDungeons"]
fn recorded_plays_of_minidungeons_give_the_counts_of_dynamic_programming() {
    let data = from_environment("QUESTLAB_SHARED").join("data/minidungeons");
    let table = std::fs::read_to_string(data.join("agreement.tsv")).unwrap();
    let rows: Vec<Vec<_>> = table
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    assert_eq!(rows.len(), 25);
    for map in rows[1..].chunk_by(|a, b| a[0] == b[0]) {
        let mut files = vec![
            data.join("personas.toml"),
            data.join("fixed.pddl"),
            data.join(map[0][0]),
            "--plays".into(),
        ];
        files.extend(map.iter().map(|row| data.join(row[1])));
        let files: Vec<_> = files.iter().map(|file| &**file).collect();
        let found = Scratch::new()
            .run_on("agreement --json --personas", &files)
            .json();
        for (row, recorded) in map.iter().zip(found["recorded"].as_array().unwrap()) {
            assert_eq!(recorded["steps"].to_string(), row[2]);
            for (persona, count) in rows[0].iter().zip(row).skip(3) {
                assert_eq!(
                    recorded["agree"][persona].to_string(),
                    *count,
                    "{persona} on {}",
                    row[1]
                );
            }
        }
    }
}
