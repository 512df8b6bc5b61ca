//! A side-scrolling platformer, after Lourenço (2017).
//!
//! A [`Map`] is a level on tiles, and [`PlatformerGame`] is its engine. Its [`Network`] of moves gives its PDDL
//! and its [`Challenges`]. A [`Level`] is a mere list of challenges, which can be laid out as a map.

mod body;
mod challenges;
mod coins;
mod design;
mod edits;
mod flood;
mod game;
mod grid;
mod layout;
mod level;
mod map;
mod moves;
mod network;
mod noise;
mod pddl;
mod route;
mod world;

pub use body::{Input, TICK_RATE, TILE};
pub use challenges::Challenges;
pub use design::{Designs, Target};
pub use game::PlatformerGame;
pub use grid::{Grid, Tile};
pub use level::{BUNDLED, Level};
pub use map::{Beat, MAPS, Map};
pub use network::{Impasse, Network};
pub use noise::Noise;
pub use world::PlatformerPlay;

use questlab_personas::affect::{Outlook, Player};
use serde::{Deserialize, Serialize};

/// The types of challenge: three kinds, each in four difficulties.
pub const TYPES: [&str; 12] = [
    "gap-1", "gap-2", "gap-3", "gap-4", "spikes-1", "spikes-2", "spikes-3", "spikes-4", "enemy-1",
    "enemy-2", "enemy-3", "enemy-4",
];

/// A kind of player. The skills and the noise are assumed, and were not measured on people.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Less skilled, and more patient.
    Casual,
    /// More skilled, and less patient.
    Hardcore,
}

impl Profile {
    /// Its hands, for a level on tiles.
    pub fn noise(self) -> Noise {
        match self {
            Self::Casual => Noise::new(4.0, 2.0),
            Self::Hardcore => Noise::new(2.0, 1.0),
        }
    }

    /// Such a player.
    pub fn player(self, outlook: Outlook) -> Player {
        let (skills, patience) = match self {
            Self::Casual => (
                [90, 70, 45, 12, 85, 65, 40, 15, 95, 75, 50, 20],
                Player::CASUAL_PATIENCE,
            ),
            Self::Hardcore => (
                [98, 90, 70, 25, 97, 85, 62, 30, 99, 93, 76, 40],
                Player::HARDCORE_PATIENCE,
            ),
        };
        let mut player = Player::new(
            TYPES
                .map(String::from)
                .into_iter()
                .zip(skills.map(f64::from))
                .collect(),
            outlook,
        );
        player.patience = patience;
        player
    }
}
