//! Work, time and memory stop at their limits. Most cases run under a cap on memory and on CPU
//! time that is many times what they need, and far below what they would take with no limit.

use crate::support::{Ran, Scratch, repository};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

/// Runs a command line with so many MiB and a minute of CPU time. Its input is the file `input`.
fn capped(scratch: &Scratch, mebibytes: u32, line: &str) -> Ran {
    let script = format!(
        "ulimit -v {}; ulimit -t 60; touch input; exec \"$0\" {line} < input",
        1024 * mebibytes
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_questlab")]);
    scratch.finish(
        shell
            .env("RAYON_NUM_THREADS", "2")
            .env("MALLOC_ARENA_MAX", "1"),
    )
}

fn serve(
    scratch: &Scratch,
    arguments: &str,
    messages: impl IntoIterator<Item = Value>,
) -> Vec<Value> {
    scratch.write(
        "input",
        &messages
            .into_iter()
            .map(|message| format!("{message}\n"))
            .collect::<String>(),
    );
    let ran = capped(scratch, 2_000, &format!("quest serve {arguments}")).expect(0, &[]);
    ran.stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The starter's quests, with a behaviour model.
fn errands(items: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new quests q").expect(0, &[]);
    std::fs::copy(
        repository("tests/stored/1/model.json"),
        scratch.path("model.json"),
    )
    .unwrap();
    let names: String = (0..items)
        .map(|number| format!(" an-item-with-a-long-name-{number}"))
        .collect();
    let world = scratch
        .read("q/world.pddl")
        .replace("(:init", &format!("(:objects{names} spare - item) (:init"));
    scratch.write("q/world.pddl", &world);
    scratch
}

#[test]
fn the_time_limit_of_check_covers_lints_and_grounding() {
    let objects: String = (0..54).map(|number| format!(" o{number}")).collect();
    let scratch = Scratch::with(&[
        ("d", "(define (domain d) (:predicates (p ?a ?b ?c ?d) (q ?a))
               (:action a :parameters (?a ?b ?c ?d) :precondition (not (q ?a)) :effect (p ?a ?b ?c ?d)))"),
        ("p", &format!("(define (problem p) (:domain d) (:objects{objects}) (:goal (p o1 o2 o3 o4)))")),
    ]);
    // Or else a fast machine reaches the size limit first.
    let line = "check d p --time-limit 200ms --max-ground-size 1000000000";
    scratch.run(line).expect(23, &["Not every lint was tried"]);
    assert_eq!(
        scratch.run(&format!("{line} --json")).json()["status"],
        "out-of-time"
    );
}

#[test]
fn the_quest_checker_tries_regions_a_few_at_a_time() {
    let library = repository("tests/faults/many-thresholds");
    let line = format!("quest check '{}' --max-states 10", library.display());
    capped(&Scratch::new(), 300, &line).expect(12, &["cut short"]);
}

#[test]
fn a_short_episode_is_cheap_though_a_counter_has_no_end() {
    let domain = "(define (domain d) (:predicates (won)) (:functions (y))
        (:action lower :precondition (<= (y) 4) :effect (decrease (y) 1))
        (:action win :precondition (>= (y) 2) :effect (won)))";
    let problem = "(define (problem p) (:domain d) (:init (= (y) 0)) (:goal (won)))";
    let personas = "max_steps = 6
        measures.level = { counted = 'at-end', value = '(y)' }
        personas.Low.level = -2";
    let scratch = Scratch::with(&[("d", domain), ("p", problem), ("s", personas)]);
    let line = "playtest d p --personas s --iterations 100000 --json";
    let found = capped(&scratch, 300, line).expect(0, &[]).json()["personas"][0].clone();
    assert_eq!(
        json!([found["utility"], found["optimal"]]),
        json!([12.0, true])
    );
}

#[test]
fn the_server_takes_back_its_own_save_of_a_large_world() {
    let scratch = errands(40_000);
    let facts: Vec<_> = (0..40_000)
        .map(|number| format!("(has an-item-with-a-long-name-{number})"))
        .collect();
    let mut messages: Vec<_> = facts
        .chunks(10_000)
        .map(|some| json!({ "type": "facts", "add": some }))
        .collect();
    messages.push(json!({ "type": "save" }));
    let saved = serve(&scratch, "q --score agreeableness=1", messages)[5]["saved"].clone();
    assert_eq!(saved["facts"].as_array().unwrap().len(), 40_001);
    let restore = json!({ "type": "restore", "saved": saved });
    let replies = serve(&scratch, "q", [restore.clone(), json!({ "type": "save" })]);
    assert_eq!(replies[2]["saved"], saved);
    assert_eq!(
        serve(&scratch, "q --max-message-size 1M", [restore])[1]["ok"],
        false
    );
}

#[test]
fn a_quest_among_very_many_objects_is_planned_without_trying_each() {
    let replies = serve(&errands(80_000), "q --score agreeableness=1", []);
    assert_eq!(replies[0]["objective"]["action"], "(walk-to-town)");
}

#[test]
fn events_with_long_gaps_are_refused_at_once_and_change_nothing() {
    let scratch = errands(0);
    let log = repository("tests/faults/log-with-long-gaps.csv");
    for command in ["features", "predict --model model.json"] {
        capped(
            &scratch,
            500,
            &format!("behaviour {command} '{}'", log.display()),
        )
        .expect(31, &["windows, and the limit is"]);
    }
    let tick = |time: u32| json!({ "time": time, "event": "tick" });
    let gaps: Vec<_> = (1..400).map(|number| tick(49_000 * number)).collect();
    let messages = [gaps, vec![tick(20)]].map(|events| json!({ "type": "log", "events": events }));
    let replies = serve(&scratch, "q --model model.json", messages);
    assert!(
        replies[1]["error"]
            .as_str()
            .unwrap()
            .contains("windows, and the limit is")
    );
    assert_eq!(replies[2]["ok"], true);
}

#[test]
fn a_message_costs_the_same_however_many_areas_and_enemies_were_seen() {
    let message = |number: u32| {
        let events = ["enter", "see-enemy"].map(
            |event| json!({ "time": 10 * number, "event": event, "id": format!("n{number}") }),
        );
        json!({ "type": "log", "events": events })
    };
    let replies = serve(
        &errands(0),
        "q --model model.json",
        (0..30_000).map(message),
    );
    assert_eq!(
        replies.iter().filter(|reply| reply["ok"] == true).count(),
        30_001
    );
}

#[test]
fn jobs_too_large_for_memory_are_refused_at_once() {
    let rows: String = (0..20_000)
        .map(|player| format!("p{player},left\n"))
        .collect();
    let scratch = Scratch::with(&[("traces.csv", &format!("player,action\n{rows}"))]);
    for (line, phrase) in [
        ("traces cluster traces.csv", "at most 5000 can be clustered"),
        (
            "run aar --set evolution.mu=1000000",
            "`evolution.mu` must lie between 1 and 100000",
        ),
        (
            "run frustration --set generated=10000 --set challenges=10000",
            "`generated` must be at most",
        ),
        (
            "behaviour simulate --players 10000 --seconds 36000 --out play",
            "over the limit",
        ),
        (
            "run behaviour-model --set players=10000",
            "`players` must be at most",
        ),
    ] {
        capped(&scratch, 500, line).expect(31, &[phrase]);
    }
}

#[test]
fn simulated_play_takes_little_more_memory_than_its_files() {
    let scratch = Scratch::new();
    capped(&scratch, 600, "behaviour simulate --players 300 --out play").expect(0, &[]);
    assert_eq!(
        scratch.read("play/labels.csv").lines().count(),
        1 + 300 * 60
    );
}

#[test]
fn a_sweep_of_a_million_units_speaks_before_it_checks_them() {
    let scratch = Scratch::new();
    let mut command = Command::new(env!("CARGO_BIN_EXE_questlab"));
    command
        .args(["run", "frustration", "--set", "replicates=1000000"])
        .current_dir(scratch.path(""));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stderr.take().unwrap()).lines().next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(first.unwrap().unwrap(), "checking units");
}
