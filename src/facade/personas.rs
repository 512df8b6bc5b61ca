//! Models of players. [`Personas`] are weights over PDDL formulas. A [`World`] grounds them with a
//! task, an [`Engine`] plays it, and [`Agreement`] compares their choices.

pub use questlab_personas::{
    Agreement, AgreementConfig, CharacterStep, Ending, Engine, EngineConfig, PersonaId, Personas,
    Playthrough, Ratio, Tally,
};

/// ```
/// use questlab::personas::{Engine, EngineConfig, World};
/// use questlab::search::Seed;
///
/// let temple = questlab::domains::Space::open("temple")?;
/// let world = World::new(&temple.compose(&temple.parse_genome("$")?)?, temple.personas())?;
/// let warrior = temple.personas().select(&["Warrior".into()])?[0];
/// let play = world.play(warrior, &EngineConfig::new(Engine::Uct), Seed::new(1))?;
/// assert_eq!(play.measures["vanquished"], 1.0);
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_personas::World;

/// Agents with a few parameters, which evolution fits to traces of people.
pub mod agent {
    pub use questlab_personas::agent::{Arena, Fitting, Parameters, Survey, play};
}
