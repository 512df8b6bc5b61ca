//! Spaces of worlds: from PDDL fragments, or from the levels of a game.

pub use questlab_domains::{
    Breeding, Built, Design, Gene, Genome, Levels, TileKind, TileMap, TileSpace, WorldSpace,
};

/// ```
/// let temple = questlab::domains::Space::open("temple")?;
/// let genome = temple.parse_genome("dog,coffin")?;
/// assert_eq!(temple.genome_text(&genome), "cd");
/// assert!(temple.compose(&genome)?.domain_pddl().contains("(:action pet"));
/// # Ok::<(), questlab::pddl::Error>(())
/// ```
pub use questlab_domains::Space;

/// Quest libraries, by their paths or by the names of bundled ones.
pub mod quests {
    pub use questlab_domains::quests::{open, open_in};
}
