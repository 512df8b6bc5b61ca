//! What a study says about its own plays, and when it refuses a verdict.

use crate::support::Scratch;
use serde_json::{Value, json};

const SHORT: &str = "--set evolution.generations=4 --set agreement.worlds=5";
const WEAK: &str = "--set evolution.iterations=100 --set agreement.iterations=200 \
                    --set agreement.query_iterations=20 --set agreement.max_draws=5";

#[test]
fn the_bundled_study_finishes_every_play_and_has_no_noise() {
    let scratch = Scratch::new();
    let summary = scratch
        .run("run study --set evolution.generations=12 --set agreement.worlds=5 --out r --json")
        .expect(0, &[])
        .json();
    assert_eq!(json!([summary["verdict"], summary["finish_rate"]]), json!(["supported", 1.0]));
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
    let ran = scratch.run(&format!("run aar --set space=station {SHORT} {WEAK} --out r"));
    let ran = ran.expect(0, &["The study is inconclusive", "use the bundled `study`"]);
    assert!(!ran.stdout.contains("supports the hypothesis"));
    let summary: Value = serde_json::from_str(&scratch.read("r/summary.json")).unwrap();
    assert_eq!(summary["verdict"], "inconclusive");
    assert!(summary["finish_rate"].as_f64().unwrap() < 0.1);
    let marine = summary["evolution"]["best_utilities"]["Marine"].as_f64().unwrap();
    assert!(scratch.read("r/map.svg").contains(&format!("Marine: utility {marine}, stopped by")));
    assert!(scratch.read("r/report.html").contains("No table counts these"));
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
    let summary = scratch.run(&format!("run aar {SHORT} {WEAK} {settings} --json")).json();
    assert_eq!(summary["engines"][0]["inconclusive_seeds"], 4);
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
        let summary = scratch.run(&format!("run m.toml --json {flags}")).expect(0, &[]).json();
        ["evolved", "random"].map(|group| {
            let group = &summary["agreement"][group];
            json!([group["worlds"].as_array().unwrap().len(), group["unwinnable"]])
        })
    };
    assert_eq!(groups(""), [json!([3, 1]), json!([4, 2])]);
    assert_eq!(groups("--set winnable_only=true"), [json!([2, 0]), json!([2, 0])]);
    scratch.run("run m.toml --set winnable_only=true").expect(0, &["too few to give p < 0.05"]);
    scratch
        .run("run m.toml --set winnable_only=true --set worlds.evolved=q,u")
        .expect(31, &["none of the 2 worlds that were tried can be won"]);
}

#[test]
fn the_appendix_is_replayed_beside_its_counts() {
    let ran = Scratch::new().run("run aar-appendix --set agreement.engines=guided").expect(0, &[]);
    let row = ran.stdout.lines().find(|line| line.starts_with("random   ehopu")).unwrap();
    assert!(row.contains(" no ") && row.ends_with("0.627 = 32/51"), "{row}");
    assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("evolved  !$")).count(), 10);
}
