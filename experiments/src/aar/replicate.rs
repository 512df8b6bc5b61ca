//! The study under one seed: evolve, then compare under each engine.

use super::comparison::{self, Comparison};
use super::evolve::{self, Evolved};
use super::lab::{Cast, ground, scoring_seed};
use super::portrait::Portrait;
use super::study::AnySpace;
use super::{Lab, Study, Subject};
use crate::experiment::Job;
use questlab_pddl::{Error, Files, GroundOptions};
use questlab_search::evolution::Strategy;
use questlab_search::in_order;
use questlab_workbench::draw::{Replay, Stage};
use rayon::prelude::*;

/// The most elites of a MAP-Elites run that the gallery lists.
pub(super) const GALLERY_SIZE: usize = 60;

/// The whole study under one seed.
pub(super) struct Replicate {
    pub(super) seed: u64,
    pub(super) evolved: Evolved,
    /// One for each engine.
    pub(super) comparisons: Vec<Comparison>,
    /// In a game, whether the engine wins the best level by every persona's plan.
    pub(super) is_won: Option<bool>,
}

/// A [`Lab`] with the type of its space hidden.
pub(super) trait Replicator {
    /// With a portrait, if it `is_shown`.
    fn replicate(
        &self,
        seed: u64,
        is_shown: bool,
        job: &Job<'_>,
    ) -> Result<(Replicate, Option<Portrait>), Error>;
}

impl<S: Subject> Lab<'_, S> {
    /// The plays that scored a world. Results depend on the seed alone, so playing again gives them.
    fn replay(&self, genome: &S::Genome, seed: u64) -> Result<(String, Replay), Error> {
        let engine = self.study.settings.evolution.engine();
        let cast = Cast {
            personas: &self.study.fitness_personas,
            engine: &engine,
            seed: scoring_seed(seed),
        };
        let built = self.space.build(genome)?;
        let world = ground(&built)?;
        let stage = Stage::new(
            &built.model,
            self.space.map_predicates(&built.model),
            &GroundOptions::default(),
        )?;
        let mut replay =
            stage.of_personas(&world, cast.personas, &self.play(cast, genome, &world)?)?;
        replay.picture = S::picture(self, genome, seed)?;
        Ok((self.space.name(genome), replay))
    }

    fn portrait(
        &self,
        best: &[S::Genome],
        listed: &[S::Genome],
        seed: u64,
    ) -> Result<Portrait, Error> {
        let mut portrait = S::portrait(self, best, seed, self.study.settings.agreement.engines[0])?;
        portrait.replays = in_order(listed.par_iter().map(|genome| self.replay(genome, seed)))?;
        // Folders are named by rank: a genome's letters are not safe in a path or a shell.
        for (rank, world) in
            (1..).zip(in_order(best.par_iter().map(|genome| self.space.files(genome)))?)
        {
            portrait
                .files
                .extend(world.map(|(name, text)| (format!("worlds/{rank:02}/{name}"), text)));
        }
        Ok(portrait)
    }
}

impl<S: Subject> Replicator for Lab<'_, S> {
    fn replicate(
        &self,
        seed: u64,
        is_shown: bool,
        job: &Job<'_>,
    ) -> Result<(Replicate, Option<Portrait>), Error> {
        let (evolved, ranked) = evolve::evolve(self, seed, job)?;
        let best = &ranked[..evolved.sample().count()];
        let has_gallery = self.study.settings.evolution.strategy == Strategy::MapElites;
        let most_listed = if has_gallery { GALLERY_SIZE.max(best.len()) } else { best.len() };
        let listed = &ranked[..most_listed.min(ranked.len())];
        let compare = |&engine| comparison::compare(self, engine, &evolved, best, seed, job);
        let comparisons =
            self.study.settings.agreement.engines.iter().map(compare).collect::<Result<_, _>>()?;
        let replicate =
            Replicate { seed, evolved, comparisons, is_won: S::is_won(self, &best[0], seed)? };
        Ok((replicate, is_shown.then(|| self.portrait(best, listed, seed)).transpose()?))
    }
}

impl Study {
    /// Does some work in the lab for its space.
    pub(super) fn in_lab<T>(
        &self,
        files: &dyn Files,
        work: impl FnOnce(&dyn Replicator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &self.space {
            AnySpace::Fragments(space) => work(&Lab::new(self, &self.breeding(space), files)?),
            AnySpace::Zelda(levels) => work(&Lab::new(self, levels, files)?),
            AnySpace::Platformer(levels) => work(&Lab::new(self, levels, files)?),
        }
    }
}
