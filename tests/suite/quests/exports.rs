//! Quest libraries as tasks for other planners.

use crate::quests::families::generated;
use crate::quests::plans::{library_files, stored_library, story};
use crate::support::{Scratch, repository};
use questlab_domains::quests::{self, Family};
use questlab_quests::{Input, Library, Manager, Scores};
use serde_json::{Value, json};

/// `plan` on the export, with `validate` on its plan.
fn solve(library: &Library, scores: Scores) -> (Scratch, Value) {
    let [domain, problem] = library.hddl(scores).unwrap();
    let scratch = Scratch::with(&[("d", &domain), ("p", &problem)]);
    let found = scratch
        .run("plan d p --plan-file plan --json")
        .expect(0, &[]);
    assert!(!found.stderr.contains("warning"), "{found:?}");
    scratch.run("validate d p plan").expect(0, &[]);
    (scratch, found.json())
}

/// The steps of a plan, without the arguments that stand for numbers.
fn steps(found: &Value) -> Vec<String> {
    let plain = |step: &Value| {
        let words = step.as_str().unwrap().trim_matches(['(', ')']).split(' ');
        words
            .filter(|word| !word.starts_with("with-"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    found["plan"]
        .as_array()
        .unwrap()
        .iter()
        .map(plain)
        .collect()
}

fn libraries() -> Vec<Library> {
    let mut libraries: Vec<_> = Family::ALL
        .iter()
        .map(|&family| generated(family, 1, 1))
        .collect();
    libraries.extend(["fairy-tale", "sub-quest-spends-coin"].map(stored_library));
    libraries.push(quests::open("zombie").unwrap());
    libraries
}

fn rude() -> Scores {
    let mut scores = Scores::default();
    scores.set("agreeableness", 0.2).unwrap();
    scores
}

#[test]
fn a_plan_of_the_export_is_a_story_that_the_library_accepts() {
    for library in libraries() {
        let (scratch, found) = solve(&library, rude());
        assert!(!scratch.read("d").contains(":functions"));
        let mut manager = Manager::start(&library, rude()).unwrap().0;
        for action in steps(&found) {
            if manager.ending().is_none() {
                manager.handle(&Input::Event { action }).unwrap();
            }
        }
        assert!(manager.ending().is_some(), "{found}");
    }
}

/// Each action gets a counter, so that the only plans left have the steps of the manager's story.
#[test]
fn the_managers_story_is_a_plan_of_the_export() {
    for library in libraries() {
        let story = story(&library, rude());
        let [mut domain, problem] = library.hddl(rude()).unwrap();
        let mut facts = String::from("(turn t0)");
        let mut turns = String::from("t0");
        let mut tables = String::new();
        for action in domain.clone().split("(:action ").skip(1) {
            let name = action.split_whitespace().next().unwrap();
            let parameters = action
                .split(":parameters (")
                .nth(1)
                .unwrap()
                .split(')')
                .next()
                .unwrap();
            let own = parameters
                .split(' ')
                .filter(|word| word.starts_with('?') && !word.contains("amounts"));
            let own = own.collect::<Vec<_>>().join(" ");
            tables += &format!("(due-{name} ?t {own})");
            let timed = action
                .replacen(":precondition (and", &format!(":precondition (and (exists (?t - tick) (and (turn ?t) (due-{name} ?t {own})))"), 1)
                .replacen(":effect (and", ":effect (and (forall (?t ?u - tick) (when (and (turn ?t) (then ?t ?u)) (and (turn ?u) (not (turn ?t)))))", 1);
            domain = domain.replace(&format!("(:action {action}"), &format!("(:action {timed}"));
        }
        for (turn, step) in story.iter().enumerate() {
            let (name, arguments) = step.split_once(' ').unwrap_or((step, ""));
            facts += &format!(
                "(then t{turn} t{0}) (due-{name} t{turn} {arguments})",
                turn + 1
            );
            turns += &format!(" t{}", turn + 1);
        }
        let types = if domain.contains("(:types") {
            ""
        } else {
            "(:types) "
        };
        let domain = domain
            .replace(
                "(:predicates",
                &format!("{types}(:predicates (turn ?t) (then ?t ?u) {tables}"),
            )
            .replace("(:types", "(:types tick - object");
        let objects = if problem.contains("(:objects") {
            ""
        } else {
            "(:objects) "
        };
        let problem = problem
            .replace("(:htn", &format!("{objects}(:htn"))
            .replace("(:objects", &format!("(:objects {turns} - tick"))
            .replace("(:init", &format!("(:init {facts}"));
        let scratch = Scratch::with(&[("d", &domain), ("p", &problem)]);
        assert_eq!(
            steps(&scratch.run("plan d p --json").expect(0, &[]).json()),
            story
        );
    }
}

#[test]
fn a_quest_keeps_its_objects_and_the_players_conditions() {
    let export = |flags: &str, index: &str| {
        let scratch = library_files(
            "(:constants near far) (:predicates (seen ?x) (done)) (:functions (openness))
            (:action look :parameters (?x) :effect (seen ?x))
            (:action visit :parameters (?x) :precondition (= ?x near) :effect (done))
            (:action tell :precondition (and (seen far) (seen near) (< (openness) 0.8)) :effect (done))",
            "",
            &format!(
                "compounds.visit = 'trip ?x'
                quests.main = {{ operators = ['visit'], goals.g = '(done)' }}
                [quests.trip]
                parameters = '?x'
                operators = ['look', 'tell']
                goals.g = '(done)'
                {index}"
            ),
        );
        let code = scratch
            .run(&format!("quest export . --format hddl --out htn {flags}"))
            .code;
        (scratch, code)
    };
    let (scratch, _) = export("", "objects = ['far']");
    scratch
        .run("plan htn/domain.hddl htn/problem.hddl")
        .expect(0, &["look near", "look far"]);
    scratch.write(
        "htn/problem.hddl",
        &scratch
            .read("htn/problem.hddl")
            .replace("(quest-trip-may-use far)", ""),
    );
    scratch
        .run("plan htn/domain.hddl htn/problem.hddl")
        .expect(11, &[]);
    assert_eq!(export("--score openness=0.9", "").1, 31);
}

#[test]
fn numbers_without_a_bound_stay_numbers() {
    let scratch = library_files(
        "(:predicates (done)) (:functions (gold)) (:action work :effect (increase (gold) 1))
        (:action buy :precondition (>= (gold) 2) :effect (done))",
        "(= (gold) 0)",
        "quests.main = { operators = ['work', 'buy'], goals.g = '(done)' }",
    );
    scratch
        .run("quest export . --format hddl --out htn")
        .expect(0, &["keeps numbers"]);
    assert!(
        scratch
            .read("htn/domain.hddl")
            .contains("(increase (gold) 1)")
    );
}

#[cfg(unix)]
#[test]
fn each_planner_gets_the_forms_that_it_reads_and_the_report_totals_them() {
    let manifest = format!(
        "kind = 'planners'\ntasks = ['libraries', 'htn']\nscores.agreeableness = 0.9
        planners = [{{ preset = 'first' }}, {{ name = 'flat only', preset = 'first', reads = ['pddl'] }},
          {{ name = 'peer', command = ['{}', 'plan', '{{domain}}', '{{problem}}', '--plan-file', '{{plan}}'] }}]",
        env!("CARGO_BIN_EXE_questlab")
    );
    let scratch = Scratch::with(&[("m.toml", &manifest)]);
    scratch
        .run("quest generate --family locks --size 1 --out libraries/castle")
        .expect(0, &[]);
    scratch
        .run("quest export libraries/castle --format hddl --out htn")
        .expect(0, &[]);
    let summary = scratch
        .run("run m.toml --json --out run")
        .expect(0, &[])
        .json();
    // One HDDL file, and the library flat, as its three quests and as HDDL.
    let solved: Vec<_> = (0..3)
        .map(|planner| &summary["planners"][planner]["solved"])
        .collect();
    assert_eq!(json!([summary["tasks"], solved]), json!([6, [6, 1, 5]]));
    let [ours, flat, peer] = &summary["hierarchies"].as_array().unwrap()[..] else {
        panic!("{summary}")
    };
    let cells = summary["cells"].as_array().unwrap().iter();
    let quests = cells.filter(|cell| {
        cell["planner"] == "first" && cell["task"].as_str().unwrap().starts_with("quests/")
    });
    let sum: f64 = quests
        .map(|cell| cell["result"]["cpu_seconds"].as_f64().unwrap().max(0.001))
        .sum();
    assert!((ours["quests"]["cpu_seconds"].as_f64().unwrap() - sum).abs() < 1e-9);
    assert_eq!(
        json!([ours["hddl"]["solved"], flat["winner"], peer["hddl"]]),
        json!([1, null, null])
    );
    assert!(
        scratch
            .read("run/tables/hierarchies.csv")
            .contains("castle,peer,")
    );
}

#[cfg(unix)]
#[test]
#[ignore = "needs Python, with unified-planning and up-aries"]
fn aries_solves_exported_libraries() {
    let paths = [
        "examples/aries.py",
        "tests/quest-libraries/sub-quest-spends-coin",
    ]
    .map(repository);
    let manifest = format!(
        "kind = 'planners'\ntasks = ['errand', {:?}]\ntime_limit = '120s'
        planners = [{{ name = 'aries', reads = ['hddl'], command = ['python3', {:?}, '{{domain}}', '{{problem}}', '{{plan}}'] }}]",
        paths[1], paths[0]
    );
    let scratch = Scratch::with(&[("m.toml", &manifest)]);
    scratch.run("new quests errand").expect(0, &[]);
    let summary = scratch.run("run m.toml --json").expect(0, &[]).json();
    assert_eq!(summary["planners"][0]["solved"], 2, "{summary}");
}
