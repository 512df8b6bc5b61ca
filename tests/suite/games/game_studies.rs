//! The study in the two games, and the population that predicts people.

use crate::planning::real_data::from_environment;
use crate::support::Scratch;
use serde_json::Value;

const SMALL: &str = "--set runs=1 --set agreement.worlds_per_run=1 --set evolution.generations=2 --set evolution.mu=4 --set evolution.lambda=4 --set agreement.worlds=2";

#[test]
fn the_study_evolves_levels_that_the_engines_load_and_win() {
    for game in ["zelda", "platformer"] {
        let scratch = Scratch::new();
        let line = format!("run study --set space={game} {SMALL} --json");
        let summary = scratch
            .run(&format!("{line} --out r"))
            .expect(0, &[])
            .json();
        assert_eq!(summary["evolution"]["won_in_engine"], true);
        assert!(summary["evolution"]["baseline"]["random"].is_f64());
        assert_eq!(
            summary["arms"]["same_size"]["mean_size"],
            summary["arms"]["evolved"]["mean_size"]
        );
        assert_eq!(summary["arms"]["control"]["worlds"], 1);
        scratch
            .run("plan r/worlds/01/domain.pddl r/worlds/01/problem.pddl --plan-file plan")
            .expect(0, &[]);
        scratch
            .run(&format!("{game} run r/levels/01.txt plan"))
            .expect(0, &["win"]);
        assert!(scratch.read("r/report.html").contains("Speedrunner: "));
        assert_eq!(
            scratch
                .run(&format!("{line} --out again --threads 1"))
                .json(),
            summary
        );
    }
}

#[test]
fn a_designers_level_evolves_towards_a_curve_of_frustration() {
    // Its hard gap comes first, and the target wants a calm first half.
    let air = format!("{}\n", "-".repeat(30)).repeat(4);
    let scratch = Scratch::with(&[("mine.txt", &format!("{air}????--------??????-----???????"))]);
    let line = "run study --set space=platformer --set start=mine.txt --set evolution.mix.frustration=1 \
        --set evolution.target_frustration=[0,0.3] --set evolution.generations=8 --set agreement.worlds=1 --set runs=1 --set agreement.worlds_per_run=1 --out r --json";
    let felt = scratch.run(line).expect(0, &[]).json()["evolution"]["best_measured"].clone();
    for (stretch, wanted) in [0.0, 0.3].into_iter().enumerate() {
        assert!(
            (felt[stretch].as_f64().unwrap() - wanted).abs() < 0.1,
            "{felt}"
        );
    }
    assert!(scratch.read("r/levels/01.txt").contains("????"));
}

/// One agent that runs for the goal, and one that never finds it attractive, at three times the weight.
const POPULATION: &str = r#"{ "format": 1, "agents": [], "population": [
    { "name": "runner", "parameters": { "objective": 100, "exploration": 50 } },
    { "name": "idler", "parameters": { "first_wait": 100 }, "weight": 3 } ] }"#;

#[test]
fn a_population_predicts_by_its_weights() {
    let scratch = Scratch::with(&[("agents.json", POPULATION), ("hall.txt", "p.m......0")]);
    let ran = scratch
        .run("agent run agents.json hall.txt --limit 100 --json")
        .expect(0, &[])
        .json();
    assert_eq!(ran["population"]["win_rate"], 0.25);
    assert_eq!(
        (&ran["population"]["ticks"], &ran["population"]["coins"]),
        (&100.0.into(), &0.0.into())
    );
    scratch.write("hall.txt", "p.fff....0");
    let ran = scratch.run("agent run agents.json hall.txt --json").json();
    assert_eq!(ran["population"]["deaths"][0]["y"], 0);
    assert!(ran["population"]["deaths"][0]["share"].as_f64().unwrap() >= 0.75);
}

#[test]
fn where_exploring_is_worth_more_an_agent_passes_a_coin_by() {
    let coins = |value: f64| {
        let agents = format!(
            r#"{{ "format": 1, "agents": [{{ "name": "a", "parameters": {{ "currency": 10, "exploration": 50 }}, "exploration_value": {value} }}] }}"#
        );
        let map = format!(
            "{0}\nx.m.......p{1}0x\nx{1}...........x\n{0}",
            "x".repeat(73),
            ".".repeat(60)
        );
        let scratch = Scratch::with(&[("agents.json", &agents), ("hall.txt", &map)]);
        scratch
            .run("agent run agents.json hall.txt --limit 60 --json")
            .json()["agents"][0]["coins"]
            .clone()
    };
    assert_eq!([coins(0.5), coins(50.0)], [1, 0]);
}

#[test]
fn a_populations_win_rate_counts_in_zelda_and_nowhere_else() {
    let scratch = Scratch::with(&[("agents.json", POPULATION)]);
    let mix = "--set evolution.mix.win_rate=1 --set evolution.agents=agents.json";
    let line = format!("run study --set space=zelda --set start=meadow {mix} {SMALL} --json");
    let best = scratch.run(&line).expect(0, &[]).json()["evolution"].clone();
    let miss = (best["best_measured"][0].as_f64().unwrap() - 0.7).abs();
    assert!((best["best_fitness"].as_f64().unwrap() - 100.0 * (1.0 - miss)).abs() < 1e-6);
    scratch
        .run(&format!("run study --out b {mix}"))
        .expect(31, &["needs the space `zelda`"]);
    scratch
        .run("run study --out b --set start=meadow")
        .expect(31, &["`start` is a level"]);
}

#[test]
#[ignore = "needs the study's traces"]
fn the_population_predicts_left_out_players_on_both_levels() {
    let data = from_environment("QUESTLAB_SHARED").join("data/flower-hunter");
    let line = format!(
        "run persona-agents --json --set encodings=emotion --set evolution.generations=10 --set data={}",
        data.display()
    );
    let summary = Scratch::new().run(&line).expect(0, &[]).json();
    let rows = |by: &'static str| {
        summary["population"]
            .as_array()
            .unwrap()
            .iter()
            .filter(move |row| row["by"] == by)
    };
    assert_eq!(rows("population").count(), 2);
    for (ours, people) in rows("population").zip(rows("people")) {
        let gap = |key: &str, by: f64| {
            let [ours, people] = [ours, people].map(|row: &Value| row[key].as_f64().unwrap());
            (ours - people).abs() / by
        };
        let ticks = people["ticks"].as_f64().unwrap();
        let gaps = [
            gap("win_rate", 0.1),
            gap("ticks", 0.2 * ticks),
            gap("coins", 2.0),
            gap("kills", 2.0),
        ];
        assert!(gaps.iter().all(|&gap| gap <= 1.0), "{ours} {people}");
    }
}
