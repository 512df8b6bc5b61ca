//! How often each engine finds the exact optimum, and what each part of `mcts` is worth.
//! These are counts, not times, so they are the same on every machine.

use questlab_domains::{Breeding, Space};
use questlab_personas::{Engine, EngineConfig, World};
use questlab_search::Seed;
use questlab_search::evolution::Variation;
use questlab_workbench::Table;
use rayon::prelude::*;

/// Each row between the first and the last adds one part of `mcts`.
const CONTENDERS: [&str; 7] = [
    "uct",
    "scaled values, solved nodes, best episode kept",
    "+ transpositions",
    "+ max backups",
    "+ curious rollouts",
    "+ variations: mcts",
    "guided",
];

fn contender(row: usize, iterations: u32) -> EngineConfig {
    let mut config = EngineConfig::new(match CONTENDERS[row] {
        "uct" => Engine::Uct,
        "guided" => Engine::Guided,
        _ => Engine::Mcts,
    });
    config.iterations = iterations;
    let parts = &mut config.mcts;
    [
        parts.transpositions,
        parts.max_backups,
        parts.curious_rollouts,
        parts.variations,
    ] = [2, 3, 4, 5].map(|from| row >= from);
    config
}

fn main() {
    // `cargo test` runs this too, without `--bench`.
    let count = if std::env::args().any(|argument| argument == "--bench") {
        200
    } else {
        2
    };
    let temple = Space::open("temple").unwrap();
    let personas = temple.personas().select(&[]).unwrap();
    let mut table = Table::new([
        "engine",
        "genes 1/4, 5000",
        "genes 1/4, 500",
        "genes 1/2, 5000",
    ]);
    let mut columns = Vec::new();
    for (gene_probability, iterations) in [(0.25, 5_000), (0.25, 500), (0.5, 5_000)] {
        let mut breeding = Breeding::new(&temple);
        let mut generator = Seed::new(1).generator();
        breeding.gene_probability = gene_probability;
        let compose = |_| temple.compose(&breeding.random(&mut generator)).unwrap();
        let models: Vec<_> = (0..count).map(compose).collect();
        let pairs = models
            .par_iter()
            .enumerate()
            .flat_map_iter(|(number, model)| {
                let world = World::new(model, temple.personas()).unwrap();
                personas.iter().map(move |&persona| {
                    let utility = |config| {
                        world
                            .play(persona, &config, Seed::new(1).at(number))
                            .unwrap()
                            .utility
                    };
                    let optimum = utility(EngineConfig::new(Engine::Exact));
                    let found: [f64; CONTENDERS.len()] =
                        std::array::from_fn(|row| utility(contender(row, iterations)));
                    assert!(
                        found.iter().all(|&found| found <= optimum),
                        "world {number} has a better play"
                    );
                    found.map(|found| found == optimum)
                })
            });
        columns.push(pairs.collect::<Vec<_>>());
    }
    for (row, name) in CONTENDERS.into_iter().enumerate() {
        let shares = columns.iter().map(|pairs| {
            let hits = pairs.iter().filter(|is_optimal| is_optimal[row]).count();
            format!("{:.1}%", 100.0 * hits as f64 / pairs.len() as f64)
        });
        table.push([name.to_owned()].into_iter().chain(shares));
    }
    println!("{table}");
}
