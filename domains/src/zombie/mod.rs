//! A headless zombie game with scripted players. All that it produces is synthetic.

mod game;
mod player;

use game::{TICK_SECONDS, ZombieGame};
use player::Player;
use questlab_personas::behaviour::GameEvent;
use questlab_search::Seed;

/// A scripted player in a game of its own.
pub struct Session {
    game: ZombieGame,
    player: Player,
}

/// What one tick of a [`Session`] brought.
pub struct Tick {
    /// The time at its end, in seconds.
    pub time: f64,
    /// The lines of the log.
    pub events: Vec<GameEvent>,
    /// Whether the player arrived at the marker of the objective. The next is then placed.
    pub has_arrived: bool,
    /// The player's hidden traits, as they have drifted.
    pub traits: [f64; 5],
}

impl Session {
    /// A player whose five hidden traits drift around these values, each in -1..1.
    pub fn new(traits: [f64; 5], seed: Seed) -> Self {
        Self {
            game: ZombieGame::new(seed.named("game")),
            player: Player::new(traits, seed.named("player")),
        }
    }

    /// Plays on for a fifth of a second.
    pub fn tick(&mut self) -> Tick {
        let command = self.player.decide(&self.game);
        let has_arrived = self.game.step(command);
        let time = questlab_pddl::tidy(f64::from(self.game.ticks) * TICK_SECONDS);
        Tick {
            time,
            events: std::mem::take(&mut self.game.log),
            has_arrived,
            traits: self.player.traits,
        }
    }
}
