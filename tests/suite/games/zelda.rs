//! The Zelda-like game, its traces and its agents.

use crate::support::Scratch;
use questlab_domains::zelda::{BUNDLED, Command, Level, PAPER_PARAMETERS, ZeldaGame, ZeldaOutcome};
use questlab_pddl::Source;
use questlab_personas::agent::Fitting;
use questlab_personas::traces::{Batch, Trace};
use questlab_search::Seed;
use questlab_search::evolution::{Evolution, Maximise};
use serde_json::json;

const RIGHT: Command = Command {
    direction: [1, 0],
    attacks: 0,
};

fn level(map: &str) -> Level {
    Level::read(&Source::new("map", map)).unwrap()
}

#[test]
fn walls_items_and_the_goal_act_where_their_boxes_say() {
    // The coin starts at x = 64 and the goal at 100, so the 30-wide player meets them at 35 and 75.
    let corridor = level("p;.;.;m;.;0\r\n");
    assert_eq!(
        [6, 7].map(|ticks| ZeldaGame::replay(&corridor, &vec![RIGHT; ticks]).1.coins),
        [0, 1]
    );
    let (positions, game) = ZeldaGame::replay(&corridor, &[RIGHT; 30]);
    assert_eq!((positions.len(), game.outcome), (15, ZeldaOutcome::Win));
    assert_eq!(
        ZeldaGame::replay(&level("p..x.0"), &[RIGHT; 30]).1.position,
        [30, 0]
    );
    assert_eq!(
        level("p..m.....0")
            .pursuits(&[[Command::default(); 10], [RIGHT; 10], [RIGHT; 10]].concat()),
        [5, 2, 0]
    );
}

#[test]
fn a_ghost_bites_the_idle_and_dies_to_five_hits() {
    let haunted = level("p....f........0");
    let swing = Command {
        direction: [0, 0],
        attacks: 1,
    };
    // It starts 100 away, comes one pixel a tick, and overlaps at 29.
    assert_eq!(
        [70, 71].map(
            |ticks| ZeldaGame::replay(&haunted, &vec![Command::default(); ticks])
                .1
                .hp
        ),
        [100, 95]
    );
    let fought = ZeldaGame::replay(&haunted, &[swing; 200]).1;
    assert_eq!((fought.kills, fought.hp), (1, 100));
}

