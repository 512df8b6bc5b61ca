//! The tasks in `tests/field-cases` and `tests/mistakes`, each with its right answer.

use crate::support::{Scratch, repository};
use serde_json::Value;
use std::path::PathBuf;

fn cases(folder: &str) -> Vec<(PathBuf, Value)> {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let folder = entry.unwrap().path();
        let expected = serde_json::from_slice(&std::fs::read(folder.join("expect.json")).unwrap());
        (folder, expected.unwrap())
    };
    repository(folder).read_dir().unwrap().map(read).collect()
}

#[test]
fn each_field_case_has_its_answer() {
    let cases = cases("tests/field-cases");
    assert_eq!(cases.len(), 52);
    for (folder, expected) in cases {
        println!("{}", folder.display());
        let scratch = Scratch::new();
        let [domain, problem, plan] =
            ["domain.pddl", "problem.pddl", "plan.txt"].map(|name| folder.join(name));
        let mentions = Vec::from_iter(expected["mentions"].as_str());
        let validate =
            |plan: &std::path::Path| scratch.run_on("validate --json", &[&domain, &problem, plan]);
        let solve = |preset| {
            scratch.run_on(
                &format!("plan --json --plan-file plan --preset {preset}"),
                &[&domain, &problem],
            )
        };
        match expected["status"].as_str().unwrap() {
            "valid" => {
                assert_eq!(
                    validate(&plan).expect(0, &[]).json()["metric"],
                    expected["metric"]
                )
            }
            "invalid" => _ = validate(&plan).expect(1, &mentions),
            "error" => _ = solve("first").expect(31, &mentions),
            _ if std::fs::read_to_string(&problem).unwrap().contains("(:htn") => {
                assert_eq!(
                    solve("first").expect(0, &mentions).json()["metric"],
                    expected["metric"]
                );
                validate("plan".as_ref()).expect(0, &[]);
            }
            "unsolvable" => _ = ["optimal", "first"].map(|preset| solve(preset).expect(11, &[])),
            _ => {
                for preset in ["optimal", "anytime", "first"] {
                    let found = solve(preset).expect(0, &[]).json();
                    let checked = validate("plan".as_ref()).expect(0, &[]).json();
                    assert_eq!(
                        [&found["metric"], &found["cost"]],
                        [&checked["metric"], &checked["cost"]]
                    );
                    if preset != "first" {
                        assert_eq!(
                            [&found["metric"], &found["optimal"]],
                            [&expected["metric"], &true.into()],
                            "{preset}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn check_names_each_mistake() {
    let cases = cases("tests/mistakes");
    assert_eq!(cases.len(), 7);
    for (folder, expected) in cases {
        let names: Vec<_> = expected["names"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        let files = ["domain.pddl", "problem.pddl"].map(|name| folder.join(name));
        let ran = Scratch::new().run_on(
            "check --explain-limit 10m --time-limit 20m",
            &[&files[0], &files[1]],
        );
        let code = expected["exit"].as_i64().unwrap() as i32;
        let ran = ran.expect(code, &names);
        // A repair may name the cause by luck. The chain has to arrive at it.
        let chain = ran
            .stdout
            .split("No plan reaches")
            .nth(1)
            .and_then(|rest| rest.split("Each of these").next());
        assert!(
            code != 11 || names.iter().all(|name| chain.unwrap().contains(name)),
            "{}",
            ran.stdout
        );
        let has_numeric_lint = ["no initial value", "can only"]
            .iter()
            .any(|lint| ran.stdout.contains(lint));
        assert!(code != 0 || !has_numeric_lint, "{}", ran.stdout);
    }
}

fn mistake(name: &str) -> Scratch {
    let read =
        |file| std::fs::read_to_string(repository("tests/mistakes").join(name).join(file)).unwrap();
    Scratch::with(&[("d", &read("domain.pddl")), ("p", &read("problem.pddl"))])
}

#[test]
fn a_number_is_raised_only_as_far_as_it_takes() {
    let found = mistake("bag-too-small")
        .run("plan d p --json --explain-limit 10m")
        .expect(11, &[])
        .json();
    let first = &found["explanation"]["repairs"][0];
    assert_eq!(
        [&first["add"][0], &first["remove"][0]],
        ["(= (capacity) 4)", "(= (capacity) 3)"]
    );
}

#[test]
fn a_fluent_without_a_value_and_one_that_moves_away_are_linted() {
    mistake("fluent-without-value")
        .run("check d p --no-explain --json")
        .expect(11, &["unvalued-fluent", "(inv iron) has no initial value"]);
    let files = ["domain.pddl", "problem.pddl"]
        .map(|name| repository("tests/field-cases/numeric-goal-already-passed").join(name));
    Scratch::new()
        .run_on("check", &[&files[0], &files[1]])
        .expect(11, &["(beans j0) starts at 5 and can only rise"]);
}

#[test]
fn play_shows_derived_facts_and_why_they_hold() {
    let input = "why powered n1\ntoggle s1 hall\nwhy (passable hall store)\nwhy safe gallery\n";
    let ran = mistake("no-mistake-circuit").run_with_input("play d p", input);
    ran.expect(0, &[
        "(powered n1) does not hold",
        "    (not (closed bat n1))",
        "  + (powered n1)",
        "  - (safe gallery)",
        "  (door hall store n1)\n  (powered n1)\n    (powered bat)\n      (battery bat)\n    (conducts bat n1)\n      (closed bat n1)",
        "  (trap gallery n3)\n  (powered n3)",
    ]);
}

#[test]
fn one_slip_in_a_declaration_is_one_error() {
    let folder = repository("tests/field-cases/htn-task-with-empty-parts");
    let [domain, problem] = ["domain.pddl", "problem.pddl"]
        .map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    for (right, wrong) in [
        ("(:task reach :parameters", "(:task reach :parametres"),
        (
            "(:task reach :parameters (?r - room) :precondition () :effect ())",
            "(:tasks (reach ?r - room))",
        ),
        (
            "(:action walk\n    :parameters",
            "(:action walk\n    :params",
        ),
        ("(:predicates", "(:predicate"),
        ("(:types room)", "(:type room)"),
        ("(door ?a ?b - room)", "(door ?a b - room)"),
        ("(:objects", "(:object"),
        ("attic - room", "attic - rom"),
        ("attic - room", "attic -"),
    ] {
        let [domain, problem] = [&domain, &problem].map(|text| text.replace(right, wrong));
        let ran = Scratch::with(&[("d", &domain), ("p", &problem)])
            .run("plan d p --json")
            .expect(31, &[]);
        assert_eq!(
            ran.stderr.matches("error").count(),
            1,
            "{wrong}: {}",
            ran.stderr
        );
    }
}
