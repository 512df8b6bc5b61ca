//! Models of players that know no game.
//!
//! [`Personas`] are data: weights over PDDL formulas. A [`World`] grounds them with a task, an
//! [`Engine`] plays it, and [`Agreement`] compares their choices. A [`Fit`] finds the weights
//! behind recorded plays. The modules model players in
//! other ways: by personality, behaviour, traces, parameters and feelings.

pub mod affect;
pub mod agent;
mod agreement;
pub mod behaviour;
mod chance;
mod endings;
mod engine;
mod file;
mod fit;
pub mod personality;
mod player;
mod ratio;
mod recorded;
mod solo;
mod starter;
pub mod traces;
mod utility;
mod world;

pub use agreement::{Agreement, AgreementConfig};
pub use endings::{Ending, Endings};
pub use engine::{Engine, EngineConfig};
pub use file::{PersonaId, Personas};
pub use fit::{Demonstration, Fit, Prediction, WeightRange};
pub use ratio::{Ratio, Tally};
pub use solo::Solo;
pub use starter::starter_file;
pub use world::{CharacterStep, Playthrough, World};
