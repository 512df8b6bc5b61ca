//! A trace as what the player was after, and not the keys that were pressed.

use super::level::Kind;
use super::{Command, Level, ZeldaGame};

/// Each symbol is the commonest pursuit in this many ticks: half a second.
const TICKS_PER_SYMBOL: usize = 10;
const FIGHT_RANGE: i32 = 100;
/// A move is towards an object if the cosine between them is at least this.
const ALIGNED: f64 = 0.85;
/// The pursuits of objects are numbered by their kinds, and these two follow.
const EXPLORING: usize = 4;
const WAITING: usize = 5;

fn pursuit(game: &ZeldaGame<'_>, command: Command) -> usize {
    if command.attacks > 0 && game.nearest_ghost(FIGHT_RANGE).is_some() {
        return Kind::Ghost as usize;
    } else if command.direction == [0, 0] {
        return WAITING;
    }
    let [dx, dy] = command.direction.map(f64::from);
    let ahead = game
        .objects
        .iter()
        .filter(|object| game.is_in_view(object))
        .filter_map(|object| {
            let [x, y] = game.offset_to(object).map(f64::from);
            (x * dx + y * dy >= ALIGNED * ((x * x + y * y) * (dx * dx + dy * dy)).sqrt())
                .then_some((x * x + y * y, object.kind as usize))
        });
    ahead
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(EXPLORING, |(_, kind)| kind)
}

impl Level {
    /// For each half second: going for the goal, a ghost, a coin or health, exploring, or waiting.
    pub fn pursuits(&self, commands: &[Command]) -> Vec<u8> {
        let mut game = ZeldaGame::new(self);
        let commonest = |commands: &[Command]| {
            let mut counts = [0; WAITING + 1];
            for &command in commands {
                counts[pursuit(&game, command)] += 1;
                game.tick(command);
            }
            (0..=WAITING)
                .min_by_key(|&pursuit| -counts[pursuit])
                .unwrap_or(WAITING) as u8
        };
        commands.chunks(TICKS_PER_SYMBOL).map(commonest).collect()
    }
}
