//! The quest manager, its checker and its protocol.

use crate::support::{Scratch, repository};
use questlab_domains::quests;
use questlab_pddl::{PlanText, Source};
use questlab_quests::{CheckOptions, Event, Input, Manager, Scores, Status};
use questlab_search::Seed;
use rand::RngExt;
use rayon::prelude::*;
use serde_json::{Value, json};

/// The starter library, with some of its text replaced.
fn errand(changes: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.run("new quests").expect(0, &[]);
    for file in ["quests.toml", "domain.pddl"] {
        scratch.write(
            file,
            &changes.iter().fold(scratch.read(file), |text, (from, to)| {
                text.replace(from, to)
            }),
        );
    }
    scratch
}

pub(crate) fn serve(scratch: &Scratch, arguments: &str, messages: &[Value]) -> Vec<Value> {
    let input: String = messages
        .iter()
        .map(|message| format!("{message}\n"))
        .collect();
    let replies = scratch
        .run_with_input(&format!("quest serve {arguments}"), &input)
        .expect(0, &[])
        .stdout;
    replies
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub(crate) fn event(action: &str) -> Value {
    json!({ "type": "event", "action": action })
}

#[test]
fn save_family_gives_figure_7() {
    let verbs = |line: &str| -> Vec<String> {
        let plans = Scratch::new().run(line).expect(0, &[]).json()["plans"].clone();
        let verb = |event: &Value| {
            event
                .as_str()
                .unwrap()
                .trim_matches(['(', ')'])
                .split(' ')
                .next()
                .unwrap()
                .to_owned()
        };
        let plan = |plan: &Value| {
            format!(
                "{} {}",
                plan["quest"].as_str().unwrap(),
                plan["events"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(verb)
                    .collect::<Vec<_>>()
                    .join(" ")
            )
        };
        plans.as_array().unwrap().iter().map(plan).collect()
    };
    assert_eq!(
        verbs("run save-family --json")[..5],
        [
            "save-family take save protect",
            "save-wife go go get go go cure",
            "save-wife go ask give go go cure",
            "save-wife go go kill",
            "save-family escape",
        ]
    );
    assert_eq!(
        verbs("run save-family --json --set scores.agreeableness=0.39")[0],
        "save-family take abandon escape"
    );
}

#[test]
fn the_zombie_library_has_its_26_quests_every_outcome_and_no_dead_end() {
    let library = quests::open("zombie").unwrap();
    let single = library
        .outline()
        .0
        .iter()
        .filter(|quest| quest.goals.len() == 1)
        .count();
    let report = library.check(&CheckOptions::default()).unwrap();
    assert_eq!(
        (report.quests, single, report.coverage.complete),
        (26, 8, true)
    );
    assert_eq!((report.dead_ends, report.undelivered), (vec![], vec![]));
    assert_eq!(
        report
            .endings
            .iter()
            .chain(&report.outcomes)
            .find(|outcome| !outcome.reachable),
        None
    );
}

#[test]
fn the_papers_gap_is_found_and_its_story_replays() {
    let library = quests::open(repository("tests/gap-library")).unwrap();
    let report = library.check(&CheckOptions::default()).unwrap();
    let [dead_end] = &report.dead_ends[..] else {
        panic!("{:#?}", report.dead_ends)
    };
    let (mut manager, _) = Manager::start(
        &library,
        Scores::default().with(&dead_end.story.scores).unwrap(),
    )
    .unwrap();
    for input in &dead_end.story.inputs {
        _ = manager.handle(input).unwrap();
    }
    let scores = manager.scores().named();
    assert_eq!(
        (manager.status(), &dead_end.mishaps[..]),
        (Status::DeadEnd, &["(break-bottle)".to_owned()][..])
    );
    assert!(
        (-0.5..0.5).contains(&scores["mean-agreeableness"]) && scores["mean-neuroticism"] >= 0.5,
        "{scores:?}"
    );
    Scratch::new()
        .run_on(
            "quest check --mishaps 0",
            &[&repository("tests/gap-library")],
        )
        .expect(0, &["Dead ends: 0"]);
}

/// Plays with random scores and mishaps. The lifted validator repeats every action.
fn random_playthroughs(count: u64) {
    let library = quests::open("zombie").unwrap();
    (0..count).into_par_iter().for_each(|seed| {
        let generator = &mut Seed::new(seed).generator();
        let mut manager = Manager::start(&library, Scores::default()).unwrap().0;
        manager
            .handle(&Input::traits(std::array::from_fn(|_| generator.random())))
            .unwrap();
        let mut restored = None;
        let save_at = generator.random_range(0..30);
        let mut start = manager.world();
        let mut taken = String::new();
        for turn in 0..500 {
            let Some(objective) = manager.objective() else {
                break;
            };
            if turn == save_at {
                restored = Some(
                    Manager::restore(
                        &library,
                        &serde_json::from_value(json!(manager.save())).unwrap(),
                    )
                    .unwrap(),
                );
            }
            let mishaps = manager.mishaps();
            let input = match generator.random_range(0..20) {
                0 => Input::behaviours(std::array::from_fn(|_| generator.random_range(-1.0..1.0))),
                1 | 2 if !mishaps.is_empty() => Input::Event {
                    action: mishaps[generator.random_range(..mishaps.len())].0.clone(),
                },
                _ => Input::Event {
                    action: objective.action,
                },
            };
            let events = manager.handle(&input).unwrap();
            if let Some(twin) = &mut restored {
                assert_eq!(twin.handle(&input).unwrap(), events, "seed {seed}");
            }
            if let Input::Event { action } = &input {
                taken += action;
            }
            if manager.status() != Status::Playing || matches!(input, Input::Scores { .. }) {
                let mut expected = start
                    .after(
                        &PlanText::read(&Source::new("story", std::mem::take(&mut taken))).unwrap(),
                    )
                    .unwrap()
                    .start()
                    .0;
                start = manager.world();
                let mut found = start.start().0;
                for facts in [&mut expected, &mut found] {
                    facts.sort();
                }
                assert_eq!(found, expected, "seed {seed}");
            }
        }
        assert_eq!(manager.status(), Status::Ended, "seed {seed}");
    });
}

#[test]
fn random_playthroughs_end_are_valid_and_survive_a_save() {
    random_playthroughs(300);
}

#[test]
#[ignore = "takes half a minute"]
fn so_do_ten_thousand() {
    random_playthroughs(10_000);
}

#[test]
fn faults_in_a_library_are_located() {
    for (from, to, phrases) in [
        (
            "\"shopping ?what\"",
            "\"shoping ?what\"",
            ["no quest `shoping`", "quests.toml:25"],
        ),
        (
            "{ goals = [",
            "{ when = \"(> (agreeableness) 0.2)\", goals = [",
            [
                "no goal order for a player with agreeableness 0.2",
                "quests.toml:6",
            ],
        ),
        (
            "some {what}",
            "some {wat}",
            ["did you mean `?what`", "quests.toml:33"],
        ),
        (
            "\"shopping ?what\"",
            "\"shopping\"",
            ["passes 0", "quests.toml:25"],
        ),
    ] {
        errand(&[(from, to)])
            .run("quest check .")
            .expect(31, &phrases);
    }
}

#[test]
fn a_sub_quest_that_does_not_deliver_is_reported_and_not_retried() {
    let scratch = errand(&[(
        "goals.got-it = \"(has ?what)\"",
        "goals.got-it = \"(in-town)\"",
    )]);
    scratch
        .run("quest check . --out pictures")
        .expect(0, &["`got-it`, does not deliver (has bread)"]);
    assert!(scratch.read("pictures/story.svg").contains("hungry"));
    let ended = scratch
        .run_with_input("quest play . --no-scenes --json", "auto\n")
        .json();
    assert_eq!(ended["played"], json!(["(walk-to-town)", "(sleep)"]));
}

#[test]
fn a_goal_over_budget_says_so() {
    let replies = serve(
        &errand(&[("root =", "max_expansions = 1\nroot =")]),
        ".",
        &[],
    );
    assert_eq!(
        replies[0]["events"][0],
        json!({ "type": "abandoned", "quest": "evening", "goal": "supper", "reason": "over-budget" })
    );
}

#[test]
fn only_changes_that_matter_cause_replanning_at_any_level() {
    let facts = |key: &str, fact: &str| json!({ "type": "facts", key: [fact] });
    let replies = serve(
        &Scratch::new(),
        "zombie --quest save-family",
        &[
            event("(take john anne forest home)"),
            event("GO john home village"),
            facts("remove", "(path village garage)"),
            facts("add", "(path hospital home)"),
            facts("remove", "(path village home)"),
            facts("remove", "(safe home)"),
        ],
    );
    assert!(
        replies[2..5]
            .iter()
            .all(|reply| reply["ok"] == true && reply["events"] == json!([])),
        "{replies:#?}"
    );
    assert_eq!(
        replies[5]["events"][0]["events"][2],
        "(go john hospital home)"
    );
    assert_eq!(
        replies[5]["events"][0]["cause"],
        "(go john village home) has become impossible"
    );

    let scratch = errand(&[(
        "(:action eat :precondition (has bread)",
        "(:action eat :precondition (and (has bread) (not (asleep)))",
    )]);
    let replies = serve(
        &scratch,
        ".",
        &[event("(walk-to-town)"), facts("add", "(asleep)")],
    );
    assert_eq!(
        (
            &replies[2]["events"][1]["goal"],
            &replies[2]["objective"]["action"]
        ),
        (&json!("hungry"), &json!("(buy bread)"))
    );
}

#[test]
fn a_bad_message_gets_an_error_and_changes_nothing() {
    let save = json!({ "type": "save" });
    let bad = [
        json!("hello"),
        json!({ "type": "evnt" }),
        event("(go john forest sea)"),
        event("(hear-the-news)"),
        json!({ "type": "facts", "add": ["(armed)", "(armd)"] }),
        json!({ "type": "scores", "scores": { "openness": 0.9, "neuroticism": 7 } }),
        json!({ "type": "answers", "answers": [1, 2] }),
        json!({ "type": "restore", "saved": {} }),
        json!({ "type": "log", "events": [] }),
    ];
    let replies = serve(
        &Scratch::new(),
        "zombie",
        &[vec![save.clone()], bad.to_vec(), vec![save]].concat(),
    );
    assert!(
        replies[2..=bad.len() + 1]
            .iter()
            .all(|reply| reply["ok"] == false && reply["error"].is_string())
    );
    assert_eq!(replies[1], replies[bad.len() + 2]);
}

#[test]
fn a_save_with_an_unforeseen_fact_restores() {
    let scratch = Scratch::new();
    let state = json!({ "type": "state" });
    let first = serve(
        &scratch,
        "zombie",
        &[
            json!({ "type": "facts", "add": ["(path home sea)"] }),
            json!({ "type": "save" }),
        ],
    );
    let second = serve(
        &scratch,
        "zombie",
        &[
            json!({ "type": "restore", "saved": first[2]["saved"] }),
            state,
            json!({ "type": "save" }),
        ],
    );
    assert!(
        second[2]["facts"]
            .as_array()
            .unwrap()
            .contains(&json!("(path home sea)"))
    );
    assert_eq!(second[3], first[2]);
}

#[test]
fn a_refusal_moves_to_the_next_goal() {
    let library = quests::open("zombie").unwrap();
    let mut manager = Manager::start(&library, Scores::default()).unwrap().0;
    let events = manager
        .handle(&Input::Refuse {
            quest: Some("survive".into()),
        })
        .unwrap();
    assert!(
        matches!(&events[1], Event::Planned { goal, .. } if goal == "island-in-mourning"),
        "{events:?}"
    );
}

#[test]
#[ignore = "needs Python"]
fn the_python_client_plays_to_an_ending() {
    let mut client = std::process::Command::new("python3");
    client
        .arg(repository("examples/quest_client.py"))
        .args([env!("CARGO_BIN_EXE_questlab"), "zombie"]);
    Scratch::new()
        .finish(&mut client)
        .expect(0, &["Load the gun.", "Tomorrow is uncertain"]);
}

#[test]
fn sub_quests_that_undo_each_other_are_a_dead_end() {
    let scratch = Scratch::with(&[
        ("domain.pddl", "(define (domain d) (:predicates (a) (b)) (:action get-a :effect (a)) (:action get-b :effect (b))
            (:action tip-a :effect (and (a) (not (b)))) (:action tip-b :effect (and (b) (not (a)))))"),
        ("world.pddl", "(define (problem p) (:domain d) (:goal (and)))"),
        ("quests.toml", "root = 'both'\ncompounds = { get-a = 'a', get-b = 'b' }\n[quests]
            both = { operators = ['get-a', 'get-b'], goals.done = '(and (a) (b))' }
            a = { operators = ['tip-a'], goals.done = '(a)' }
            b = { operators = ['tip-b'], goals.done = '(b)' }"),
    ]);
    let story = &scratch.run("quest check . --json").expect(1, &[]).json()["dead_ends"][0]["story"];
    assert_eq!(
        serve(&scratch, ".", story["inputs"].as_array().unwrap())
            .pop()
            .unwrap()["status"],
        "dead-end"
    );
}

#[test]
fn a_score_in_an_effect_is_sampled_and_said_to_be() {
    let scratch = errand(&[
        ("(:functions", "(:functions (calm) (openness)"),
        (
            "(:action sleep :effect",
            "(:action read :effect (assign (calm) (openness))) (:action sleep :precondition (> (calm) 0.3) :effect",
        ),
        ("\"sleep\"]", "\"sleep\", \"read\"]"),
    ]);
    scratch
        .run("quest check .")
        .expect(1, &["openness = 0.125", "only sampled"]);
}

#[test]
fn a_sub_quest_whose_parent_is_doomed_is_called_off() {
    let doom = errand(&[
        (
            "(:action sleep :effect",
            "(:action sleep :precondition (not (awake)) :effect",
        ),
        ("(fed) (asleep))\n  (:f", "(fed) (asleep) (awake))\n  (:f"),
    ]);
    let replies = serve(
        &doom,
        ".",
        &[
            event("(walk-to-town)"),
            json!({ "type": "facts", "add": ["(awake)"] }),
            json!({ "type": "facts", "remove": ["(awake)"] }),
        ],
    );
    assert_eq!(
        json!([replies[2]["status"], replies[3]["objective"]["action"]]),
        json!(["dead-end", "(buy bread)"])
    );
}

#[test]
fn a_precondition_can_read_the_current_window() {
    let scratch = errand(&[("(mean-agreeableness)", "(current-agreeableness)")]);
    let mood = |name: &str| json!({ "type": "scores", "scores": { name: 0.9 } });
    for (score, next) in [
        ("mean-agreeableness", "(sleep)"),
        ("current-agreeableness", "(beg bread)"),
    ] {
        let replies = serve(
            &scratch,
            ".",
            &[mood(score), event("(walk-to-town)"), event("(lose-coin)")],
        );
        assert_eq!(replies[3]["objective"]["action"], next);
    }
}
