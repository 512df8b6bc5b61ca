//! Quests in a world with chance.

use super::river;
use crate::quests::manager::{event, serve};
use crate::support::Scratch;
use serde_json::json;

fn library(init: &str) -> Scratch {
    let scratch = river(init);
    scratch.write("world.pddl", &scratch.read("problem.pddl"));
    scratch.write("quests.toml", "root = 'cross'\n[quests.cross]\noperators = ['ford', 'climb', 'push-gate']\ngoals.across = '(far)'");
    scratch
}

#[test]
fn the_manager_asks_for_the_safe_way_and_replans_when_the_dice_differ() {
    let events = ["(climb)", "(push-gate #2)", "(push-gate #1)"].map(event);
    let replies = serve(&library("(near) (has-bridge)"), ".", &events);
    let asked: Vec<_> = replies
        .iter()
        .filter_map(|reply| reply["objective"]["action"].as_str())
        .collect();
    assert_eq!(asked, ["(climb)", "(push-gate #1)", "(push-gate #1)"]);
    assert_eq!(replies.last().unwrap()["status"], "ended");
}

#[test]
fn an_event_must_say_which_outcome_came_up() {
    let replies = serve(&library("(near)"), ".", &[event("(ford)")]);
    assert!(
        replies
            .last()
            .unwrap()
            .to_string()
            .contains("has 2 outcomes")
    );
}

#[test]
fn the_check_says_which_outcome_strands_the_player_and_how_often() {
    let found = library("(near)")
        .run("quest check . --json")
        .expect(1, &[])
        .json();
    assert_eq!(
        found["strandings"],
        json!([{ "outcome": "(ford #2)", "probability": 0.25 }])
    );
    assert_eq!(found["dead_ends"][0]["outcomes"], json!(["(ford #2)"]));
    assert_eq!(
        found["dead_ends"][0]["causes"],
        json!(["the outcome (ford #2)"])
    );
    let found = library("(near) (has-bridge)")
        .run("quest check . --json")
        .expect(0, &[])
        .json();
    assert_eq!(found["strandings"], json!([]));
}
