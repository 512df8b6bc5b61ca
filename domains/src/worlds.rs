//! What evolution and the study ask of a space of worlds.

use questlab_pddl::{Error, Model};
use questlab_personas::Personas;
use questlab_search::evolution::Variation;
use std::borrow::Cow;

/// A world's model, with personas that can play it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Built<'s> {
    /// The model.
    pub model: Model,
    /// Those of [`WorldSpace::personas`], in the same order.
    pub personas: Cow<'s, Personas>,
}

impl<'s> Built<'s> {
    /// The personas must have been read for this model, or for one that it was merged from.
    pub fn new(model: Model, personas: Cow<'s, Personas>) -> Self {
        Self { model, personas }
    }
}

/// A space of worlds: it varies a genome, builds its model, and writes it as a user's files.
pub trait WorldSpace: Variation + Sync {
    /// The personas of all its worlds.
    fn personas(&self) -> &Personas;

    /// A short text that no other genome has.
    fn name(&self, genome: &Self::Genome) -> String;

    /// The world of a genome.
    fn build(&self, genome: &Self::Genome) -> Result<Built<'_>, Error>;

    /// The names and texts of its domain, its problem and its personas.
    fn files(&self, genome: &Self::Genome) -> Result<[(&'static str, String); 3], Error>;
}
