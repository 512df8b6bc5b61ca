//! Benchmarks of the core. Compare figures within one run: see docs/performance.md.

mod bitmask_temple;
mod loops;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use questlab_domains::Space;
use questlab_pddl::{Model, ReadOptions, Source};
use questlab_personas::{Engine, EngineConfig, World};
use questlab_search::simulator::{Game, Packed, Simulator, Utility};
use questlab_search::{Generator, Seed};
use questlab_task::{GroundOptions, Task};

const PREDICTED_BEST: &str = "!$acepst";
const ROLLOUTS: u32 = 1_000;
const MAX_STEPS: u32 = 100;

/// The temple's rules on a corridor, with an artifact and an enemy in each room.
fn corridor(temple: &Space, rooms: usize) -> [Source; 2] {
    let domain = temple
        .compose(&temple.parse_genome("").unwrap())
        .unwrap()
        .domain_pddl();
    let each = |text: &dyn Fn(usize) -> String| (1..=rooms).map(text).collect::<String>();
    let problem = format!(
        "(define (problem corridor) (:domain temple) (:objects illinois - hero r0 - room {})
         (:init (at illinois r0) {}) (:goal (and {})))",
        each(&|n| format!("r{n} - room a{n} - artifact e{n} - enemy\n")),
        each(&|n| format!(
            "(connected r{m} r{n}) (connected r{n} r{m}) (at a{n} r{n}) (at e{n} r{n})\n",
            m = n - 1
        )),
        each(&|n| format!("(has illinois a{n}) (vanquished e{n})\n")),
    );
    [
        Source::new("domain", domain),
        Source::new("problem", problem),
    ]
}

fn parsing_and_grounding(criterion: &mut Criterion, temple: &Space) {
    let mut group = criterion.benchmark_group("rooms");
    for rooms in [100, 1_000, 10_000] {
        let [domain, problem] = corridor(temple, rooms);
        let read = || Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
        let model = read();
        group.throughput(Throughput::Elements(rooms as u64));
        group.bench_function(BenchmarkId::new("parse", rooms), |bench| bench.iter(read));
        group.bench_function(BenchmarkId::new("ground", rooms), |bench| {
            bench.iter(|| Task::ground(&model, &[], &GroundOptions::default()).unwrap());
        });
    }
}

struct Indifferent;

impl<S: Simulator> Utility<S> for Indifferent {
    fn for_step(&self, _: &S::State, _: S::Action) -> f64 {
        0.0
    }

    fn for_state(&self, _: &S::State) -> f64 {
        0.0
    }

    fn for_end(&self, _: &S::State) -> f64 {
        0.0
    }
}

/// The steps of [`ROLLOUTS`] random episodes.
fn roll_out(world: &impl Simulator, generator: &mut Generator) -> u32 {
    let game = Game::new(world, &Indifferent, MAX_STEPS);
    let start = game.start();
    let mut episode = game.start();
    let mut scratch = Vec::new();
    let steps = |_| {
        episode.clone_from(&start);
        game.roll_out(&mut episode, generator, &mut scratch, |_| {});
        episode.steps
    };
    (0..ROLLOUTS).map(steps).sum()
}

fn rollouts(criterion: &mut Criterion, world: &World<'_>) {
    let (packed, _) = Packed::<1, 1>::new(world.task(), &[]).unwrap();
    bitmask_temple::assert_plays_like(world.task());
    let mut group = criterion.benchmark_group("rollout-steps");
    let generator = || Seed::new(1).generator();
    let mut measure = |name: &str, run: &dyn Fn(&mut Generator) -> u32| {
        group.throughput(Throughput::Elements(run(&mut generator()).into()));
        group.bench_function(name, |bench| {
            bench.iter_batched_ref(generator, run, BatchSize::SmallInput)
        });
    };
    measure("rust-bitmask", &|generator| {
        (0..ROLLOUTS)
            .map(|_| bitmask_temple::roll_out(generator, MAX_STEPS))
            .sum()
    });
    measure("compiled", &|generator| roll_out(&packed, generator));
    measure("general-task", &|generator| {
        roll_out(world.task(), generator)
    });
}

fn world_evaluation(criterion: &mut Criterion, temple: &Space) {
    let genome = temple.parse_genome(PREDICTED_BEST).unwrap();
    let build = || World::new(&temple.compose(&genome).unwrap(), temple.personas()).unwrap();
    rollouts(criterion, &build());
    let personas = temple.personas().select(temple.fitness_personas()).unwrap();
    let mut engine = EngineConfig::new(Engine::Uct);
    engine.iterations = 1_000;
    let evaluate = || {
        let world = build();
        personas
            .iter()
            .map(|&persona| world.play(persona, &engine, Seed::new(1)).unwrap().utility)
            .sum::<f64>()
    };
    let mut group = criterion.benchmark_group("world");
    group.bench_function("compose-and-ground", |bench| bench.iter(build));
    group.bench_function("whole-evaluation", |bench| bench.iter(evaluate));
}

fn main() {
    let time = std::time::Duration::from_secs;
    let mut criterion = Criterion::default()
        .warm_up_time(time(1))
        .measurement_time(time(3))
        .sample_size(30)
        .configure_from_args();
    let temple = Space::open("temple").unwrap();
    parsing_and_grounding(&mut criterion, &temple);
    world_evaluation(&mut criterion, &temple);
    let [domain, problem] = corridor(&temple, 20);
    let model = Model::read(&domain, &problem, &ReadOptions::default()).unwrap();
    loops::compare(
        &mut criterion,
        &Task::ground(&model, &[], &GroundOptions::default()).unwrap(),
    );
    criterion.final_summary();
}
