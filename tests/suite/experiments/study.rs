//! What a study says about its own plays, and when it refuses a verdict.

use crate::support::{Scratch, repository};
use serde_json::{Value, json};

const SHORT: &str = "--set runs=2 --set agreement.worlds_per_run=2 --set evolution.generations=4 --set agreement.worlds=5";
const WEAK: &str = "--set evolution.iterations=100 --set agreement.iterations=200 \
                    --set agreement.query_iterations=20 --set agreement.max_draws=5";

#[test]
fn the_bundled_study_finishes_every_play_and_has_no_noise() {
    let scratch = Scratch::new();
    let summary = scratch
        .run(&format!("run study {SHORT} --out r --json"))
        .expect(0, &[])
        .json();
    assert_eq!(summary["finish_rate"], 1.0);
    assert_eq!(
        summary["doubt"]["cause"],
        "2 runs are too few to give p < 0.05"
    );
    assert_eq!(
        json!([summary["control"]["evolved"], summary["control"]["random"]]),
        json!([1.0, 1.0])
    );
    assert_eq!(
        summary["agreement"]["random"]["endings"],
        json!({ "end": 20, "dead_end": 0, "step_limit": 0 })
    );
    assert_eq!(scratch.read("r/plays.csv").matches(",true,").count(), 40);
}

#[test]
fn failed_plays_make_a_study_inconclusive_and_are_the_ones_on_its_map() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!(
        "run aar --set space=station {SHORT} {WEAK} --out r"
    ));
    let ran = ran.expect(0, &["The study is inconclusive", "use the bundled `study`"]);
    assert!(!ran.stdout.contains("supports the hypothesis"));
    let summary: Value = serde_json::from_str(&scratch.read("r/summary.json")).unwrap();
    assert_eq!(summary["verdict"], "inconclusive");
    assert!(summary["finish_rate"].as_f64().unwrap() < 0.1);
    let marine = summary["evolution"]["best_utilities"]["Marine"]
        .as_f64()
        .unwrap();
    assert!(
        scratch
            .read("r/map.svg")
            .contains(&format!("Marine: utility {marine}, stopped by"))
    );
    assert!(
        scratch
            .read("r/report.html")
            .contains("No table counts these")
    );
}

#[test]
fn identical_personas_are_never_supported() {
    let scratch = Scratch::new();
    scratch.run("compose temple $ --out w").expect(0, &[]);
    let measures = scratch.read("w/personas.toml");
    let mut twins = measures.split_once("[personas]").unwrap().0.to_owned();
    for name in ["A", "B", "C", "D"] {
        twins +=
            &format!("[personas.{name}]\nescaped = 1\nprize = 2\nvanquished = 1\nsteps = -0.1\n");
    }
    scratch.write("twins.toml", &twins);
    // With this alpha nearly any gap is significant.
    let settings = "--set personas=twins.toml --set replicates=4 --set agreement.alpha=0.9";
    let summary = scratch
        .run(&format!("run aar {SHORT} {WEAK} {settings} --json"))
        .json();
    assert!(
        summary["doubt"]["cause"]
            .as_str()
            .unwrap()
            .contains("same weights")
    );
    for group in ["evolved", "random"] {
        let [lower, upper] =
            ["ci_lower", "ci_upper"].map(|end| summary["engines"][0][group][end].as_f64().unwrap());
        assert!(0.0 <= lower && upper <= 1.0);
    }
}

/// Without a whip the gene `q` leaves no plan, and `u` none without `v`.
#[test]
fn worlds_that_cannot_be_won_are_counted_or_left_out() {
    let manifest = "kind = 'aar'\nagreement.engines = ['guided']\nevolution.engine = 'guided'
                    worlds = { evolved = ['c', 'q', '$'], random = ['u', 'qu', 'uv', 'pq'] }";
    let scratch = Scratch::with(&[("m.toml", manifest)]);
    let groups = |flags: &str| {
        let summary = scratch
            .run(&format!("run m.toml --json {flags}"))
            .expect(0, &[])
            .json();
        ["evolved", "random"].map(|group| {
            let group = &summary["agreement"][group];
            json!([
                group["worlds"].as_array().unwrap().len(),
                group["unwinnable"]
            ])
        })
    };
    assert_eq!(groups(""), [json!([3, 1]), json!([4, 2])]);
    assert_eq!(
        groups("--set winnable_only=true"),
        [json!([2, 0]), json!([2, 0])]
    );
    scratch
        .run("run m.toml --set winnable_only=true --set worlds.evolved=q,u")
        .expect(31, &["none of the 2 worlds that were tried can be won"]);
}

