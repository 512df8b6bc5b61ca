//! The space of all players, cut into regions in which a library acts alike.

pub(crate) mod cells;
pub(crate) mod orders;
pub(crate) mod planes;
pub(crate) mod reading;
pub(crate) mod regions;
