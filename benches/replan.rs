//! The time of a replan in the quest manager, over seeded playthroughs of `zombie`.
//!
//! With QUESTLAB_FAST_DOWNWARD set, that driver also solves a sample of the same sub-quests.

use questlab_domains::quests;
use questlab_quests::{Event, Input, Manager, Scores};
use questlab_search::Seed;
use rand::RngExt;
use std::process::Command;
use std::time::Instant;

fn percentile(seconds: &mut [f64], share: f64) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[(share * (seconds.len() - 1) as f64).round() as usize]
}

fn time_peer(driver: &std::ffi::OsStr, [domain, problem]: [String; 2]) -> std::io::Result<f64> {
    let folder = tempfile::tempdir()?;
    let driver = std::fs::canonicalize(driver)?;
    std::fs::write(folder.path().join("domain.pddl"), domain)?;
    std::fs::write(folder.path().join("problem.pddl"), problem)?;
    let start = Instant::now();
    let ran = Command::new("python3")
        .arg(driver)
        .args(["--alias", "lama-first", "domain.pddl", "problem.pddl"])
        .current_dir(&folder)
        .output()?;
    assert!(
        ran.status.success(),
        "the peer solves what the manager does"
    );
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let is_benchmark = std::env::args().any(|argument| argument == "--bench");
    let library = quests::open("zombie")?;
    let driver = std::env::var_os("QUESTLAB_FAST_DOWNWARD");
    let mut ours = Vec::new();
    let mut peers = Vec::new();
    for seed in 0..if is_benchmark { 2_000 } else { 20 } {
        let mut manager = Manager::start(&library, Scores::default())?.0;
        let generator = &mut Seed::new(seed).generator();
        while let Some(objective) = manager.objective() {
            let mishap = manager
                .mishaps()
                .pop()
                .filter(|_| generator.random_bool(0.1));
            let input = Input::Event {
                action: mishap.map_or(objective.action, |(action, _)| action),
            };
            let start = Instant::now();
            let events = manager.handle(&input)?;
            let seconds = start.elapsed().as_secs_f64();
            if events
                .iter()
                .any(|event| matches!(event, Event::Planned { cause: Some(_), .. }))
                && manager.objective().is_some()
            {
                ours.push(seconds);
                if let Some((driver, task)) = driver
                    .as_ref()
                    .filter(|_| ours.len() % 100 == 1)
                    .and_then(|driver| Some((driver, manager.export()?)))
                {
                    peers.push(time_peer(driver, task)?);
                }
            }
        }
    }
    let median = percentile(&mut ours, 0.5);
    let slow = percentile(&mut ours, 0.99);
    println!(
        "{} replans: median {:.0} µs, 99th percentile {:.0} µs",
        ours.len(),
        1e6 * median,
        1e6 * slow
    );
    if !peers.is_empty() {
        let peer = percentile(&mut peers, 0.5);
        println!(
            "Fast Downward on {} of them: median {:.0} ms, {:.0} times as long",
            peers.len(),
            1e3 * peer,
            peer / median
        );
    }
    Ok(())
}
