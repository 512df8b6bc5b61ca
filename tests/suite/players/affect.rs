//! The affective agent and the platformer.

use crate::support::Scratch;
use questlab_domains::platformer::{Level, Profile};
use questlab_personas::affect::Outlook;
use questlab_search::Seed;
use serde_json::{Value, json};

fn replay(rows: &str, flags: &str) -> Value {
    let log = format!(
        "challenge,type,failures,gave_up,scores\n{}\n",
        rows.replace(' ', "\n").replace('/', " ")
    );
    Scratch::with(&[("log.csv", &log)])
        .run(&format!("affect replay log.csv --json {flags}"))
        .expect(0, &[])
        .json()
}

#[test]
fn the_bounds_and_the_test_score_follow_the_equations() {
    for (score, bounds) in [
        (0, [62.0667, 72.0]),
        (12, [48.4667, 58.4]),
        (24, [34.8667, 44.8]),
    ] {
        assert_eq!(
            Outlook::new(score)
                .unwrap()
                .bounds()
                .map(|bound| (bound * 1e4).round() / 1e4),
            bounds
        );
    }
    // Items 1, 4 and 10 give 3 + 4 + 2, and the reversed 3, 7 and 9 give 3 + 4 + 1.
    assert_eq!(
        Outlook::from_answers(&[3, 4, 1, 4, 4, 0, 0, 4, 3, 2])
            .unwrap()
            .score(),
        17
    );
    Scratch::new()
        .run("affect lot-r 1 2 3")
        .expect(31, &["ten answers"]);
}

#[test]
fn a_short_history_gives_all_six_sensations() {
    // The gaps are expected at 50, 70; 85, 52.5, 27.5; 57.5. The pit starts afresh at 50, 30.
    let found = replay("a,gap,0 b,gap,0 c,gap,2 d,pit,2,yes e,gap,0", "--lot-r 12");
    let felt: Vec<_> = found["challenges"]
        .as_array()
        .unwrap()
        .iter()
        .map(|challenge| &challenge["sensations"])
        .collect();
    assert_eq!(
        json!(felt),
        json!([
            ["unexpected-reward"],
            ["expected-reward"],
            [
                "stronger-punishment",
                "unexpected-punishment",
                "stronger-reward"
            ],
            ["unexpected-punishment", "expected-punishment"],
            ["unexpected-reward"],
        ])
    );
    assert_eq!(found["skill"], json!({ "gap": 87.5 }));
}

#[test]
fn a_bound_itself_is_doubt_and_graded_scores_count() {
    // After passes at 100, 50 and 86.25 the expectation is 72: the upper bound at LOT-R 0.
    let last = |score: &str| {
        replay(
            &format!("a,gap,0,,100 b,gap,0,,50 c,gap,0,,{score} d,gap,0,,50"),
            "--lot-r 0 --graded",
        )["challenges"][3]["sensations"][0]
            .clone()
    };
    assert_eq!(
        [last("86.25"), last("86.5")],
        ["unexpected-reward", "expected-reward"]
    );
}

#[test]
fn a_pessimist_feels_more_expected_punishment() {
    let count = |lot_r: u8| {
        replay(
            "a,gap,1 b,gap,3 c,gap,0 d,gap,2",
            &format!("--lot-r {lot_r}"),
        )
        .to_string()
        .matches("\"expected-punishment")
        .count()
    };
    assert!(count(2) > count(22));
}

#[test]
fn the_exact_mode_lies_within_the_sampling_error() {
    const PLAYS: u32 = 100_000;
    for seed in 0..4 {
        let player = [Profile::Casual, Profile::Hardcore][seed % 2]
            .player(Outlook::new(8 * seed as u8).unwrap());
        let route = Level::generate(12, Seed::new(seed as u64))
            .route(&player)
            .unwrap();
        let exact = player.forecast(&route).unwrap();
        let sampled = player.simulate(&route, PLAYS, Seed::new(7)).unwrap();
        for (exact, sampled) in exact.parts.iter().zip(&sampled.parts) {
            // The tries at a challenge are geometric, so no count has a variance over twice its
            // mean times theirs.
            let tries: f64 = exact.sensations.iter().sum();
            let pairs = exact
                .sensations
                .into_iter()
                .zip(sampled.sensations)
                .chain([(exact.quit, sampled.quit), (exact.reached, sampled.reached)]);
            for (expected, found) in pairs {
                let error = (2.0 * tries * expected / (exact.reached * f64::from(PLAYS))).sqrt();
                assert!(
                    (found - expected).abs() <= 4.0 * error + 2e-5,
                    "seed {seed}: {found} and {expected}"
                );
            }
        }
    }
}

