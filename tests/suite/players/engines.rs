//! The exact engine against brute force, and the other engines against it.

use crate::games::temple::{TEMPLE, random_genomes};
use crate::support::brute_force::{BruteForce, Counted};
use crate::support::random_task::{DIALECTS, RandomTask};
use crate::support::{model, random_dungeon};
use questlab_domains::Genome;
use questlab_pddl::{Model, Source};
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_search::Seed;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

/// How much a case put to the test.
#[derive(Default)]
struct Tested {
    has_long_play: bool,
    /// The positions where some action loses utility.
    real_choices: usize,
    /// The small budgets that gave a proof, and those that did not.
    cramped_proofs: usize,
    cramped_bounds: usize,
}

/// `file` has the measures, and one persona.
fn check_against_brute_force(
    mut model: Model,
    file: &str,
    measures: Vec<(Counted, f64)>,
    max_steps: u32,
    seed: u64,
) -> Tested {
    let file = Source::new("personas", format!("max_steps = {max_steps}\n{file}"));
    let personas = Personas::read(&file, &mut model).unwrap();
    let world = World::new(&model, &personas).unwrap();
    let persona = personas.select(&[]).unwrap()[0];
    let task = world.task();
    let mut brute = BruteForce::new(task, measures);
    let (optimum, fewest_steps) = brute.best(&task.initial_state(), max_steps);
    let mut config = EngineConfig::new(Engine::Exact);
    let play = world.play(persona, &config, Seed::new(0)).unwrap();
    assert_eq!(
        (play.utility, play.plan.len() as u32),
        (optimum, fewest_steps),
        "seed {seed}"
    );
    let mut tested = Tested {
        has_long_play: fewest_steps > 2,
        ..Tested::default()
    };

    // A random walk reaches states that no best play does.
    let mut generator = Seed::new(seed).generator();
    let mut state = task.initial_state();
    let mut walk = Vec::new();
    let mut expected = Vec::new();
    loop {
        let [optimal, options] = brute.choices(&state, max_steps - walk.len() as u32);
        tested.real_choices += usize::from(optimal.len() < options.len());
        expected.push(optimal);
        let Some(&op) = options.choose(&mut generator) else {
            break;
        };
        task.apply(&mut state, op);
        walk.push(op);
    }
    assert_eq!(
        world.optimal_actions(persona, &config, &walk).unwrap(),
        expected,
        "seed {seed}"
    );

    // Small budgets force abstractions that forget much, and plays without a proof.
    config.accepts_unproved = true;
    config.iterations = 10;
    for max_states in [4, 12, 40, 150] {
        config.max_states = max_states;
        let play = world.play(persona, &config, Seed::new(0)).unwrap();
        assert!(play.utility <= optimum, "seed {seed}, {max_states} states");
        assert!(
            play.bound.is_none_or(|bound| bound >= optimum),
            "seed {seed}, {max_states} states"
        );
        tested.cramped_proofs += usize::from(play.is_optimal);
        tested.cramped_bounds += usize::from(!play.is_optimal && play.bound.is_some());
    }
    tested
}

/// The long plays, the real choices, and the proofs and bounds under small budgets.
fn totals(cases: &[Tested]) -> [usize; 4] {
    let total = |count: fn(&Tested) -> usize| cases.iter().map(count).sum();
    [
        total(|case| case.has_long_play.into()),
        total(|case| case.real_choices),
        total(|case| case.cramped_proofs),
        total(|case| case.cramped_bounds),
    ]
}

