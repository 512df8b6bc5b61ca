//! Characters beside a player: in quests, under personas and in spaces.

use crate::quests::manager::{event, serve};
use crate::support::Scratch;
use serde_json::{Value, json};

const DOMAIN: &str = "(define (domain market) (:requirements :adl :intentionality) (:types person place)
  (:constants hero - person stall - place)
  (:predicates (at ?p - person ?l - place) (road ?a ?b - place) (gem-there) (has-gem ?p - person) (has-coin ?p - person))
  (:action walk :parameters (?p - person ?a ?b - place) :precondition (and (at ?p ?a) (road ?a ?b))
    :effect (and (not (at ?p ?a)) (at ?p ?b)) :agents (?p))
  (:action take :parameters (?p - person) :precondition (and (at ?p stall) (gem-there))
    :effect (and (not (gem-there)) (has-gem ?p)) :agents (?p))
  (:action buy :parameters (?p - person ?l - place) :precondition (and (at hero ?l) (at ?p ?l) (has-gem ?p) (has-coin hero))
    :effect (and (not (has-gem ?p)) (has-gem hero) (not (has-coin hero)) (has-coin ?p)) :agents (hero ?p)))";
const GREED: &str = "(intends thief (has-gem thief))";
const PERSONAS: &str = "player = 'hero'\nmax_steps = 6\n[measures]\ngem = { counted = 'at-end', formula = '(has-gem hero)' }
  steps = { counted = 'per-step' }\n[personas]\nBuyer = { gem = 10, steps = -1 }\nIdler = { steps = -1 }";

/// The hero is two steps from the gem, and the thief one.
fn market(motives: &str) -> Scratch {
    let problem = format!(
        "(define (problem p) (:domain market) (:objects thief - person home lane - place)
           (:init (at hero home) (has-coin hero) (at thief lane) (road home lane) (road lane stall) (gem-there) {motives})
           (:goal (has-gem hero)))"
    );
    let quests =
        "root = 'fetch'\nplayer = 'hero'\nworld = 'problem.pddl'\ntexts.take = '{p} takes the gem'
      [quests.fetch]\noperators = ['walk', 'take', 'buy']\ngoals.rich = '(has-gem hero)'";
    Scratch::with(&[
        ("domain.pddl", DOMAIN),
        ("problem.pddl", &problem),
        ("quests.toml", quests),
        ("personas.toml", PERSONAS),
    ])
}

fn to_the_stall(scratch: &Scratch, then: &[Value]) -> Vec<Value> {
    let way = ["(walk hero home lane)", "(walk hero lane stall)"].map(event);
    serve(scratch, ".", &[&way, then].concat())
}

#[test]
fn a_character_acts_only_for_a_reason_and_the_game_is_told_it() {
    let idle = to_the_stall(&market(""), &[]);
    assert_eq!(idle[2]["objective"]["action"], "(take hero)");
    let replies = to_the_stall(&market(GREED), &[event("(buy thief stall)")]);
    assert_eq!(
        replies[2]["events"][0],
        json!({ "type": "acted", "character": "thief", "action": "(take thief)", "goal": "(has-gem thief)", "text": "thief takes the gem" })
    );
    assert_eq!(replies[2]["status"], "dead-end");
    assert!(
        replies[3]
            .to_string()
            .contains("thief has no reason to agree"),
        "{}",
        replies[3]
    );
    let puppet = serve(&market(""), ".", &[event("(walk thief lane stall)")]);
    assert!(puppet[1].to_string().contains("a character's step"));
}

#[test]
fn a_character_with_a_motive_agrees_and_a_save_keeps_its_goals() {
    let scratch = market(&format!("{GREED} (intends thief (has-coin thief))"));
    let replies = to_the_stall(&scratch, &[json!({ "type": "save" })]);
    assert_eq!(replies[2]["objective"]["action"], "(buy thief stall)");
    let restore = json!({ "type": "restore", "saved": replies[3]["saved"] });
    assert_eq!(
        serve(&scratch, ".", &[restore, event("(buy thief stall)")])[2]["status"],
        "ended"
    );
    scratch.run("quest check .").expect(0, &[]);
}

#[test]
fn the_check_names_the_character_who_strands_the_player() {
    market("").run("quest check .").expect(0, &[]);
    market(GREED).run("quest check .").expect(
        1,
        &["after thief takes (take thief) towards (has-gem thief)"],
    );
}

#[test]
fn personas_meet_the_same_characters() {
    let buyer = |motives: &str| {
        let ran = market(motives)
            .run("playtest domain.pddl problem.pddl --personas personas.toml --json");
        ran.expect(0, &[]).json()["personas"][0].clone()
    };
    assert_eq!(buyer("")["plan"][2], "(take hero)");
    assert_eq!(buyer(GREED)["measures"]["gem"], 0.0);
    let sold = buyer(&format!("{GREED} (intends thief (has-coin thief))"));
    assert_eq!(
        json!([sold["plan"][2], sold["utility"], sold["optimal"]]),
        json!(["(buy thief stall)", 7.0, true])
    );
    assert_eq!(sold["acts"][1][0]["action"], "(take thief)");
}

#[test]
fn a_space_evolves_motives() {
    let scratch = market("");
    scratch.write("space.toml", "map = { connected = ['road'], at = ['at'] }\n[[gene]]\nname = 'greed'\n[[gene]]\nname = 'thrift'");
    scratch.write(
        "fragments/greed.pddl",
        &format!("(define (fragment greed) (:init {GREED}))"),
    );
    scratch.write(
        "fragments/thrift.pddl",
        "(define (fragment thrift) (:init (intends thief (has-coin thief))))",
    );
    scratch
        .run("compose . greed,thrift --out world")
        .expect(0, &[]);
    assert!(scratch.read("world/problem.pddl").contains(GREED));
    scratch
        .run("playtest world/domain.pddl world/problem.pddl --personas world/personas.toml")
        .expect(0, &["(buy thief stall)"]);
    let settings =
        "--set space=. --set runs=1 --set evolution.generations=3 --set evolution.personas=Buyer";
    scratch
        .run(&format!("run study {settings} --out run"))
        .expect(0, &[]);
    assert!(scratch.read("run/map.svg").contains("Buyer"));
}

#[test]
fn variety_gives_other_plans_by_the_seed_and_only_if_asked_for() {
    let domain = "(define (domain d) (:predicates (at ?l) (road ?a ?b))
      (:action walk :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b)) :effect (and (not (at ?a)) (at ?b))))";
    let world = "(define (problem p) (:domain d) (:objects home wood moor fen bog town)
      (:init (at home) (road home wood) (road wood town) (road home moor) (road moor town) (road home fen) (road fen bog) (road bog town)) (:goal (and)))";
    let first_steps = |variety: &str| {
        let quests = format!(
            "root = 'go'\n{variety}\n[quests.go]\noperators = ['walk']\ngoals.there = '(at town)'"
        );
        let scratch = Scratch::with(&[
            ("domain.pddl", domain),
            ("world.pddl", world),
            ("quests.toml", &quests),
        ]);
        let first = |seed| {
            serve(&scratch, &format!(". --seed {seed}"), &[])[0]["objective"]["action"].to_string()
        };
        assert_eq!(first(1), first(1));
        (1..16)
            .map(first)
            .collect::<std::collections::BTreeSet<_>>()
            .len()
    };
    assert_eq!(
        ["", "variety = 1", "variety = 1.5"].map(first_steps),
        [1, 2, 3]
    );
}