#[test]
fn a_planted_challenge_is_the_worst_part_and_no_skill_ends_in_giving_up() {
    let scratch = Scratch::with(&[
        (
            "level.csv",
            "challenge,type,disliked\na,easy,x\nb,easy\nwall,hard,x\nc,easy\n",
        ),
        ("log.csv", "challenge,type,failures\n1,easy,1\n"),
    ]);
    for mode in ["", "--exact", "--graded"] {
        let found = scratch
            .run(&format!(
                "affect simulate level.csv --skill easy=90 --skill hard=8 --json {mode}"
            ))
            .json();
        assert_eq!(
            json!([found["worst"], found["precision"], found["recall"]]),
            json!([["wall"], 1.0, 0.5])
        );
    }
    for mode in ["", "--exact"] {
        let found = scratch
            .run(&format!(
                "affect simulate level.csv --log log.csv --skill hard=0 --patience 7 --json {mode}"
            ))
            .json();
        assert_eq!(
            json!([
                found["quit"],
                found["challenges"][2]["sensations"]["expected-punishment"],
                found["challenges"][3]["reached"]
            ]),
            json!([1.0, 6.0, 0.0])
        );
    }
    scratch
        .run("affect simulate level.csv --log log.csv")
        .expect(31, &["no skill for the challenge type `hard`"]);
}

#[test]
fn the_route_depends_on_outlook_and_the_pddl_world_agrees() {
    let scratch = Scratch::new();
    scratch
        .run("platformer compile foothills --out .")
        .expect(0, &[]);
    scratch
        .run("playtest domain.pddl problem.pddl --personas personas.toml --iterations 200")
        .expect(0, &["(grab", "(save"]);
    let types = |line: String| -> Vec<Value> {
        scratch
            .run(&format!(
                "affect simulate {line} --profile casual --exact --json"
            ))
            .json()["challenges"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["type"].clone())
            .collect()
    };
    for (lot_r, takes_the_jump) in [(0, false), (24, true)] {
        let route = types(format!("foothills --lot-r {lot_r}"));
        assert_eq!(route.contains(&json!("gap-3")), takes_the_jump);
        assert_eq!(
            types(format!(
                "domain.pddl problem.pddl --tags tags.toml --lot-r {lot_r}"
            )),
            route
        );
    }
    let sorted = |level: &str| {
        let mut types = types(level.into());
        types.sort_by_key(Value::to_string);
        types
    };
    assert_eq!(sorted("foothills"), sorted("cliffs"));
}

#[test]
fn any_plan_can_be_felt() {
    let scratch = Scratch::with(&[
        ("tags.toml", "[tags]\nAttack = \"fight {2}\""),
        ("plan", "(move a b c)\n(attack illinois mummy hall)"),
    ]);
    scratch
        .run("affect simulate plan --tags tags.toml")
        .expect(31, &["`fight mummy`"]);
}

#[test]
fn an_evolved_level_meets_the_cap_and_beats_as_many_random_ones() {
    let summary = Scratch::new()
        .run("run frustration --json --set generated=1 --set generations=40 --set replicates=10")
        .expect(0, &[])
        .json();
    let is_better = |unit: &&Value| {
        let [evolved, random] = [1, 2].map(|design| &unit["summary"]["designs"][design]);
        evolved["quit"].as_f64().unwrap() <= 0.01
            && evolved["gap"].as_f64().unwrap() < random["gap"].as_f64().unwrap()
    };
    assert!(
        summary["units"]
            .as_array()
            .unwrap()
            .iter()
            .filter(is_better)
            .count()
            >= 9
    );
}

#[test]
fn a_type_that_is_spelt_in_two_ways_is_not_taken_for_two() {
    let scratch = Scratch::with(&[("log.csv", "challenge,type,failures\na,gap,1\nb,Gap,2\n")]);
    scratch
        .run("affect replay log.csv")
        .expect(31, &["`Gap` is ambiguous beside `gap`", "log.csv:3"]);
}
