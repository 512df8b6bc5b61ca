//! The default and the exact engine on worlds of a user's size.

use crate::planning::real_data::from_environment;
use crate::support::suites::{self, Case};
use crate::support::{Scratch, repository};
use questlab_pddl::{PlanText, Source, Verdict};
use questlab_personas::{Ending, Engine, EngineConfig, Playthrough, World};
use questlab_search::Seed;
use rayon::prelude::*;
use serde_json::{Value, json};

/// Every persona's play of every case. The validator checks each that claims to finish.
fn plays(cases: &[Case], config: &EngineConfig) -> Vec<Playthrough> {
    let play_case = |case: &Case| {
        let world = World::new(&case.model, &case.personas).unwrap();
        let play = |persona| {
            let play = world.play(persona, config, Seed::new(1)).unwrap();
            let steps = Source::new("plan", world.task().operator_names(&play.plan).join("\n"));
            let verdict = case.model.validate(&PlanText::read(&steps).unwrap());
            assert_eq!(
                matches!(verdict, Verdict::Valid(_)),
                play.ending == Ending::End
            );
            play
        };
        case.personas
            .select(&[])
            .unwrap()
            .into_iter()
            .map(play)
            .collect::<Vec<_>>()
    };
    cases.par_iter().flat_map_iter(play_case).collect()
}

/// How far each finished play is below the best known.
fn gaps(cases: &[Case], plays: &[Playthrough]) -> Vec<f64> {
    assert!(plays.iter().all(|play| play.ending == Ending::End));
    let best = cases.iter().flat_map(|case| &case.best_known);
    best.zip(plays)
        .map(|(best, play)| best - play.utility)
        .collect()
}

#[test]
fn it_proves_its_plays_of_the_station_and_mcts_finds_no_better() {
    let cases = suites::station(6);
    let guided = plays(&cases, &EngineConfig::new(Engine::Guided));
    assert!(
        guided
            .iter()
            .all(|play| play.is_optimal && play.ending == Ending::End)
    );
    let mut mcts = EngineConfig::new(Engine::Mcts);
    mcts.iterations = 1_000;
    let sampled = plays(&cases, &mcts);
    assert!(
        guided
            .iter()
            .zip(&sampled)
            .all(|(guided, mcts)| guided.utility >= mcts.utility)
    );
}

#[test]
fn with_next_to_no_budget_every_persona_still_finishes_a_large_dungeon() {
    let mut config = EngineConfig::new(Engine::Guided);
    config.iterations = 50;
    let plays = plays(&suites::large_dungeons(3), &config);
    assert!(plays.iter().all(|play| play.ending == Ending::End));
    assert!(
        plays.iter().any(|play| !play.is_optimal),
        "no play needed the fallbacks"
    );
}

#[test]
fn the_exact_engine_proves_every_persona_of_the_keep() {
    let scratch = Scratch::new();
    scratch.run("zelda compile keep --out .").expect(0, &[]);
    let play = "playtest domain.pddl problem.pddl --personas personas.toml --engine exact --json";
    let found = scratch.run(play).expect(0, &[]).json();
    let personas = found["personas"].as_array().unwrap();
    assert_eq!(
        personas.iter().filter(|one| one["optimal"] == true).count(),
        4
    );
    let quickest = scratch
        .run("plan domain.pddl problem.pddl --preset optimal --json")
        .json();
    assert_eq!(
        personas[0]["measures"]["ticks"].as_f64(),
        quickest["cost"].as_f64()
    );
    // The level has seven coins and eight ghosts.
    assert_eq!(
        json!([
            personas[1]["measures"]["coins"],
            personas[2]["measures"]["kills"]
        ]),
        json!([7.0, 8.0])
    );
}

#[test]
fn a_persona_past_its_budget_gives_its_best_play_and_stops_no_other() {
    let scratch = Scratch::new();
    scratch.run("zelda compile keep --out .").expect(0, &[]);
    let files = "domain.pddl problem.pddl --personas personas.toml --engine exact --json";
    let optimum =
        scratch.run(&format!("playtest {files}")).json()["personas"][1]["utility"].clone();
    let cramped = format!("{files} --max-states 300 --only Speedrunner,Collector");
    let found = scratch
        .run(&format!("playtest {cramped}"))
        .expect(12, &["for `Collector`"])
        .json();
    let [runner, collector] = [0, 1].map(|at| &found["personas"][at]);
    assert_eq!(
        json!([found["error"], runner["optimal"], collector["optimal"]]),
        json!(["gave-up", true, false])
    );
    assert_eq!(collector["ending"], "end");
    let number = |value: &Value| value.as_f64().unwrap();
    assert!(number(&collector["utility"]) <= number(&optimum));
    assert!(number(&optimum) <= number(&collector["bound"]));
    let agreement = scratch
        .run(&format!("agreement {cramped}"))
        .expect(12, &[])
        .json();
    assert_eq!(
        agreement["matrix"]["Speedrunner"]["Speedrunner"]["agreed"],
        runner["plan"].as_array().unwrap().len()
    );
}

/// A search to the end from each step would take some billions of steps.
#[test]
fn questions_about_a_very_long_play_do_not_each_search_to_its_end() {
    let scratch = Scratch::new();
    scratch.run("new domain").expect(0, &[]);
    let wanderer = std::fs::read_to_string(repository("tests/faults/wanderer.toml")).unwrap();
    scratch.write("w.toml", &wanderer.replace("3000", "40000"));
    let files = "domain.pddl problem.pddl --personas w.toml --engine exact --json";
    let found = scratch
        .run(&format!("playtest {files} --optimal-actions"))
        .expect(0, &[])
        .json();
    assert_eq!(
        found["personas"][2]["optimal_actions"]
            .as_array()
            .unwrap()
            .len(),
        40_000
    );
    let found = scratch
        .run(&format!("agreement {files}"))
        .expect(0, &[])
        .json();
    assert_eq!(found["matrix"]["Wanderer"]["Wanderer"]["agreed"], 40_000);
}

#[test]
#[ignore = "needs the dungeons"]
fn every_play_of_the_dungeons_is_proved_and_reaches_the_best_known() {
    let cases = suites::dungeons(&from_environment("QUESTLAB_SHARED"));
    for engine in [Engine::Guided, Engine::Exact] {
        let plays = plays(&cases, &EngineConfig::new(engine));
        assert_eq!(
            gaps(&cases, &plays)
                .iter()
                .filter(|&&gap| gap < 1e-6)
                .count(),
            72
        );
        assert!(plays.iter().all(|play| play.is_optimal));
    }
}

#[test]
#[ignore = "needs the competition tasks"]
fn a_speedrunner_finishes_each_competition_task_and_nearly_always_by_a_shortest_play() {
    let cases = suites::competition(&from_environment("QUESTLAB_SHARED"));
    let plays = plays(&cases, &EngineConfig::new(Engine::Guided));
    let gaps = gaps(&cases, &plays);
    assert!(
        plays
            .iter()
            .zip(&gaps)
            .all(|(play, &gap)| gap == 0.0 || gap > 0.0 && !play.is_optimal)
    );
    let shortest = gaps.iter().filter(|&&gap| gap == 0.0).count();
    assert!(
        cases.len() > 50 && 10 * shortest >= 9 * cases.len(),
        "{shortest} of {}",
        cases.len()
    );
}
