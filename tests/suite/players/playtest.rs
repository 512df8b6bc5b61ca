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
    for engine in ["uct", "mcts", "guided", "exact"] {
        let played = mine("", "")
            .run(&format!(
                "playtest d p --personas personas.toml --engine {engine} --json"
            ))
            .json();
        let [miner, idler] = [0, 1].map(|at| &played["personas"][at]);
        assert_eq!(
            miner["plan"],
            serde_json::json!(["(descend)", "(dig)", "(dig)", "(leave)"])
        );
        assert_eq!(miner["utility"], 4.0 - 3.0 * 0.25 - 2.0 * 0.5);
        assert_eq!(
            (&idler["name"], &idler["utility"]),
            (&"Idler".into(), &(-1.0).into())
        );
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
        (
            "(deep)",
            "(depe)",
            ["personas.toml:4:", "did you mean `deep`?"],
        ),
        (
            "\"dig\"",
            "\"dog\"",
            ["personas.toml:5:", "did you mean `dig`?"],
        ),
        (
            "{ wealth",
            "{ welth",
            ["personas.toml:8:", "did you mean `wealth`?"],
        ),
        (
            "formula",
            "formla",
            ["personas.toml:4:", "did you mean `formula`?"],
        ),
        (
            "at-end",
            "at_end",
            ["personas.toml:3:", "did you mean `at-end`?"],
        ),
        ("-0.25", "nan", ["personas.toml:8:", "not a finite number"]),
        (
            "-0.25",
            "1e13",
            ["personas.toml:8:", "a weight lies between"],
        ),
        ("\n", "format = 2\n", ["personas.toml:1:", "format 2"]),
    ] {
        mine(from, to)
            .run("playtest d p --personas personas.toml")
            .expect(31, &phrases);
    }
}

#[test]
fn a_loop_that_raises_the_utility_is_named_and_does_not_hang() {
    let scratch = mine("swings = -0.5", "swings = 0");
    let play = "playtest d p --personas personas.toml --only Miner --json --engine";
    assert_eq!(
        scratch.run(&format!("{play} exact")).json()["personas"][0]["unbounded"],
        false
    );
    scratch.write("d", &DOMAIN.replace("(< (gold) 4)", ""));
    for engine in ["exact", "guided", "mcts"] {
        let played = scratch
            .run(&format!("{play} {engine}"))
            .expect(0, &["`Miner` is unbounded"])
            .json();
        // One step down and 99 swings, all in the dark.
        assert_eq!(
            played["personas"][0]["utility"],
            99.0 * 2.0 - 100.0 * 0.25,
            "{engine}"
        );
    }
    scratch
        .run(&format!("{play} exact --max-states 20"))
        .expect(12, &["more than 20 states", "gave-up"]);
}

#[test]
fn exact_agreement_counts_every_optimal_action_as_agreeing() {
    // Miner goes down, digs twice and leaves. Saver does not mind a step that costs no gold.
    let scratch = mine("Idler", "Saver = { wealth = 1 }\nIdler");
    let found = scratch
        .run("agreement d p --personas personas.toml --engine exact --json")
        .json();
    let agreed = |reference: &str, asked: &str| {
        found["matrix"][reference][asked]["agreed"]
            .as_u64()
            .unwrap()
    };
    assert_eq!(
        [
            agreed("Miner", "Miner"),
            agreed("Miner", "Saver"),
            agreed("Miner", "Idler")
        ],
        [4, 4, 1]
    );
    assert_eq!(agreed("Idler", "Miner"), 0);
    let noisy =
        "agreement d p --personas personas.toml --engine uct --iterations 3 --query-iterations 1";
    let noisy = scratch
        .run(&format!("{noisy} --replicates 20 --json"))
        .json();
    let [lower, mean, upper] = ["ci_lower", "mean", "ci_upper"]
        .map(|key| noisy["between_personas"][key].as_f64().unwrap());
    assert!(lower < mean && mean < upper);
}

#[test]
fn a_manifest_measures_what_the_command_does() {
    let scratch = mine("", "");
    scratch.write("m.toml", "kind = 'agreement'\ndomain = 'd'\nproblems = ['p']\npersonas = 'personas.toml'\nreplicates = 3");
    assert_eq!(
        scratch.run("run m.toml --json").json()["worlds"][0]["agreement"],
        scratch
            .run("agreement d p --personas personas.toml --replicates 3 --json")
            .json()
    );
    scratch
        .run("run m.toml --set space=temple")
        .expect(31, &["either `space` and `genomes`"]);
    scratch
        .run("run agreement --set replicates=2")
        .expect(0, &["agree least in !$acepst"]);
}
