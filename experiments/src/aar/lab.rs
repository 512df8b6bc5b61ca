//! A study in one space of worlds, whatever its kind.

use super::Study;
use super::portrait::Portrait;
use crate::experiment::Job;
use indexmap::IndexSet;
use questlab_domains::{Built, WorldSpace};
use questlab_pddl::{Diagnostic, Error, Files, Model};
use questlab_personas::{Engine, EngineConfig, PersonaId, Playthrough, World};
use questlab_search::{Generator, Seed, parallel};
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a study asks of a space beyond [`WorldSpace`]: how to name its worlds, and how to show them.
pub(super) trait Subject: WorldSpace + Clone {
    /// Whether to search at random as well, for comparison.
    const HAS_BASELINE: bool = false;

    /// A world that a manifest names.
    fn given(&self, text: &str, files: &dyn Files) -> Result<Self::Genome, Error>;

    /// How much content a world has: its copies of genes, or the things in a level.
    fn size(&self, genome: &Self::Genome) -> usize;

    /// The world after one small random change.
    fn edited(&self, genome: &Self::Genome, generator: &mut Generator) -> Self::Genome;

    /// A number for the state of each gene. In a level, each kind of tile counts as a gene.
    fn alleles(&self, genome: &Self::Genome) -> Vec<u64>;

    /// Some worlds that differ from this one in one gene.
    fn mutants(&self, genome: &Self::Genome, gene: usize) -> Vec<Self::Genome>;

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

/// One run of evolution.
#[derive(Clone, Copy)]
pub(super) struct RunId {
    pub(super) seed: u64,
    /// From 1.
    pub(super) number: usize,
}

impl RunId {
    /// The run that the paper's tables describe.
    pub(super) fn first(seed: u64) -> Self {
        Self { seed, number: 1 }
    }

    pub(super) fn stream(self, name: &str) -> Seed {
        match self.number {
            1 => Seed::new(self.seed).named(name),
            number => Seed::new(self.seed).named("run").at(number).named(name),
        }
    }

    /// The stream of the plays that score worlds.
    pub(super) fn scoring(self) -> Seed {
        self.stream("fitness")
    }

    /// The stream of the plays that are compared.
    pub(super) fn comparing(self) -> Seed {
        self.stream("agreement")
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}, run {}", self.seed, self.number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Winnability {
    Winnable,
    Unwinnable,
    /// The planner cannot tell within its budget.
    Unsettled,
}

impl Winnability {
    pub(super) const ALL: [Self; 3] = [Self::Winnable, Self::Unwinnable, Self::Unsettled];

    pub(super) fn of(built: &Built<'_>) -> Result<Self, Error> {
        Ok(match built.personas.can_win(&built.model)? {
            Some(true) => Self::Winnable,
            Some(false) => Self::Unwinnable,
            None => Self::Unsettled,
        })
    }

    /// What follows "worlds that".
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Winnable => "can be won",
            Self::Unwinnable => "cannot be won",
            Self::Unsettled => "are unsettled",
        }
    }
}

pub(super) fn ground<'b>(built: &'b Built<'_>) -> Result<World<'b>, Error> {
    World::new(&built.model, &built.personas)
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

    pub(super) fn winnability(
        &self,
        genome: &S::Genome,
        job: &Job<'_>,
    ) -> Result<Winnability, Error> {
        let key = format!("winnability of {}", self.space.name(genome));
        job.remember(&key, || Winnability::of(&self.space.build(genome)?))
    }

    /// A world's stream depends on what it is, not on when it was found.
    pub(super) fn seed_for(&self, genome: &S::Genome, seed: Seed) -> Seed {
        seed.named(&self.space.name(genome))
    }

    pub(super) fn plays(
        &self,
        cast: Cast<'_>,
        genome: &S::Genome,
    ) -> Result<Vec<Playthrough>, Error> {
        self.play(cast, genome, &ground(&self.space.build(genome)?)?)
    }

    pub(super) fn play(
        &self,
        cast: Cast<'_>,
        genome: &S::Genome,
        world: &World<'_>,
    ) -> Result<Vec<Playthrough>, Error> {
        let seed = self.seed_for(genome, cast.seed);
        parallel::try_map(cast.personas.iter(), |&persona| {
            world.play(persona, cast.engine, seed)
        })
    }
}
