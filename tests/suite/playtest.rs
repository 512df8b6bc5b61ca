//! Personas on a domain that is not the temple.

use crate::support::Scratch;

const DOMAIN: &str = "(define (domain mine) (:predicates (out) (deep)) (:functions (gold))
  (:action descend :precondition (not (deep)) :effect (deep))
  (:action dig :precondition (and (deep) (< (gold) 4)) :effect (increase (gold) 2))
  (:action leave :effect (and (out) (not (deep)))))";
const PROBLEM: &str = "(define (problem p) (:domain mine) (:init (= (gold) 0)) (:goal (out)))";
const PERSONAS: &str = r#"
[measures]
wealth = { counted = "at-end", value = "(gold)" }
dark = { counted = "each-state", formula = "(deep)" }
swings = { counted = "per-step", action = "dig" }
steps = { counted = "per-step" }
[personas]
Miner = { wealth = 1, dark = -0.25, swings = -0.5 }
Idler = { steps = -1 }
"#;

pub(crate) fn mine(from: &str, to: &str) -> Scratch {
    Scratch::with(&[
        ("d", DOMAIN),
        ("p", PROBLEM),
        ("personas.toml", &PERSONAS.replacen(from, to, 1)),
    ])
}

#[test]
fn rewards_count_at_the_end_in_each_state_and_per_step() {
    for engine in ["uct --seed 1", "uct --seed 2"] {
        let played = mine("", "")
            .run(&format!("playtest d p --personas personas.toml --engine {engine} --json"))
            .json();
        let [miner, idler] = [0, 1].map(|at| &played["personas"][at]);
        assert_eq!(miner["plan"], serde_json::json!(["(descend)", "(dig)", "(dig)", "(leave)"]));
        assert_eq!(miner["utility"], 4.0 - 3.0 * 0.25 - 2.0 * 0.5);
        assert_eq!((&idler["name"], &idler["utility"]), (&"Idler".into(), &(-1.0).into()));
    }
}

#[test]
fn an_episode_stops_at_the_step_limit_or_at_a_dead_end() {
    let ending = |header: &str| {
        let played = mine("[measures]", header)
            .run("playtest d p --personas personas.toml --only Miner --json");
        played.json()["personas"][0]["ending"].clone()
    };
    assert_eq!(ending("max_steps = 2\n[measures]"), "step-limit");
    let scratch = Scratch::new();
    scratch.run("compose temple q --out .").expect(0, &[]);
    scratch
        .run("playtest domain.pddl problem.pddl --personas personas.toml")
        .expect(0, &["dead end"]);
}

#[test]
fn mistakes_in_a_persona_file_are_located() {
    for (from, to, phrases) in [
        ("(deep)", "(depe)", ["personas.toml:4:", "did you mean `deep`?"]),
        ("\"dig\"", "\"dog\"", ["personas.toml:5:", "did you mean `dig`?"]),
        ("{ wealth", "{ welth", ["personas.toml:8:", "did you mean `wealth`?"]),
        ("formula", "formla", ["personas.toml:4:", "did you mean `formula`?"]),
        ("at-end", "at_end", ["personas.toml:3:", "did you mean `at-end`?"]),
        ("-0.25", "nan", ["personas.toml:8:", "a weight lies between"]),
        ("\n", "format = 2\n", ["personas.toml:1:", "format 2"]),
    ] {
        mine(from, to).run("playtest d p --personas personas.toml").expect(31, &phrases);
    }
}
