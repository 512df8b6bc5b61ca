//! The bundled games and spaces.

pub(crate) mod game_studies;
pub(crate) mod platformer;
pub(crate) mod platformer_players;
pub(crate) mod spaces;
pub(crate) mod temple;
pub(crate) mod zelda;
pub(crate) mod zelda_model;
