//! The main job, and its statistics alone.

use crate::support::{Scratch, repository};
use serde_json::Value;

const QUICK: &str = "--set runs=2 --set evolution.generations=3 --set agreement.worlds=3 --set agreement.iterations=300 \
                     --set agreement.query_iterations=50";

#[test]
fn the_papers_counts_give_the_papers_table() {
    let ran = Scratch::new().run_on(
        "stats aar",
        &[&repository("experiments/data/aar-paper-counts.csv")],
    );
    let last_four = |line: &str| {
        line.split_whitespace()
            .rev()
            .take(4)
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let expected = [
        "12.69466 0.000183 -0.0779 -0.2924807",
        "36.81920 6.48e-10 -0.1794 -0.5070318",
        "0.83788 0.180 0.0356 -0.0898986",
        "1.90634 0.0837 0.0162 -0.1752595",
        "50.33766 6.47e-13 -0.1250 -0.3281354",
    ];
    assert_eq!(
        ran.stdout
            .lines()
            .skip(1)
            .take(5)
            .map(last_four)
            .collect::<Vec<_>>(),
        expected.map(last_four)
    );
    ran.expect(0, &["p = 0.00289 (exact"]);
}

#[test]
fn damaged_counts_are_refused_with_their_line() {
    let clean =
        std::fs::read_to_string(repository("experiments/data/aar-paper-counts.csv")).unwrap();
    for (from, to, phrases) in [
        (
            "WR,CR,3,14",
            "WR,CR,30,14",
            ["c.csv:3", "more than the total"],
        ),
        ("WR,CR,3,14", "WR,WR,3,14", ["c.csv:3", "two rows"]),
        ("WR,CR,3,14", "WR,RC,3,14", ["c.csv:2", "has no row for"]),
        ("evolved", "evolve", ["c.csv:2", "neither"]),
        ("agreed", "agree", ["c.csv:1", "no column `agreed`"]),
    ] {
        Scratch::with(&[("c.csv", &clean.replacen(from, to, 1))])
            .run("stats aar c.csv")
            .expect(31, &phrases);
    }
}

#[test]
fn the_main_job_supports_the_hypothesis_and_fills_its_folder() {
    let scratch = Scratch::new();
    scratch
        .run("run aar")
        .expect(0, &["supports the hypothesis", "report.html"]);
    let summary: Value = serde_json::from_str(&scratch.read("runs/aar/summary.json")).unwrap();
    let cumulative = &summary["tests"]["cumulative"];
    assert!(
        cumulative["p1"].as_f64().unwrap() < cumulative["p2"].as_f64().unwrap()
            && cumulative["p_value"].as_f64().unwrap() < 0.01
    );
    assert_eq!(summary["effect"]["runs"], 8);
    assert!(summary["effect"]["ci_lower"].as_f64().unwrap() > 0.0);
    assert_eq!(
        scratch.run("stats aar runs/aar/counts.csv --json").json()["tests"],
        summary["tests"]
    );
    let worlds = scratch.read("runs/aar/worlds.csv").lines().count() - 1;
    assert_eq!(summary["evolution"]["worlds_evaluated"], worlds);
    let best = summary["evolution"]["best_genome"].as_str().unwrap();
    scratch
        .run(&format!("compose temple {best} --out best"))
        .expect(0, &[]);
    assert_eq!(
        scratch.read("best/problem.pddl"),
        scratch.read("runs/aar/worlds/01/problem.pddl")
    );
    let report = scratch.read("runs/aar/report.html");
    let opening = [
        "play more differently?</h1>",
        "Yes, the study",
        "<svg",
        "<table",
    ]
    .map(|part| report.find(part).unwrap());
    assert!(opening.is_sorted());
    assert!(
        report.contains("<svg") && report.contains("Beside the paper") && !report.contains("src=")
    );
}

#[test]
fn one_seed_gives_one_summary_on_any_threads_and_from_the_resolved_manifest() {
    let scratch = Scratch::new();
    let summary = |arguments: &str| {
        scratch
            .run(&format!("run {arguments} --out r --force"))
            .expect(0, &[]);
        scratch.read("r/summary.json")
    };
    let first = summary(&format!("aar {QUICK} --threads 1"));
    assert_eq!(first, summary(&format!("aar {QUICK} --threads 3")));
    assert_eq!(first, summary("r/manifest.toml --threads 2"));
    scratch.write("bare.toml", "kind = 'aar'");
    assert_eq!(first, summary(&format!("bare.toml {QUICK}")));
    assert_ne!(first, summary("r/manifest.toml --seed 2"));
}

#[test]
fn a_folder_is_never_overwritten_unasked() {
    let scratch = Scratch::with(&[("mine/notes.txt", "keep"), ("runs/aar/notes.txt", "keep")]);
    scratch
        .run(&format!("run aar {QUICK} --out mine"))
        .expect(31, &["--force"]);
    scratch
        .run(&format!("run aar {QUICK}"))
        .expect(0, &["aar-2"]);
    scratch
        .run(&format!("run aar {QUICK} --out mine --force"))
        .expect(0, &[]);
    scratch
        .run(&format!(
            "run aar {QUICK} --set agreement.worlds=2 --out mine --force"
        ))
        .expect(0, &[]);
    assert!(scratch.path("mine/worlds/02").exists() && !scratch.path("mine/worlds/03").exists());
    assert_eq!(scratch.read("mine/notes.txt"), "keep");
}

#[test]
fn wrong_settings_are_explained() {
    let scratch = Scratch::with(&[
        ("typo.toml", "kind = 'aar'\n[evolution]\ngeneratons = 3"),
        ("range.toml", "kind = 'aar'\n[evolution]\nmu = 0"),
    ]);
    scratch
        .run("run typo.toml")
        .expect(31, &["typo.toml:3", "did you mean `generations`?"]);
    scratch
        .run("run range.toml")
        .expect(31, &["range.toml:3", "`evolution.mu` must lie between 1"]);
    scratch
        .run("run aar --set generations=3")
        .expect(31, &["did you mean `evolution.generations`?"]);
    scratch
        .run("run aar --set agreement.personas=WR,XR")
        .expect(31, &["no persona `XR`"]);
    scratch
        .run("run aar --set evolution.weights.Warior=2")
        .expect(31, &["did you mean `Warrior`?"]);
    scratch.run("run aaar").expect(31, &["did you mean `aar`?"]);
    assert!(!scratch.path("runs/aar").exists());
}

#[test]
fn a_sample_that_cannot_be_matched_says_so() {
    let strict =
        "--set agreement.tolerance=0 --set agreement.max_draws=3 --set agreement.iterations=5";
    Scratch::new()
        .run(&format!("run aar {QUICK} {strict}"))
        .expect(0, &["could not match self-agreement"]);
}

#[test]
fn users_names_stay_text_in_the_report_and_the_tables() {
    let personas = "end = '(at illinois exit)'\nmeasures.steps.counted = 'per-step'\n\
                    personas.'<script>x</script>'.steps = -1\npersonas.'=1+1'.steps = -2";
    let scratch = Scratch::with(&[("odd.toml", personas)]);
    scratch
        .run(&format!("run aar {QUICK} --set personas=odd.toml --out r"))
        .expect(0, &[]);
    assert!(!scratch.read("r/report.html").contains("<script>"));
    assert!(scratch.read("r/counts.csv").contains(",'=1+1,"));
    assert!(scratch.run("stats aar r/counts.csv --json").json()["tests"]["=1+1"].is_object());
}

#[test]
fn every_strategy_and_objective_runs_on_the_tutorial_space() {
    let run = |settings: &str| {
        let exact = "--set runs=1 --set space=heist --set evolution.engine=exact --set agreement.engines=exact";
        Scratch::new()
            .run(&format!("run aar {exact} {settings} --json"))
            .json()
    };
    let by_utility = run("");
    // Three thefts on the four steps through the gallery, the vault and the skylight.
    assert_eq!(
        by_utility["evolution"]["best_utilities"]["Magpie"],
        3.0 + 3.0 - 7.0 * 0.05
    );
    assert_eq!(
        by_utility["evolution"]["gene_effects"]["painting"]["Magpie"],
        1.9
    );
    let evolved = |summary: &Value| summary["tests"]["cumulative"]["p1"].as_f64().unwrap();
    assert!(evolved(&run("--set evolution.objective=disagreement")) < evolved(&by_utility));
    let frugal = run("--set evolution.weights.Magpie=-1 --set evolution.strategy=random");
    assert!(
        frugal["evolution"]["best_utilities"]["Magpie"]
            .as_f64()
            .unwrap()
            < 4.0
    );
    let elites = run("--set evolution.strategy=map-elites --set evolution.niche_width=0.1");
    assert!(elites["evolution"]["population"].as_array().unwrap().len() > 10);
}