#[test]
fn the_appendix_is_replayed_beside_its_counts() {
    let ran = Scratch::new()
        .run("run aar-appendix --set agreement.engines=guided")
        .expect(0, &[]);
    let row = ran
        .stdout
        .lines()
        .find(|line| line.starts_with("random   ehopu"))
        .unwrap();
    assert!(
        row.contains(" no ") && row.ends_with("0.627 = 32/51"),
        "{row}"
    );
    assert_eq!(
        ran.stdout
            .lines()
            .filter(|line| line.starts_with("evolved  !$"))
            .count(),
        10
    );
}

/// The summaries of a short study in one of the benchmark's spaces, under so many seeds.
fn short_studies(space: &str, flags: &str, seeds: usize) -> Vec<Value> {
    let space = repository(&format!("benches/spaces/{space}"));
    let manifest = format!(
        "kind = 'aar'\nspace = '{}'\nwinnable_only = true\nsweep.seed = {{ from = 1, to = {seeds} }}
        evolution = {{ engine = 'guided', generations = 10 }}
        agreement = {{ engines = ['guided'], worlds = 5, worlds_per_run = 2 }}",
        space.display()
    );
    let sweep = Scratch::with(&[("m.toml", &manifest)])
        .run(&format!("run m.toml --json {flags}"))
        .json();
    sweep["units"]
        .as_array()
        .unwrap()
        .iter()
        .map(|unit| unit["summary"].clone())
        .collect()
}

fn count(summaries: &[Value], is_so: impl Fn(&Value) -> bool) -> usize {
    summaries.iter().filter(|summary| is_so(summary)).count()
}

#[test]
fn selection_for_portraits_alone_is_not_supported_although_its_worlds_are_fuller() {
    let studies = short_studies("manor", "--set evolution.personas=Curator", 10);
    assert!(count(&studies, |study| study["verdict"] == "not-supported") >= 9);
    for study in studies
        .iter()
        .filter(|study| study["verdict"] == "not-supported")
    {
        let [evolved, random] =
            ["evolved", "random"].map(|group| study["agreement"][group]["mean_size"].as_f64());
        assert!(evolved > random);
        assert_eq!(
            study["arms"]["same_size"]["mean_size"],
            study["arms"]["evolved"]["mean_size"]
        );
        assert!(study["effect"]["smallest_detectable"].as_f64().unwrap() > 0.0);
        assert_eq!(study["effect"]["runs_to_halve"], 26);
    }
}

#[test]
fn selection_for_the_personas_themselves_is_supported() {
    assert_eq!(
        count(&short_studies("manor", "", 2), |study| study["verdict"]
            == "supported"),
        2
    );
}

#[test]
fn the_verdict_pools_the_runs_of_all_seeds_and_only_their_winnable_worlds() {
    let flags = "--set winnable_only=false --set evolution.gene_probability=0.6 --set evolution.generations=1 \
                 --set runs=4 --set replicates=3 --set agreement.worlds_per_run=10";
    let study = &short_studies("orchard", flags, 1)[0];
    assert_eq!(study["effect"]["runs"], 12);
    let evolved = &study["arms"]["evolved"];
    assert!(evolved["unwinnable"].as_u64().unwrap() > 0);
    assert_eq!(
        evolved["endings"]["end"],
        3 * evolved["worlds"].as_u64().unwrap()
    );
    assert_eq!(study["arms"]["control"]["worlds"], evolved["worlds"]);
}

#[test]
fn a_circular_fitness_and_hand_picked_worlds_give_a_difference_but_no_verdict() {
    for (flags, cause) in [
        (
            "--set evolution.mix.utility=1 --set evolution.mix.disagreement=1 --set evolution.generations=4",
            "circular",
        ),
        (
            "--set worlds.evolved=['study-clue,cellar-cake,shed-guest,attic-clue,kitchen-cake']",
            "hand-picked",
        ),
    ] {
        let study = &short_studies("manor", flags, 1)[0];
        assert_eq!(study["verdict"], "inconclusive");
        assert!(study["doubt"]["cause"].as_str().unwrap().contains(cause));
        assert!(study["effect"]["difference"].as_f64().unwrap() > 0.0);
    }
}
