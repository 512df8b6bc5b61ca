//! A game's levels as a space of worlds. The genome is the level itself, so any level can be the start.

use crate::problem::model_of;
use crate::{Built, WorldSpace};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_personas::Personas;
use questlab_search::evolution::Variation;
use questlab_search::{Generator, Seed};
use rand::RngExt;
use std::borrow::Cow;
use std::hash::Hash;

/// A random variant of a designer's level has up to so many edits.
const FIRST_EDITS: usize = 6;

/// A level that can be made from nothing, edited and compiled.
pub trait Design: Clone + Eq + Hash + Send + Sync {
    /// The game's own levels, by name.
    const BUNDLED: &[(&str, &str)];

    /// Reads a level's file.
    fn read(source: &Source) -> Result<Self, Error>;

    /// The text of that file.
    fn text(&self) -> String;

    /// The names and texts of its domain, its problem and the game's personas.
    fn world_files(&self) -> [(&'static str, String); 3];

    /// A warning, if the game can tell that it cannot be won.
    fn warning(&self) -> Option<Diagnostic> {
        None
    }

    /// A random level.
    fn generate(generator: &mut Generator) -> Self;

    /// The level after one small change. It always loads, but may no longer be winnable.
    fn edited(&self, generator: &mut Generator) -> Self;

    /// The level with a part of another.
    fn mixed(&self, other: &Self, generator: &mut Generator) -> Self;
}

/// The levels of one game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Levels<D> {
    start: Option<D>,
    personas: Personas,
    /// The chance that a child mixes two parents and does not copy one.
    pub crossover_probability: f64,
    /// The edits in each child.
    pub mutations: usize,
}

impl<D: Design> Levels<D> {
    /// Variants of `start`, or levels from nothing. Without a persona file, the game's own play them.
    pub fn new(start: Option<D>, personas: Option<&Source>) -> Result<Self, Error> {
        let sample = start
            .clone()
            .unwrap_or_else(|| D::generate(&mut Seed::new(0).generator()));
        let files = sample.world_files();
        let own = Source::new(files[2].0, files[2].1.clone());
        let personas = Personas::read(personas.unwrap_or(&own), &mut model_of(files)?)?;
        Ok(Self {
            start,
            personas,
            crossover_probability: 1.0,
            mutations: 1,
        })
    }

    /// That of the level to start from.
    pub fn warning(&self) -> Option<Diagnostic> {
        self.start.as_ref()?.warning()
    }
}

impl<D: Design> Variation for Levels<D> {
    type Genome = D;

    fn random(&self, generator: &mut Generator) -> D {
        let Some(start) = self.start.clone() else {
            return D::generate(generator);
        };
        (0..generator.random_range(0..=FIRST_EDITS)).fold(start, |level, _| level.edited(generator))
    }

    fn breed(&self, [one, other]: [&D; 2], generator: &mut Generator) -> D {
        let is_mixed = generator.random::<f64>() < self.crossover_probability;
        let child = if is_mixed {
            one.mixed(other, generator)
        } else {
            one.clone()
        };
        (0..self.mutations).fold(child, |level, _| level.edited(generator))
    }
}

impl<D: Design> WorldSpace for Levels<D> {
    fn personas(&self) -> &Personas {
        &self.personas
    }

    fn name(&self, level: &D) -> String {
        let digest: u64 = Seed::new(0).named(&level.text()).generator().random();
        format!("level-{:012x}", digest >> 16)
    }

    fn build(&self, level: &D) -> Result<Built<'_>, Error> {
        let mut model = model_of(level.world_files())?;
        let personas = Personas::read(self.personas.source(), &mut model)?;
        Ok(Built::new(model, Cow::Owned(personas)))
    }

    fn files(&self, level: &D) -> Result<[(&'static str, String); 3], Error> {
        let [domain, problem, (name, _)] = level.world_files();
        Ok([
            domain,
            problem,
            (name, self.personas.source().text().into()),
        ])
    }
}
