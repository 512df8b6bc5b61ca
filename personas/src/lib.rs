//! Models of players that know no game.
//!
//! [`Personas`] are data: weights over PDDL formulas. A [`World`] grounds them with a task, an
//! [`Engine`] plays it, and [`Agreement`] compares their choices.

pub mod affect;
pub mod agent;
mod agreement;
pub mod behaviour;
mod engine;
mod file;
pub mod personality;
pub mod traces;
mod utility;
mod world;

pub use agreement::{Agreement, AgreementConfig, Ratio};
pub use engine::{Engine, EngineConfig};
pub use file::{PersonaId, Personas};
pub use world::{Ending, Playthrough, World};
