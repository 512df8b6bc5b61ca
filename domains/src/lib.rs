//! Fragment spaces, and the games that come with questlab.
//!
//! A bundled game is a folder of data like any user's, and the same code loads both.

mod folder;
mod levels;
pub mod platformer;
mod problem;
pub mod quests;
mod quota;
mod space;
pub mod starter;
mod tile_space;
mod tiles;
mod worlds;
pub mod zelda;
pub mod zombie;

pub use folder::{file_or_bundled, file_or_bundled_in};
pub use levels::{Design, Levels};
pub use space::{Breeding, Gene, Genome, Space};
pub use tile_space::{TileKind, TileMap, TileSpace};
pub use worlds::{Built, WorldSpace};
