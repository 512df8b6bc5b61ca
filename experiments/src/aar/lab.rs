//! A study in one space of worlds, whatever its kind.

use super::Study;
use super::portrait::Portrait;
use indexmap::IndexSet;
use questlab_domains::{Built, WorldSpace};
use questlab_pddl::{Diagnostic, Error, Files, Model};
use questlab_personas::{Engine, EngineConfig, PersonaId, Playthrough, World};
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

/// What a study asks of a space beyond [`WorldSpace`]: how to name its worlds, and how to show them.
pub(super) trait Subject: WorldSpace + Clone {
    /// Whether to search at random as well, for comparison.
    const HAS_BASELINE: bool = false;

    /// A world that a manifest names.
    fn given(&self, text: &str, files: &dyn Files) -> Result<Self::Genome, Error>;

    /// Those that mean "connected" and "at" in one of its worlds, if that has rooms.
    fn map_predicates(&self, _world: &Model) -> Option<[Vec<String>; 2]> {
        None
    }

    /// SVG of the plays that scored a world, if it is drawn in a way of its own.
    fn picture(
        _lab: &Lab<'_, Self>,
        _genome: &Self::Genome,
        _seed: u64,
    ) -> Result<Option<String>, Error> {
        Ok(None)
    }

    /// Whether the space's author predicted that this is among the best.
    fn is_predicted(&self, _genome: &Self::Genome) -> Option<bool> {
        None
    }

    /// How near the world comes to the target of the game's own part of the mix, from 0 to 1, and the
    /// figures that show it.
    fn closeness(&self, _genome: &Self::Genome, _study: &Study) -> Result<(f64, Vec<f64>), Error> {
        Ok((0.0, Vec::new()))
    }

    /// Whether each play that scored the world wins in the game's engine, if there is one.
    fn is_won(
        _lab: &Lab<'_, Self>,
        _genome: &Self::Genome,
        _seed: u64,
    ) -> Result<Option<bool>, Error> {
        Ok(None)
    }

    /// Of the best worlds, best first, whose plays were scored under `seed` and compared under `engine`.
    fn portrait(
        lab: &Lab<'_, Self>,
        best: &[Self::Genome],
        seed: u64,
        engine: Engine,
    ) -> Result<Portrait, Error>;
}

pub(super) struct Lab<'s, S: Subject> {
    pub(super) study: &'s Study,
    pub(super) space: &'s S,
    /// The worlds that the manifest gives for each group, if any.
    pub(super) given_evolved: Vec<S::Genome>,
    pub(super) given_random: Vec<S::Genome>,
}

/// Some personas with one search.
#[derive(Clone, Copy)]
pub(super) struct Cast<'s> {
    pub(super) personas: &'s [PersonaId],
    pub(super) engine: &'s EngineConfig,
    pub(super) seed: Seed,
}

/// The stream of the plays that score worlds under a seed.
pub(super) fn scoring_seed(seed: u64) -> Seed {
    Seed::new(seed).named("fitness")
}

/// The stream of the plays that are compared.
pub(super) fn comparing_seed(seed: u64) -> Seed {
    Seed::new(seed).named("agreement")
}

pub(super) fn ground<'b>(built: &'b Built<'_>) -> Result<World<'b>, Error> {
    World::new(&built.model, &built.personas)
}

/// A world that the planner can say nothing about counts as winnable, so that the plays that
/// fail in it count against the verdict.
pub(super) fn is_winnable(built: &Built<'_>) -> Result<bool, Error> {
    Ok(built.personas.can_win(&built.model)? != Some(false))
}

impl<'s, S: Subject> Lab<'s, S> {
    pub(super) fn new(study: &'s Study, space: &'s S, files: &dyn Files) -> Result<Self, Error> {
        let given = |key: &str, texts: &[String]| {
            let mut genomes = IndexSet::new();
            for text in texts {
                if !genomes.insert(space.given(text, files)?) {
                    return Err(Diagnostic::error(format!(
                        "`{key}` lists the world `{text}` twice"
                    ))
                    .into());
                }
            }
            Ok::<_, Error>(genomes.into_iter().collect())
        };
        let worlds = &study.settings.worlds;
        Ok(Self {
            study,
            space,
            given_evolved: given("worlds.evolved", &worlds.evolved)?,
            given_random: given("worlds.random", &worlds.random)?,
        })
    }

    /// The world, if it may take part.
    pub(super) fn admitted(&self, genome: &S::Genome) -> Result<Option<Built<'s>>, Error> {
        let built = self.space.build(genome)?;
        Ok((!self.study.settings.winnable_only || is_winnable(&built)?).then_some(built))
    }

    /// A world's stream depends on what it is, not on when it was found.
    pub(super) fn seed_for(&self, genome: &S::Genome, seed: Seed) -> Seed {
        seed.named(&self.space.name(genome))
    }

    pub(super) fn play(
        &self,
        cast: Cast<'_>,
        genome: &S::Genome,
        world: &World<'_>,
    ) -> Result<Vec<Playthrough>, Error> {
        let seed = self.seed_for(genome, cast.seed);
        in_order(cast.personas.par_iter().map(|&persona| world.play(persona, cast.engine, seed)))
    }
}
