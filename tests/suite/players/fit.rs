//! Fitting a persona to synthetic plays whose weights are known.

use crate::planning::real_data::from_environment;
use crate::support::{Scratch, model, repository};
use questlab_pddl::Source;
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

/// A play of the persona `True`, with one step in ten taken at random.
fn synthetic_play(
    scratch: &Scratch,
    [domain, problem]: [&str; 2],
    personas: &str,
    generator: &mut Generator,
) -> String {
    let mut model = model(&scratch.read(domain), &scratch.read(problem));
    let personas = Personas::read(&Source::new("personas", personas), &mut model).unwrap();
    let persona = personas.select(&["True".into()]).unwrap()[0];
    let world = World::new(&model, &personas).unwrap();
    let task = world.task();
    let mut state = task.initial_state();
    let mut steps = Vec::new();
    loop {
        let mut options = world
            .optimal_actions(persona, &EngineConfig::new(Engine::Exact), &steps)
            .unwrap()
            .pop()
            .unwrap();
        if options.is_empty() {
            return task.operator_names(&steps).join("\n");
        } else if generator.random_bool(0.1) {
            task.applicable(state.view(), &mut options);
        }
        steps.push(*options.choose(generator).unwrap());
        task.apply(&mut state, steps[steps.len() - 1]);
    }
}

/// Three evenings at the manor, with `count` plays of each as `WORLD/NUMBER.txt`. `true.toml` has the
/// weights behind them.
fn manor(weights: &str, count: usize) -> Scratch {
    let scratch = Scratch::new();
    let generator = &mut Seed::new(1).generator();
    for (name, genome) in [
        (
            "a",
            "study-clue,attic-clue,parlour-cake,cellar-cake,shed-guest,portrait-1",
        ),
        (
            "b",
            "cellar-clue,shed-clue,kitchen-cake,garden-cake,hall-guest,study-guest",
        ),
        (
            "c",
            "attic-clue,kitchen-cake,cellar-cake,kitchen-guest,shed-guest",
        ),
    ] {
        let space = repository("benches/spaces/manor");
        scratch
            .run_on(&format!("compose --out {name}"), &[&space, genome.as_ref()])
            .expect(0, &[]);
        let truth = format!(
            "{}True = {{ {weights} }}\n",
            scratch.read("a/personas.toml")
        );
        scratch.write("true.toml", &truth);
        for number in 0..count {
            let play = synthetic_play(
                &scratch,
                ["a/domain.pddl", &format!("{name}/problem.pddl")],
                &truth,
                generator,
            );
            scratch.write(&format!("{name}/{number}.txt"), &play);
        }
    }
    scratch
}

fn plays(world: &str, numbers: std::ops::Range<usize>) -> String {
    numbers
        .map(|number| format!("{world}/{number}.txt "))
        .collect()
}

fn fit(scratch: &Scratch, count: usize, flags: &str) -> Value {
    let plays = ["a", "b", "c"]
        .map(|world| format!("--plays-of {world}/problem.pddl {}", plays(world, 0..count)))
        .concat();
    let line =
        "fit a/domain.pddl a/problem.pddl b/problem.pddl c/problem.pddl --personas a/personas.toml";
    scratch
        .run(&format!("{line} {plays} --out fitted.toml --json {flags}"))
        .expect(0, &[])
        .json()
}

/// The share of the steps of these plays of each world that a persona would take too.
fn agreement(scratch: &Scratch, file: &str, persona: &str, numbers: std::ops::Range<usize>) -> f64 {
    let [mut agreed, mut steps] = [0.0; 2];
    for world in ["a", "b", "c"] {
        let line = format!(
            "agreement a/domain.pddl {world}/problem.pddl --personas {file} --only {persona} --json"
        );
        let found = scratch
            .run(&format!("{line} --plays {}", plays(world, numbers.clone())))
            .json();
        for play in found["recorded"].as_array().unwrap() {
            agreed += play["agree"][persona].as_f64().unwrap();
            steps += play["steps"].as_f64().unwrap();
        }
    }
    agreed / steps
}

