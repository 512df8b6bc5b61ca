//! Personas, their engines, and the other models of players.

pub(crate) mod affect;
pub(crate) mod agreement;
pub(crate) mod dominance;
pub(crate) mod engines;
pub(crate) mod fit;
pub(crate) mod guided;
pub(crate) mod player_model;
pub(crate) mod playtest;
