//! Quests that open themselves, that fail and are tried again, or that need no order.

use super::manager::{event, serve};
use crate::support::Scratch;
use serde_json::json;

fn library(domain: &str, init: &str, quests: &str) -> Scratch {
    Scratch::with(&[
        ("domain.pddl", &format!("(define (domain d) {domain})")),
        (
            "world.pddl",
            &format!("(define (problem p) (:domain d) (:init {init}) (:goal (and)))"),
        ),
        ("quests.toml", quests),
    ])
}

/// The steps that the manager asks for, and how the story ends. It is saved and restored after each.
fn story(scratch: &Scratch) -> (Vec<String>, String) {
    let mut steps = Vec::new();
    let mut replies = serve(scratch, ".", &[json!({ "type": "save" })]);
    while let Some(action) = replies.last().unwrap()["objective"]["action"].as_str() {
        steps.push(action.to_owned());
        assert!(steps.len() < 20, "{steps:?}");
        let restore = json!({ "type": "restore", "saved": replies.last().unwrap()["saved"] });
        replies = serve(
            scratch,
            ".",
            &[restore, event(action), json!({ "type": "save" })],
        );
    }
    (
        steps,
        replies.last().unwrap()["status"].as_str().unwrap().into(),
    )
}

const HERBS: &str = "(:predicates (enough)) (:functions (herbs))
  (:action pick :precondition (< (herbs) 3) :effect (increase (herbs) 1))
  (:action go-on :effect (enough))";

#[test]
fn a_quest_opens_itself_once_the_world_has_changed() {
    let domain = format!("{HERBS} (:action hand-in :precondition (>= (herbs) 3) :effect (enough))");
    let quests = "root = 'gather'\ncompounds = { go-on = 'sort', again = 'gather' }
      [quests.gather]\noperators = ['pick', 'go-on']\ngoals.done = '(enough)'
      [quests.sort]\noperators = ['hand-in', 'again']\ngoals.done = '(enough)'";
    let scratch = library(
        &format!("{domain} (:action again :effect (enough))"),
        "(= (herbs) 3)",
        quests,
    );
    assert_eq!(story(&scratch), (vec!["(hand-in)".into()], "ended".into()));

    let domain = format!("{HERBS} (:action hand-in :precondition (>= (herbs) 3) :effect (enough))");
    let quests = "root = 'gather'\ncompounds = { go-on = 'gather', finish = 'sell' }
      [quests.gather]\noperators = ['pick', 'go-on']\ngoals.full = '(or (enough) (>= (herbs) 99))'
      [quests.sell]\noperators = ['hand-in']\ngoals.done = '(enough)'";
    let scratch = library(
        &format!("{domain} (:action finish :effect (enough))"),
        "(= (herbs) 0)",
        quests,
    );
    // Each round must pick before it opens the next, and then nothing can change the world.
    assert_eq!(
        story(&scratch),
        (vec!["(pick)".into(); 3], "dead-end".into())
    );
}

#[test]
fn quests_that_only_open_each_other_end_at_once() {
    let quests = "root = 'a'\ncompounds = { to-a = 'a', to-b = 'b' }
      [quests.a]\noperators = ['to-b']\ngoals.done = '(won)'\n[quests.b]\noperators = ['to-a']\ngoals.done = '(won)'";
    let scratch = library(
        "(:predicates (won)) (:action to-a :effect (won)) (:action to-b :effect (won))",
        "",
        quests,
    );
    assert_eq!(story(&scratch), (Vec::new(), "dead-end".into()));
    scratch
        .run("quest check . --out pictures")
        .expect(1, &["Dead end"]);
    Scratch::of_fault("quest-opens-itself")
        .run("quest check .")
        .expect(0, &[]);
}

#[test]
fn a_failed_sub_quest_is_tried_again_after_another_has_changed_the_world() {
    let domain = "(:predicates (coin) (ticket) (asked))
      (:action get-ticket :effect (ticket)) (:action beg-ticket :effect (ticket))
      (:action buy :precondition (coin) :effect (ticket)) (:action beg :effect (and (asked) (coin)))";
    let quests = "root = 'cross'\ncompounds = { get-ticket = 'shop', beg-ticket = 'begging' }
      [quests.cross]\noperators = ['get-ticket', 'beg-ticket']\ngoals.done = '(ticket)'
      [quests.shop]\noperators = ['buy']\ngoals.done = '(ticket)'\n[quests.begging]\noperators = ['beg']\ngoals.done = '(asked)'";
    assert_eq!(
        story(&library(domain, "", quests)),
        (vec!["(beg)".into(), "(buy)".into()], "ended".into())
    );
}

#[test]
fn only_independent_sub_quests_are_exported_unordered() {
    let domain = "(:predicates (egg) (milk) (cake) (oven))
      (:action get-egg :effect (egg)) (:action get-milk :effect (milk))
      (:action get-oven :effect (oven)) (:action get-cake :precondition (oven) :effect (cake))
      (:action lay :effect (egg)) (:action pump :effect (milk)) (:action heat :effect (oven)) (:action bake :effect (cake))";
    let mut quests = String::from(
        "root = 'tea'\ncompounds = { get-egg = 'egg', get-milk = 'milk', get-oven = 'oven', get-cake = 'cake' }
         [quests.tea]\noperators = ['get-egg', 'get-milk', 'get-oven', 'get-cake']\ngoals.done = '(and (egg) (milk) (cake))'",
    );
    for (quest, action) in [
        ("egg", "lay"),
        ("milk", "pump"),
        ("oven", "heat"),
        ("cake", "bake"),
    ] {
        quests +=
            &format!("\n[quests.{quest}]\noperators = ['{action}']\ngoals.done = '({quest})'");
    }
    let scratch = library(domain, "", &quests);
    scratch
        .run("quest export . --format hddl --unordered --out htn")
        .expect(0, &[]);
    let text = scratch.read("htn/domain.hddl");
    let errands = ["egg", "milk", "oven", "cake"]
        .map(|name| text.contains(&format!("quest-tea-errand-get-{name}")));
    assert_eq!(errands, [true, true, false, false]);
    scratch
        .run("plan htn/domain.hddl htn/problem.hddl --plan-file plan")
        .expect(0, &[]);
    scratch
        .run("validate htn/domain.hddl htn/problem.hddl plan")
        .expect(0, &[]);
    scratch
        .run("quest export . --unordered")
        .expect(31, &["--format hddl"]);
}