#[test]
fn the_fit_predicts_new_plays_within_two_points_of_the_true_weights() {
    for weights in [
        "out = 5, clues = 0.4, cakes = 1, steps = -0.1",
        "out = 5, clues = 2, cakes = 0.2, rumours = 0.7, steps = -0.15",
    ] {
        let scratch = manor(weights, 8);
        let found = fit(&scratch, 4, "");
        let truth = agreement(&scratch, "true.toml", "True", 4..8);
        assert!(
            (agreement(&scratch, "fitted.toml", "Fitted", 4..8) - truth).abs() <= 0.02,
            "{found:#}"
        );
        let share = |shares: &Value| shares["agreement"].as_f64().unwrap();
        assert!(
            (share(&found["left_out"]) - agreement(&scratch, "true.toml", "True", 0..4)).abs()
                <= 0.02,
            "{found:#}"
        );
        assert_eq!(
            share(&found["personas"]["Sleuth"]),
            agreement(&scratch, "true.toml", "Sleuth", 0..4)
        );
        assert!(found["random"].as_f64().unwrap() < 0.5);
        let undetermined = found["undetermined"].as_array().unwrap();
        assert!(
            undetermined.contains(&json!("portraits")) && !undetermined.contains(&json!("steps"))
        );
    }
}

#[test]
fn plays_of_a_player_who_wants_nothing_are_predicted_no_better_than_by_chance() {
    let scratch = manor("", 4);
    let found = fit(&scratch, 4, "--threads 1");
    let gain =
        found["left_out"]["ties_split"].as_f64().unwrap() - found["random"].as_f64().unwrap();
    assert!(gain < 0.03, "{found:#}");
    assert_eq!(found, fit(&scratch, 4, "--threads 3"));
}

#[test]
fn a_play_goes_to_the_one_problem_that_it_fits_and_no_file_is_replaced_unasked() {
    let scratch = manor("", 0);
    let to_the_gate = "(walk hall parlour) (walk parlour garden) (walk garden gate)";
    scratch.write("any.txt", &format!("(walk porch hall) {to_the_gate}"));
    scratch.write(
        "of-b.txt",
        &format!("(walk porch hall) (chat hall-guest hall) {to_the_gate}"),
    );
    scratch.write("of-none.txt", "(walk porch gate)");
    let fit = |flags: &str| {
        scratch.run(&format!(
            "fit a/domain.pddl a/problem.pddl b/problem.pddl --personas a/personas.toml {flags}"
        ))
    };
    fit("--plays of-b.txt --out f.toml").expect(0, &["none can be left out", "do not determine"]);
    fit("--plays any.txt --out f.toml").expect(31, &["any.txt", "fits both", "--plays-of"]);
    fit("--plays of-none.txt --out f.toml").expect(31, &["of-none.txt", "fits none"]);
    fit("--plays-of any.txt of-b.txt --out f.toml")
        .expect(31, &["must begin with one of the problems"]);
    fit("--plays of-b.txt --out a/personas.toml").expect(31, &["--force"]);
    assert!(scratch.read("a/personas.toml").contains("Sleuth"));
}

#[test]
#[ignore = "needs the maps of MiniDungeons"]
fn the_killers_plays_of_minidungeons_give_a_persona_as_good_as_the_killer() {
    let data = from_environment("QUESTLAB_SHARED").join("data/minidungeons");
    // All six maps with the default search take minutes.
    let maps = [0, 2, 4];
    let mut files = vec![data.join("personas.toml"), data.join("fixed.pddl")];
    files.extend(maps.map(|map| data.join(format!("map{map}.pddl"))));
    files.push("--plays".into());
    files.extend(maps.map(|map| data.join(format!("plays/map{map}-killer.txt"))));
    let files: Vec<_> = files.iter().map(|file| &**file).collect();
    let found = Scratch::new()
        .run_on(
            "fit --json --query-iterations 300 --out fitted.toml --personas",
            &files,
        )
        .json();
    let [fitted, truth] = [&found["left_out"], &found["personas"]["Killer"]]
        .map(|shares| shares["agreement"].as_f64().unwrap());
    assert!((fitted - truth).abs() <= 0.02, "{found:#}");
}

#[test]
fn a_fitted_agent_is_never_further_from_the_plans_than_doing_nothing() {
    let scratch = Scratch::of_fault("check-out-of-time");
    scratch.write("one.plan", "(lie-down g9 b7)");
    scratch.write("other.plan", "(lie-down g5 b3)");
    let found = scratch
        .run("agent fit domain.pddl problem.pddl one.plan other.plan --generations 1 --json")
        .expect(0, &[])
        .json();
    assert_eq!([&found["distance"], &found["baseline"]], [1.0, 1.0]);
}
