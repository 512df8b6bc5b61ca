//! The manager's choice of plans: it keeps what parents need, and wastes no steps.

use crate::support::{Scratch, repository};
use questlab_domains::quests;
use questlab_quests::{Input, Library, Manager, Scores, Status};

pub(crate) fn stored_library(name: &str) -> Library {
    quests::open(repository("tests/quest-libraries").join(name)).unwrap()
}

/// A library from the body of its domain, its initial state and its index. The root is `main`.
pub(crate) fn library_files(domain: &str, init: &str, index: &str) -> Scratch {
    Scratch::with(&[
        (
            "domain.pddl",
            &format!("(define (domain d) (:requirements :adl :fluents) {domain})"),
        ),
        (
            "world.pddl",
            &format!("(define (problem p) (:domain d) (:init {init}) (:goal (and)))"),
        ),
        ("quests.toml", &format!("root = 'main'\n{index}")),
    ])
}

fn library(domain: &str, init: &str, index: &str) -> Library {
    quests::open(library_files(domain, init, index).path("")).unwrap()
}

/// The steps of an obedient player, who saves and restores before each. The story must end.
pub(crate) fn story(library: &Library, scores: Scores) -> Vec<String> {
    let mut manager = Manager::start(library, scores).unwrap().0;
    let mut steps = Vec::new();
    while let Some(objective) = manager.objective() {
        manager = Manager::restore(library, &manager.save()).unwrap();
        steps.push(objective.action.trim_matches(['(', ')']).to_owned());
        manager
            .handle(&Input::Event {
                action: objective.action,
            })
            .unwrap();
    }
    assert_eq!(manager.status(), Status::Ended, "{steps:?}");
    steps
}

#[test]
fn a_sub_quest_takes_the_free_way_when_its_parent_needs_the_coin() {
    let steps = story(&stored_library("sub-quest-spends-coin"), Scores::default());
    assert_eq!(steps, ["work", "makex", "buyy", "fin"]);
}

#[test]
fn it_spends_as_much_as_its_parent_can_spare() {
    for (toll, expected) in [
        ("(>= (gold) 2)", &["buy", "cross"][..]),
        ("(> (gold) 2)", &["haggle", "buy-cheap", "cross"]),
        ("(>= (gold) 6)", &["haggle", "buy-cheap", "cross"]),
        ("(> (* 3 (gold)) 18)", &["haggle", "plead", "beg", "cross"]),
    ] {
        let library = library(
            &format!(
                "(:predicates (rope) (haggled) (pitied) (across)) (:functions (gold))
                (:action get-rope :effect (rope))
                (:action buy :effect (and (rope) (decrease (gold) 8)))
                (:action haggle :effect (haggled))
                (:action buy-cheap :precondition (haggled) :effect (and (rope) (decrease (gold) 4)))
                (:action plead :precondition (haggled) :effect (pitied))
                (:action beg :precondition (pitied) :effect (rope))
                (:action cross :precondition (and (rope) {toll}) :effect (across))"
            ),
            "(= (gold) 10)",
            "compounds.get-rope = 'rope'
            quests.main = { operators = ['get-rope', 'cross'], goals.g = '(across)' }
            quests.rope = { operators = ['buy', 'haggle', 'buy-cheap', 'plead', 'beg'], goals.g = '(rope)' }",
        );
        assert_eq!(story(&library, Scores::default()), expected, "{toll}");
    }
}

#[test]
fn it_wins_back_two_things_for_a_grandparent_and_leaves_the_walk_home_to_it() {
    let library = library(
        "(:predicates (home) (gem) (ring) (seal) (pawned) (rope) (boat) (done))
        (:action get-boat :effect (boat))
        (:action get-rope :effect (rope))
        (:action leave :precondition (home) :effect (not (home)))
        (:action return :effect (home))
        (:action rig :precondition (rope) :effect (boat))
        (:action pawn :precondition (and (not (home)) (gem) (ring))
          :effect (and (rope) (pawned) (not (gem)) (not (ring))))
        (:action steal-gem :precondition (and (not (home)) (pawned)) :effect (gem))
        (:action steal-ring :precondition (and (not (home)) (pawned) (gem)) :effect (ring))
        (:action sign :precondition (and (home) (boat)) :effect (seal))
        (:action wed :precondition (and (seal) (gem) (ring)) :effect (done))",
        "(home) (gem) (ring)",
        "compounds = { get-boat = 'boat', get-rope = 'rope' }
        quests.main = { operators = ['get-boat', 'return', 'sign', 'wed'], goals.g = '(done)' }
        quests.boat = { operators = ['get-rope', 'rig'], goals.g = '(boat)' }
        quests.rope = { operators = ['leave', 'return', 'pawn', 'steal-gem', 'steal-ring'], goals.g = '(rope)' }",
    );
    assert_eq!(
        story(&library, Scores::default()),
        [
            "leave",
            "pawn",
            "steal-gem",
            "steal-ring",
            "rig",
            "return",
            "sign",
            "wed"
        ]
    );
}

#[test]
fn the_fairy_tale_fetches_the_sword_before_it_walks_to_the_bridge() {
    let mut scores = Scores::default();
    scores.set("agreeableness", 0.2).unwrap();
    let steps = story(&stored_library("fairy-tale"), scores);
    let first = |step: &str| steps.iter().position(|taken| taken == step).unwrap();
    assert!(
        steps.len() <= 28 && first("forge") < first("walk forest bridge"),
        "{steps:#?}"
    );
    Scratch::new()
        .run_on(
            "quest check --mishaps 0",
            &[&repository("tests/quest-libraries/fairy-tale")],
        )
        .expect(
            0,
            &[
                "`get-sword` does not say that its sub-quest can undo (at ",
                "quests.toml:44",
            ],
        );
}

#[test]
fn a_sub_quest_moves_up_only_as_far_as_it_can_be_done() {
    // The sub-quest needs the key, and its operator does not say so.
    let library = library(
        "(:constants hall yard gate) (:predicates (at ?p) (way ?a ?b) (key) (oil) (out))
        (:action walk :parameters (?a ?b) :precondition (and (at ?a) (way ?a ?b))
          :effect (and (at ?b) (not (at ?a))))
        (:action take-key :precondition (at hall) :effect (key))
        (:action open-chest :precondition (and (at hall) (key)) :effect (oil))
        (:action unlock :precondition (and (at gate) (key) (oil)) :effect (out))
        (:action fetch-oil :effect (oil))",
        "(at hall) (way hall yard) (way yard hall) (way yard gate) (way gate yard)",
        "compounds.fetch-oil = 'oil'
        quests.main = { operators = ['take-key', 'walk', 'fetch-oil', 'unlock'], goals.g = '(out)' }
        quests.oil = { operators = ['walk', 'open-chest'], goals.g = '(oil)' }",
    );
    assert_eq!(
        story(&library, Scores::default()),
        [
            "take-key",
            "open-chest",
            "walk hall yard",
            "walk yard gate",
            "unlock"
        ]
    );
}
