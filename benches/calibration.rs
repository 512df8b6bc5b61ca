//! How often the study says `supported` where the hypothesis is false, and where it is true.
//!
//! `cargo bench --bench calibration` runs every case with a known answer on 100 seeds. After `--`, words
//! choose the cases whose names have them, and a number sets the seeds.

use questlab_workbench::Table;
use serde_json::Value;
use std::process::{Command, ExitCode, Stdio};

const SEEDS: usize = 100;
const MANOR_NULL: &str = "space=benches/spaces/manor evolution.personas=Curator";
const LEDGE: &str = "space=platformer start=benches/spaces/ledge/level.txt \
                     personas=benches/spaces/ledge/personas.toml evolution.personas=Curator \
                     agreement.personas=Speedrunner,Careful,Walker";
const MOSS: &str = "space=benches/spaces/moss evolution.personas=Curator \
                    agreement.personas=Runner,Slayer,Hoarder";

/// A name, the truth of the hypothesis, a bundled manifest and its settings.
const CASES: &[(&str, &str, &str, &[&str])] = &[
    ("manor-null", "false", "study", &[MANOR_NULL]),
    (
        "manor-null-elites",
        "false",
        "study",
        &[MANOR_NULL, "evolution.strategy=map-elites"],
    ),
    (
        "manor-null-dense",
        "false",
        "study",
        &[MANOR_NULL, "evolution.gene_probability=0.75"],
    ),
    (
        "orchard",
        "false",
        "study",
        &["space=benches/spaces/orchard"],
    ),
    ("ledge", "false", "study", &[LEDGE]),
    ("moss", "false", "dungeon", &[MOSS]),
    ("manor-null-uct", "false", "aar", &[MANOR_NULL]),
    (
        "manor-real",
        "true",
        "study",
        &["space=benches/spaces/manor"],
    ),
    ("temple", "true", "study", &["space=temple"]),
];

/// Under this variable the benchmark is the `questlab` program.
const AS_PROGRAM: &str = "QUESTLAB_AS_PROGRAM";

/// The summary of the study under each seed.
fn summaries(manifest: &str, settings: &[&str], seeds: usize) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_PROGRAM, "1");
    command
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .stderr(Stdio::inherit());
    command
        .args(["run", manifest, "--json", "--out"])
        .arg(folder.path());
    command.arg(format!("--set=sweep.seed={{ from = 1, to = {seeds} }}"));
    for setting in settings
        .iter()
        .flat_map(|settings| settings.split_whitespace())
    {
        command.args(["--set", setting]);
    }
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "`{manifest}` failed with {settings:?}"
    );
    let sweep: Value = serde_json::from_slice(&output.stdout).unwrap();
    sweep["units"]
        .as_array()
        .unwrap()
        .iter()
        .map(|unit| unit["summary"].clone())
        .collect()
}

fn main() -> ExitCode {
    if std::env::var_os(AS_PROGRAM).is_some() {
        return questlab::main_with(&Default::default());
    }
    let words: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test` only checks that each case runs.
    let is_trial = !words.iter().any(|word| word == "--bench");
    let shortened: &[&str] = if is_trial {
        &["runs=1 evolution.generations=1"]
    } else {
        &[]
    };
    let seeds = words.iter().find_map(|word| word.parse().ok());
    let seeds = seeds.unwrap_or(if is_trial { 1 } else { SEEDS });
    let chosen: Vec<_> = words
        .iter()
        .filter(|word| word.starts_with(char::is_alphabetic))
        .collect();
    let verdicts = ["supported", "not-supported", "inconclusive"];
    let mut table = Table::new(
        ["case", "hypothesis"]
            .into_iter()
            .chain(verdicts)
            .chain(["mean effect"]),
    );
    for &(name, truth, manifest, settings) in CASES {
        if !chosen.is_empty() && !chosen.iter().any(|word| name.contains(*word)) {
            continue;
        }
        let summaries = summaries(manifest, &[settings, shortened].concat(), seeds);
        let count = |verdict| {
            summaries
                .iter()
                .filter(|summary| summary["verdict"] == verdict)
                .count()
        };
        let effects: Vec<_> = summaries
            .iter()
            .filter_map(|summary| summary["effect"]["difference"].as_f64())
            .collect();
        let mean = format!("{:.3}", effects.iter().sum::<f64>() / effects.len() as f64);
        let counts = verdicts.map(|verdict| count(verdict).to_string());
        eprintln!("{name}: {}; {mean}", counts.join(", "));
        table.push(
            [name.to_owned(), truth.to_owned()]
                .into_iter()
                .chain(counts)
                .chain([mean]),
        );
    }
    println!("{table}");
    ExitCode::SUCCESS
}
