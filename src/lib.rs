//! Planning and search research around PDDL. This crate gathers the libraries under one name.
//! With `default-features = false` it leaves out all that only the program needs.
//!
//! ```
//! use questlab::domains::Space;
//! use questlab::personas::{Engine, EngineConfig, World};
//! use questlab::search::Seed;
//!
//! let temple = Space::open("temple")?;
//! let model = temple.compose(&temple.parse_genome("$")?)?;
//! let world = World::new(&model, temple.personas())?;
//! let warrior = temple.personas().select(&["Warrior".into()])?[0];
//! let play = world.play(warrior, &EngineConfig::new(Engine::Uct), Seed::new(1))?;
//! assert_eq!(play.measures["vanquished"], 1.0);
//! # Ok::<(), questlab::pddl::Error>(())
//! ```

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod program;
#[cfg(feature = "cli")]
mod studio;

#[cfg(doctest)]
#[doc = include_str!("../docs/own-game.md")]
#[doc = include_str!("../docs/research.md")]
struct Manual;

#[cfg(feature = "cli")]
pub use program::main_with;
pub use questlab_domains as domains;
pub use questlab_experiments as experiments;
/// The language, ground tasks and analyses.
pub mod pddl {
    pub use questlab_analysis::*;
    pub use questlab_pddl::*;
    pub use questlab_task as task;
    pub use questlab_task::{FactId, GroundOptions, OpId, Policy, State, StateRef, Task, finite};
}
pub use questlab_personas as personas;
/// Planning, playing and quests.
pub mod search {
    pub use questlab_quests as quest;
    pub use questlab_search::*;
}
pub use questlab_workbench as workbench;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use {cli::Host, program::main_hosted};
