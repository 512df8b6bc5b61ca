//! Personas who maximise their expected utility.

use super::{assert_close, river};
use crate::support::random_chance::ChanceTask;
use crate::support::{Scratch, model};
use questlab_pddl::Source;
use questlab_personas::{Engine, EngineConfig, Personas, Playthrough, World};
use questlab_search::Seed;
use serde_json::json;

fn play(twin: &ChanceTask, config: &EngineConfig) -> Playthrough {
    let mut model = model(&twin.domain(true), &twin.problem());
    let personas = Personas::read(&Source::new("personas", twin.personas()), &mut model).unwrap();
    let world = World::new(&model, &personas).unwrap();
    world
        .play(personas.select(&[]).unwrap()[0], config, Seed::new(1))
        .unwrap()
}

#[test]
fn the_default_engine_proves_what_value_iteration_finds() {
    for seed in 0..100 {
        let twin = ChanceTask::new(seed);
        let play = play(&twin, &EngineConfig::new(Engine::Guided));
        let text = twin.domain(true) + &twin.problem();
        assert_close(play.utility, twin.expected_utility(), &text);
        assert!(play.is_optimal, "{text}");
    }
}

#[test]
fn the_samplers_come_near_and_never_claim_more() {
    for engine in [Engine::Uct, Engine::Mcts] {
        let mut config = EngineConfig::new(engine);
        config.iterations = 500;
        let mut gap = 0.0;
        let mut over_quitting = 0.0;
        for seed in 0..8 {
            let twin = ChanceTask::new(seed);
            let play = play(&twin, &config);
            let least = play.forecast.map_or(play.utility, |it| it.utility.lower);
            assert!(least < twin.expected_utility() + 1e-6 && !play.is_optimal);
            gap += twin.expected_utility() - play.utility;
            over_quitting += twin.expected_utility() + 0.2;
        }
        assert!(
            gap < 0.25 * over_quitting,
            "{engine:?} loses {gap} of {over_quitting}"
        );
    }
}

/// One persona for whom steps are dear, and two with the same taste for safety.
fn crossing() -> Scratch {
    let scratch = river("(near) (has-bridge)");
    scratch.write(
        "personas.toml",
        "end = '(not (or (near) (on-bridge)))'
         [measures]\nacross = { counted = 'at-end', formula = '(far)' }\nsteps = { counted = 'per-step' }
         [personas]\nHasty = { across = 4, steps = -1 }\nPatient = { across = 4, steps = -0.1 }\nCalm = { across = 8, steps = -0.2 }",
    );
    scratch
}

const FILES: &str = "domain.pddl problem.pddl --personas personas.toml --json";

#[test]
fn a_playtest_gives_the_win_rate_and_the_spread() {
    let found = crossing()
        .run(&format!("playtest {FILES}"))
        .expect(0, &[])
        .json();
    let [hasty, patient, calm] = &found["personas"].as_array().unwrap()[..] else {
        panic!("{found}");
    };
    let figures =
        |one: &serde_json::Value| json!([one["utility"], one["win_rate"], one["optimal"]]);
    assert_eq!(figures(hasty), json!([2.0, 0.75, true]));
    assert_eq!(figures(patient), json!([3.7, 1.0, true]));
    assert_close(
        hasty["spread"]["deviation"].as_f64().unwrap(),
        3.0_f64.sqrt(),
        "4 times a coin of 3 to 1",
    );
    assert_eq!(patient["plan"], calm["plan"], "they meet the same dice");
}

#[test]
fn agreement_is_about_the_choice_and_not_its_outcome() {
    let found = crossing()
        .run(&format!("agreement {FILES}"))
        .expect(0, &[])
        .json();
    assert_eq!(found["matrix"]["Patient"]["Calm"]["mean"], 1.0);
    assert_eq!(found["matrix"]["Patient"]["Patient"]["mean"], 1.0);
    assert!(
        found["matrix"]["Patient"]["Hasty"]["mean"]
            .as_f64()
            .unwrap()
            < 1.0
    );
}

#[test]
fn a_fit_tells_those_who_ford_from_those_who_climb() {
    let scratch = crossing();
    let first_step = |plays: [&str; 2]| {
        for number in 0..8 {
            scratch.write(&number.to_string(), plays[number % 2]);
        }
        scratch
            .run(&format!(
                "fit {FILES} --plays 0 1 2 3 4 5 6 7 --out fitted.toml --force"
            ))
            .expect(0, &[]);
        let played = scratch
            .run("playtest domain.pddl problem.pddl --personas fitted.toml --json")
            .json();
        played["personas"][0]["plan"][0]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert!(first_step(["(ford #1)", "(ford #2)"]).starts_with("(ford"));
    assert_eq!(
        first_step([
            "(climb) (push-gate #1)",
            "(climb) (push-gate #2) (push-gate #1)"
        ]),
        "(climb)"
    );
}
