//! `questlab test`.

use super::workbench::village;
use crate::support::Scratch;
use serde_json::{Value, json};

/// The results of some tests of the starter.
fn results(scratch: &Scratch, tests: &[&str], code: i32) -> Vec<Value> {
    let tables = (0..)
        .zip(tests)
        .map(|(name, test)| format!("[[test]]\nname = '{name}'\n{test}\n"));
    scratch.write("tests.toml", &tables.collect::<String>());
    scratch.run("test --json").expect(code, &[]).json()["tests"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn the_starter_passes_its_tests_from_any_folder() {
    let scratch = Scratch::new();
    scratch.run("test").expect(31, &["no `tests.toml`"]);
    scratch.run("new domain deep/village").expect(0, &[]);
    for path in ["", "deep/village", "deep/village/tests.toml"] {
        scratch
            .run(format!("test {path}").trim())
            .expect(0, &["test something is taken ... ok", "7 passed, 0 failed"]);
    }
}

#[test]
fn each_kind_of_expectation_can_fail_with_its_shortest_counterexample() {
    let errand = json!([
        "(walk home village)",
        "(take bread village)",
        "(walk village home)"
    ]);
    let cases = [
        ("solvable = false", errand.clone()),
        ("cost = 2", errand.clone()),
        ("cost = 4", errand),
        (
            "works = ['(walk home forest)', '(walk forest home)']",
            json!(["(walk home forest)"]),
        ),
        (
            "fails = ['(walk home village)']",
            json!(["(walk home village)"]),
        ),
        (
            "fails = ['(walk home forest)', '(walk home forest)']",
            json!(["(walk home forest)"]),
        ),
        (
            "always = '(not (hero-at forest))'",
            json!(["(walk home village)", "(walk village forest)"]),
        ),
        ("always = '(has bread)'", json!([])),
        (
            "reachable = '(and (has bread) (lies bread village))'",
            Value::Null,
        ),
    ];
    let found = results(&village("", ""), &cases.each_ref().map(|case| case.0), 1);
    assert_eq!(found.len(), cases.len());
    for (result, (test, steps)) in found.iter().zip(&cases) {
        assert_eq!(
            (&result["status"], &result["counterexample"]),
            (&json!("failed"), steps),
            "{test}"
        );
    }
    let stuck = results(
        &village("(path village home)", ""),
        &["solvable = true", "uses = 'walk'"],
        1,
    );
    assert!(
        stuck[0]["reason"]
            .as_str()
            .unwrap()
            .contains("add (path village home)")
    );
    assert_eq!(stuck[1]["status"], "failed");
}

fn counter(init: &str) -> Scratch {
    let domain = "(define (domain d) (:functions (x) (y))
        (:action step :effect (and (increase (x) 2) (assign (y) 1))) (:action back :effect (decrease (x) 2)))";
    let problem = format!("(define (problem p) (:domain d) (:init {init}) (:goal (and)))");
    Scratch::with(&[("domain.pddl", domain), ("problem.pddl", &problem)])
}

#[test]
fn what_is_not_known_is_neither_a_pass_nor_a_failure() {
    let scratch = counter("(= (x) 0) (= (y) 0)");
    scratch.write(
        "tests.toml",
        "[[test]]\nname = 'even <&>'\nalways = '(not (= (x) 1))'",
    );
    scratch
        .run("test --time-limit 0.2s --junit out.xml")
        .expect(12, &["... not known", "0 passed, 0 failed, 1 not known"]);
    let xml = scratch.read("out.xml");
    assert!(
        xml.contains("<skipped") && xml.contains("even &#60;&#38;&#62;"),
        "{xml}"
    );
    scratch.write(
        "more-tests.toml",
        "[[test]]\nname = 'small'\nalways = '(< (x) 3)'",
    );
    scratch
        .run("test --time-limit 0.2s --junit out.xml")
        .expect(1, &["(step)\n  (step)"]);
    assert!(scratch.read("out.xml").contains("<failure"));
    scratch
        .run("test --junit domain.pddl")
        .expect(31, &["holds no results"]);
}

#[test]
fn a_comparison_of_an_undefined_value_does_not_always_hold() {
    let found = results(&counter("(= (x) 0)"), &["always = '(>= (y) 0)'"], 1);
    assert_eq!(found[0]["counterexample"], json!([]));
}

#[test]
fn a_faulty_test_is_refused_with_its_place() {
    let scratch = village("", "");
    for (test, phrase) in [
        ("solvible = true", "did you mean `solvable`"),
        ("solvable = true\ncost = 3", "just one thing"),
        ("", "just one thing"),
        ("uses = 'tkae'", "did you mean `take`"),
        ("always = '(has bred)'", "tests.toml:3"),
        ("fails = ['(wlak home village)']", "no action `wlak`"),
        ("fails = ['(walk home village)']\nat = 2", "no step 2"),
        ("works = 'missing.txt'", "missing.txt"),
        ("works = 3", "a list of steps"),
    ] {
        scratch.write("tests.toml", &format!("[[test]]\nname = 'one'\n{test}"));
        scratch.run("test").expect(31, &[phrase]);
    }
}
