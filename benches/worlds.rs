//! The engines on worlds of a user's size: how often they finish, how often they reach the best
//! utility known, and their time on one thread. The dungeons and the competition tasks need
//! `QUESTLAB_SHARED`.

#[path = "../tests/suite/support/suites.rs"]
mod suites;

use questlab_personas::{Ending, Engine, EngineConfig, Playthrough, World};
use questlab_search::Seed;
use questlab_workbench::Table;
use std::path::PathBuf;
use std::time::Instant;
use suites::Case;

/// `mcts` is first, since times are given against it.
const ENGINES: [Engine; 4] = [Engine::Mcts, Engine::Uct, Engine::Guided, Engine::Exact];

fn play_all(cases: &[Case], engine: Engine) -> (Vec<Playthrough>, f64) {
    let mut config = EngineConfig::new(engine);
    config.accepts_unproved = true;
    let started = Instant::now();
    let mut plays = Vec::new();
    for case in cases {
        let world = World::new(&case.model, &case.personas).unwrap();
        for persona in case.personas.select(&[]).unwrap() {
            plays.push(world.play(persona, &config, Seed::new(1)).unwrap());
        }
    }
    (plays, started.elapsed().as_secs_f64())
}

fn measure(name: &str, cases: &[Case], table: &mut Table) {
    let runs = ENGINES.map(|engine| play_all(cases, engine));
    let (exact, _) = &runs[3];
    let mut best: Vec<_> = cases
        .iter()
        .flat_map(|case| case.best_known.clone())
        .collect();
    if best.is_empty() {
        best = exact.iter().map(|play| play.utility).collect();
    }
    for (engine, (plays, seconds)) in ENGINES.iter().zip(&runs) {
        for (play, exact) in plays.iter().zip(exact) {
            assert!(
                exact.bound.is_none_or(|bound| play.utility <= bound),
                "{name}: {engine}"
            );
        }
        let gaps = || {
            plays
                .iter()
                .zip(&best)
                .map(|(play, best)| best - play.utility)
        };
        table.push([
            name.to_owned(),
            engine.to_string(),
            plays.len().to_string(),
            plays
                .iter()
                .filter(|play| play.ending == Ending::End)
                .count()
                .to_string(),
            gaps().filter(|&gap| gap < 1e-6).count().to_string(),
            format!("{:.1}", gaps().fold(0.0, f64::max)),
            plays
                .iter()
                .filter(|play| play.is_optimal)
                .count()
                .to_string(),
            format!("{seconds:.2}"),
            format!("{:.2}", seconds / runs[0].1),
        ]);
    }
}

fn main() {
    // `cargo test` runs this too, without `--bench`.
    let is_full = std::env::args().any(|argument| argument == "--bench");
    let columns = "worlds engine plays finish best worst-gap proved seconds against-mcts";
    let mut table = Table::new(columns.split(' '));
    measure(
        "station",
        &suites::station(if is_full { 50 } else { 1 }),
        &mut table,
    );
    if is_full {
        measure(
            "large synthetic dungeons",
            &suites::large_dungeons(12),
            &mut table,
        );
    }
    if let Some(shared) = std::env::var_os("QUESTLAB_SHARED")
        .filter(|_| is_full)
        .map(PathBuf::from)
    {
        measure("dungeons", &suites::dungeons(&shared), &mut table);
        measure("competition", &suites::competition(&shared), &mut table);
    }
    println!("{table}");
}