#[test]
fn a_plan_for_each_bundled_level_wins_in_the_engine() {
    for (name, _) in BUNDLED {
        let scratch = Scratch::new();
        scratch
            .run(&format!("zelda compile {name} --out ."))
            .expect(0, &[]);
        scratch
            .run("plan domain.pddl problem.pddl --plan-file plan")
            .expect(0, &[]);
        scratch
            .run(&format!("zelda run {name} plan"))
            .expect(0, &["win"]);
        let collector = scratch.run("playtest domain.pddl problem.pddl --personas personas.toml --only Collector --iterations 300 --json").json()["personas"][0].clone();
        scratch.write(
            "plan",
            &collector["plan"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(|step| step.as_str())
                .collect::<String>(),
        );
        let played = scratch
            .run(&format!("zelda run {name} plan --json"))
            .expect(0, &[])
            .json();
        assert!(
            played["coins"].as_f64().unwrap() >= collector["measures"]["coins"].as_f64().unwrap(),
            "{name}"
        );
    }
}

#[test]
fn an_agent_is_not_drawn_by_what_it_has_not_seen() {
    let corridor = |end: &str| {
        level(&format!(
            "{0}\nx{1}p{1}{end}x\nx{1}.{1}..x\n{0}",
            "x".repeat(85),
            ".".repeat(40)
        ))
    };
    let first_ticks = |end| corridor(end).play_agent(&[100, 0, 100, 0, 50], 60).commands;
    assert_eq!(first_ticks("m0"), first_ticks("0."));
    assert_eq!(
        corridor("m0")
            .play_agent(&[100, 0, 100, 0, 50], 2_000)
            .outcome,
        ZeldaOutcome::Win
    );
}

#[test]
fn evolution_recovers_a_known_agent() {
    let crypt = Level::open("crypt").unwrap();
    let behaviour = |parameters: &[u8]| {
        Trace::new(
            crypt
                .play_agent(parameters, 3_000)
                .commands
                .iter()
                .map(|command| command.symbol())
                .collect(),
            Vec::new(),
        )
        .behaviour()
    };
    let (known, (space, config)) = (
        Batch::new(&[&behaviour(&[30, 70, 85, 10, 55])]),
        Fitting::default().search(PAPER_PARAMETERS.len()),
    );
    let mut evolution = Evolution::new(
        space,
        Maximise(|parameters: &Vec<u8>| -known.mean_distance(&behaviour(parameters))),
        config,
        Seed::new(1),
    );
    let mut best = (0..100).map(|_| {
        evolution
            .step()
            .map(|()| *evolution.member(evolution.population()[0]).1)
            .unwrap()
    });
    assert!(best.any(|fitness| fitness == 0.0));
    assert!(known.mean_distance(&behaviour(&[50; 5])) > 100.0);
}

#[test]
fn an_agent_learns_a_persona_in_a_pddl_world() {
    let scratch = Scratch::new();
    scratch
        .run("compose temple !$acepst --out .")
        .expect(0, &[]);
    scratch.write("any.json", r#"{ "format": 1, "agents": [{ "name": "a", "parameters": { "attack": 90, "take": 60, ":goal": 40, ":exploration": 100 } }] }"#);
    let known = scratch
        .run("agent run any.json domain.pddl problem.pddl --json")
        .json()["agents"][0]["plan"]
        .clone();
    assert!(known.to_string().contains("(attack"), "{known}");
    scratch.write(
        "plan",
        &known
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|step| step.as_str())
            .collect::<String>(),
    );
    scratch
        .run("agent fit domain.pddl problem.pddl plan --generations 5 --out fit.json")
        .expect(0, &["is 0.00"]);
    assert_eq!(
        scratch
            .run("agent run fit.json domain.pddl problem.pddl --json")
            .json()["agents"][0]["plan"],
        known
    );
}

#[test]
fn a_damaged_trace_is_named_with_its_line() {
    let file = |kind: &str| format!("First_Study/Pleasure/Traces_{kind}_Level3_a_1.txt");
    let scratch = Scratch::with(&[
        ("Maps/Level3.csv", "p;.;0"),
        ("First_Study/Pleasure/Answers_a_1.txt", "ignored"),
        (&file("Actions"), "[]\n[0, 'ad', 'dd', ' ']\n[1]\n[2]\n"),
        (&file("Position"), "0_0\n0_0\n5_0\n10_0\n"),
        (&file("Pleasure"), "0\n1\n"),
    ]);
    scratch
        .run("traces replay .")
        .expect(0, &["4  win", "1 of 1"]);
    scratch.write(&file("Position"), "0_0\n0_0\n5_0\n15_0\n");
    scratch
        .run("traces replay .")
        .expect(1, &["differ from tick 3"]);
    for (actions, cause) in [
        ("[]\n[0]\n[2]\n[3]", "a line may be missing"),
        ("[]\n[0]\n[1, 'qd']\n[2]", "key event"),
        ("[]\n[0]\n[1]\n", "3 actions and 4 positions"),
    ] {
        scratch.write(&file("Actions"), actions);
        scratch
            .run("traces replay .")
            .expect(31, &[cause, "Actions_Level3_a_1.txt:3"]);
    }
    assert_eq!(
        scratch.run("traces replay . --skip-damaged --json").json()["damaged"][0]["line"],
        3
    );
}

#[test]
fn any_games_table_is_clustered_and_a_lack_of_convergence_is_told() {
    let traces = [
        ("a", "llllllll"),
        ("b", "lllllllj"),
        ("c", "jlllllll"),
        ("x", "rrrrrrrr"),
        ("y", "rrrjrrrr"),
        ("z", "rrrrrrr"),
    ];
    let rows: String = traces
        .iter()
        .flat_map(|(player, keys)| keys.chars().map(move |key| format!("{player};{key};0,5\n")))
        .collect();
    let scratch = Scratch::with(&[("t.csv", &format!("Player;Action;Emotion\n{rows}"))]);
    let found = scratch
        .run("traces cluster t.csv --json")
        .expect(0, &[])
        .json();
    assert_eq!(
        json!([
            found["clusters"][0]["members"],
            found["clusters"][1]["members"]
        ]),
        json!([["a", "b", "c"], ["x", "y", "z"]])
    );
    scratch
        .run("traces cluster t.csv --encoding mixed --max-iterations 3")
        .expect(0, &["did not converge"]);
}

#[test]
fn the_manifest_says_that_it_is_synthetic_and_its_agents_play_a_new_level() {
    let scratch = Scratch::new();
    scratch.run("run persona-agents --set evolution.generations=1 --set evolution.population=6 --set encodings=mixed,pursuits --out r").expect(0, &["synthetic"]);
    scratch
        .run("agent run r/agents.json keep --limit 500 --out routes.svg")
        .expect(0, &["extended/mixed-1", "paper/pursuits-1"]);
}
