//! What the checker finds beyond mishaps: gaps between conditions, and steps off the plan.

use crate::quests::plans::{library_files, stored_library};
use crate::support::{Scratch, repository};
use questlab_domains::quests;
use questlab_quests::{CheckOptions, DeadEnd, Library, Manager, Scores, Status};

/// Replays a dead end, and gives the scores that it ends with.
fn replay(library: &Library, dead_end: &DeadEnd) -> Scores {
    let scores = Scores::default().with(&dead_end.story.scores).unwrap();
    let mut manager = Manager::start(library, scores).unwrap().0;
    for input in &dead_end.story.inputs {
        manager.handle(input).unwrap();
    }
    assert_eq!(manager.status(), Status::DeadEnd, "{dead_end:?}");
    manager.scores()
}

/// A story that is done if one of the conditions holds.
fn any_of(conditions: &[&str]) -> Scratch {
    library_files(
        &format!(
            "(:predicates (done)) (:functions (openness) (agreeableness) (neuroticism) (mean-openness))
            (:action go :precondition (or {}) :effect (done))",
            conditions.concat()
        ),
        "",
        "quests.main = { operators = ['go'], goals.g = '(done)' }",
    )
}

#[test]
fn a_gap_between_scaled_thresholds_is_found() {
    let library = stored_library("scaled-threshold");
    let report = library.check(&CheckOptions::default()).unwrap();
    let openness = replay(&library, &report.dead_ends[0]).named()["openness"];
    assert!(
        (0.3..=0.35).contains(&openness) && report.coverage.complete,
        "{report:?}"
    );
    let causes = &report.dead_ends[0].causes;
    assert!(
        matches!(&causes[..], [cause] if cause.starts_with("a player with") && cause.contains("openness")),
        "{causes:?}"
    );
}

#[test]
fn regions_are_exact_for_sums_of_scores() {
    let sum = "(+ (openness) (* 2 (agreeableness)))";
    let mixed = "(- (/ (neuroticism) 3) (mean-openness))";
    for (conditions, has_gap) in [
        (format!("(< {sum} 2.11) (> {sum} 2.1101)"), true),
        (format!("(< {sum} 2.11) (> {sum} 2.11)"), true),
        (format!("(< {sum} 2.11) (>= {sum} 2.11)"), false),
        (format!("(< {sum} 3)"), true),
        (format!("(<= {sum} 3)"), false),
        (format!("(not (= {mixed} 1.3)) (< (neuroticism) 0.9)"), true),
        (format!("(not (= {mixed} 1.3)) (>= (neuroticism) 0.9)"), false),
        ("(> (openness) (agreeableness)) (> (agreeableness) (neuroticism)) (> (neuroticism) (openness))".into(), true),
    ] {
        let library = quests::open(any_of(&[&conditions]).path("")).unwrap();
        let report = library.check(&CheckOptions::default()).unwrap();
        assert_eq!((report.dead_ends.len(), report.coverage.complete), (has_gap.into(), true), "{conditions}");
        for dead_end in &report.dead_ends {
            replay(&library, dead_end);
        }
    }
}

#[test]
fn a_check_that_only_samples_is_not_complete() {
    let product = "(* (openness) (agreeableness))";
    let scratch = any_of(&[&format!("(< {product} 0.301) (> {product} 0.302)")]);
    let coverage = &scratch.run("quest check . --json").expect(12, &[]).json()["coverage"];
    assert_eq!(
        [
            &coverage["complete"],
            &coverage["exact"],
            &coverage["cut_short"]
        ],
        [false; 3]
    );
    scratch
        .run("quest check .")
        .expect(12, &["openness, agreeableness could be only sampled"]);
}

#[test]
fn a_wasted_coin_is_a_risk_and_on_request_a_dead_end() {
    let library = stored_library("player-wastes-coin");
    let report = library.check(&CheckOptions::default()).unwrap();
    let [risk] = &report.risks[..] else {
        panic!("{report:?}")
    };
    replay(&library, risk);
    assert_eq!(
        (&report.dead_ends[..], &risk.deviations[..]),
        (&[][..], &["(drink)".to_owned()][..])
    );

    let folder = repository("tests/quest-libraries/player-wastes-coin");
    let check = |flags: &str| Scratch::new().run_on(&format!("quest check {flags}"), &[&folder]);
    check("").expect(
        0,
        &[
            "Risk: if the player leaves the plan with (drink)",
            "Risks: 1",
        ],
    );
    check("--deviations 0").expect(0, &["Dead ends: 0.\n"]);
    let strict = check("--deviations 1 --json").expect(1, &[]).json();
    assert_eq!(strict["dead_ends"], check("--json").json()["risks"]);
}

#[test]
fn deviations_add_up_and_may_use_a_waiting_parents_operators() {
    let scratch = library_files(
        "(:predicates (key) (done)) (:functions (coins))
        (:action fetch :effect (key))
        (:action drink :precondition (and (> (coins) 0) (not (key))) :effect (decrease (coins) 1))
        (:action buy :precondition (> (coins) 0) :effect (key))
        (:action burn :effect (assign (coins) 0))
        (:action open :precondition (key) :effect (done))",
        "(= (coins) 2)",
        "compounds.fetch = 'key'
        quests.main = { operators = ['fetch', 'drink', 'open'], goals.g = '(done)' }
        quests.key = { operators = ['buy'], goals.g = '(key)' }",
    );
    scratch.run("quest check .").expect(0, &["Risks: 0"]);
    scratch
        .run("quest check . --deviations 2")
        .expect(1, &["with (drink) and (drink)"]);
}
