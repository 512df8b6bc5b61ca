//! A stand-in for the study: traces of known agents on the bundled levels.

use questlab_domains::zelda::{EXTENDED_PARAMETERS, Level, Recording, Study, ZeldaGame};
use questlab_pddl::Error;
use questlab_search::Seed;
use rand::RngExt;

const ARCHETYPES: usize = 4;
const PLAYERS: usize = 20;
/// How far a player's parameters stray from those of its archetype.
const SPREAD: i32 = 6;
const TICKS_PER_SAMPLE: usize = 3;

/// The emotion is simply the score: it rises with coins and kills, and falls with health.
fn emotions(level: &Level, recording: &Recording) -> Vec<f64> {
    let mut game = ZeldaGame::new(level);
    let sample = |commands: &[_]| {
        for &command in commands {
            game.tick(command);
        }
        f64::from(game.hp) + f64::from(game.coins + game.kills)
    };
    recording
        .commands
        .chunks(TICKS_PER_SAMPLE)
        .map(sample)
        .collect()
}

pub(super) fn study([a, b]: [u32; 2], max_ticks: usize, seed: Seed) -> Result<Study, Error> {
    let mut study = Study {
        levels: [(a, Level::open("crypt")?), (b, Level::open("meadow")?)].into(),
        ..Study::default()
    };
    for (&number, level) in &study.levels {
        for player in 0..PLAYERS {
            let archetype = &mut seed.at(player % ARCHETYPES).generator();
            let own = &mut seed.named("player").at(player).generator();
            let parameter = |_| {
                (archetype.random_range(0..=80) + own.random_range(-SPREAD..=SPREAD)).clamp(0, 100)
                    as u8
            };
            let parameters: Vec<_> = EXTENDED_PARAMETERS.iter().map(parameter).collect();
            let mut recording = Recording {
                level: number,
                player: format!("synthetic-{:02}", player + 1),
                commands: level.play_agent(&parameters, max_ticks).commands,
                ..Recording::default()
            };
            recording.emotions = emotions(level, &recording);
            study.recordings.push(recording);
        }
    }
    Ok(study)
}