#[test]
fn the_exact_engine_agrees_with_brute_force_on_random_tasks() {
    let case = |seed: u64| {
        let mut random = RandomTask::new(seed, DIALECTS[seed as usize % 4]);
        let mut generator = Seed::new(seed).generator();
        let (domain, problem) = random.texts();
        let weights = [(); 4].map(|()| {
            *[0.0, 0.0, 0.0, 1.0, -0.25, 2.0]
                .choose(&mut generator)
                .unwrap()
        });
        let [end, state, step] = [(); 3].map(|()| random.formula(1));
        let [value, steps] = [["1", "(level k)"], ["(and)", &step]]
            .map(|texts| *texts.choose(&mut generator).unwrap());
        let file = format!(
            "measures.a = {{ counted = 'at-end', formula = '{end}', value = '{value}' }}
             measures.b = {{ counted = 'each-state', formula = '{state}' }}
             measures.c = {{ counted = 'per-step', formula = '{steps}' }}
             measures.d = {{ counted = 'per-step', action = 'b' }}
             personas.P = {{ a = {}, b = {}, c = {}, d = {} }}",
            weights[0], weights[1], weights[2], weights[3]
        );
        let counted = [
            Counted::AtEnd,
            Counted::EachState,
            Counted::PerStep,
            Counted::PerStepOf("b"),
        ];
        let measures = counted.into_iter().zip(weights).collect();
        check_against_brute_force(
            model(&domain, &problem),
            &file,
            measures,
            1 + seed as u32 % 7,
            seed,
        )
    };
    let totals = totals(&(0..1_000).into_par_iter().map(case).collect::<Vec<_>>());
    assert!(totals.iter().all(|&total| total > 100), "{totals:?}");
}

#[test]
fn the_exact_engine_agrees_with_brute_force_on_random_dungeons() {
    let case = |seed: u64| {
        let mut generator = Seed::new(seed).named("dungeon").generator();
        let model = model(
            random_dungeon::DOMAIN,
            &random_dungeon::problem(&mut generator),
        );
        let (file, measures) = random_dungeon::persona(&mut generator);
        check_against_brute_force(model, &file, measures, 4 + seed as u32 % 13, seed)
    };
    let totals = totals(&(0..400).into_par_iter().map(case).collect::<Vec<_>>());
    assert!(totals.iter().all(|&total| total > 100), "{totals:?}");
}

fn utilities(genome: &Genome, names: &[String], engine: Engine) -> Vec<f64> {
    let world = World::new(&TEMPLE.compose(genome).unwrap(), TEMPLE.personas()).unwrap();
    let play = |persona| {
        world
            .play(persona, &EngineConfig::new(engine), Seed::new(1))
            .unwrap()
            .utility
    };
    TEMPLE
        .personas()
        .select(names)
        .unwrap()
        .into_iter()
        .map(play)
        .collect()
}

#[test]
fn flipping_a_gene_of_the_predicted_world_hurts_exactly_as_the_paper_predicts() {
    let best = TEMPLE.parse_genome("!$acepst").unwrap();
    let optima = |genome: &Genome| utilities(genome, TEMPLE.fitness_personas(), Engine::Exact);
    let own = optima(&best);
    // 4 enemies, 5 artifacts, nobody met, and 4 steps.
    assert_eq!(own, [3.0 + 4.0, 3.0 + 5.0, 3.0, 3.0 - 0.4]);
    let mut harmful = String::new();
    for (position, gene) in TEMPLE.genes().iter().enumerate() {
        let flipped = optima(&TEMPLE.flipped(&best, position));
        if flipped.iter().zip(&own).any(|(flipped, own)| flipped < own) {
            harmful.extend(gene.letter);
        } else {
            assert_eq!(flipped, own, "{}", gene.name);
        }
    }
    assert_eq!(harmful, "!$acegijklopqrstuz");
}

#[test]
fn mcts_nearly_always_finds_the_optimum_and_never_more() {
    let found = |genome: &Genome| {
        let [exact, mcts] =
            [Engine::Exact, Engine::Mcts].map(|engine| utilities(genome, &[], engine));
        assert!(mcts.iter().zip(&exact).all(|(mcts, exact)| mcts <= exact));
        mcts.iter()
            .zip(&exact)
            .filter(|(mcts, exact)| mcts == exact)
            .count()
    };
    let optimal: usize = random_genomes(20, 0.25).iter().map(found).sum();
    assert!(optimal * 10 >= 20 * 7 * 9, "{optimal} of 140");
}
