//! The work of a study: its runs of evolution, and for the first of each seed the paper's comparison.

use super::comparison::{self, Comparison};
use super::evolve::{self, Archive, Evolved};
use super::lab::{Cast, RunId, ground};
use super::portrait::Portrait;
use super::run::Run;
use super::study::AnySpace;
use super::{Lab, Study, Subject};
use crate::experiment::Job;
use questlab_pddl::{Error, Files};
use questlab_search::evolution::Strategy;
use questlab_search::parallel;
use questlab_task::GroundOptions;
use questlab_workbench::draw::{Replay, Stage};

/// The most elites of a MAP-Elites run that the gallery lists.
pub(super) const GALLERY_SIZE: usize = 60;

/// The paper's study under one seed.
pub(super) struct Replicate {
    pub(super) seed: u64,
    pub(super) evolved: Evolved,
    /// One for each engine.
    pub(super) comparisons: Vec<Comparison>,
    /// In a game, whether the engine wins the best level by every persona's plan.
    pub(super) is_won: Option<bool>,
}

/// What one run of evolution adds to a study.
pub(super) struct Part {
    /// `None` if the manifest gives the evolved worlds.
    pub(super) run: Option<Run>,
    /// For the first run of each seed.
    pub(super) replicate: Option<Replicate>,
    /// For the one that is shown.
    pub(super) portrait: Option<Portrait>,
}

/// A [`Lab`] with the type of its space hidden.
pub(super) trait Replicator: Sync {
    /// The units of progress in a part.
    fn units(&self, id: RunId) -> usize;

    fn part(&self, id: RunId, is_shown: bool, job: &Job<'_>) -> Result<Part, Error>;
}

impl<S: Subject> Lab<'_, S> {
    /// The plays that scored a world. Results depend on the seed alone, so playing again gives them.
    fn replay(&self, genome: &S::Genome, seed: u64) -> Result<(String, Replay), Error> {
        let engine = self.study.settings.evolution.engine();
        let cast = Cast {
            personas: &self.study.fitness_personas,
            engine: &engine,
            seed: RunId::first(seed).scoring(),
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
        portrait.replays = parallel::try_map(listed.iter(), |genome| self.replay(genome, seed))?;
        // Folders are named by rank: a genome's letters are not safe in a path or a shell.
        for (rank, world) in (1..).zip(parallel::try_map(best.iter(), |genome| {
            self.space.files(genome)
        })?) {
            portrait
                .files
                .extend(world.map(|(name, text)| (format!("worlds/{rank:02}/{name}"), text)));
        }
        Ok(portrait)
    }
}

impl<S: Subject> Replicator for Lab<'_, S> {
    fn units(&self, id: RunId) -> usize {
        let settings = &self.study.settings;
        let search = settings.evolution.generations + 1;
        let mut units = if self.given_evolved.is_empty() {
            search + Run::UNITS
        } else {
            0
        };
        if id.number == 1 {
            units += settings.agreement.engines.len() * comparison::UNITS;
            units += if evolve::has_baseline(self) {
                search
            } else {
                0
            };
        }
        units
    }

    fn part(&self, id: RunId, is_shown: bool, job: &Job<'_>) -> Result<Part, Error> {
        let archive = Archive::of_run(self, id, job)?;
        let run = self
            .given_evolved
            .is_empty()
            .then(|| self.conclude(&archive, id, job))
            .transpose()?;
        if id.number > 1 {
            return Ok(Part {
                run,
                replicate: None,
                portrait: None,
            });
        }
        let seed = id.seed;
        let (evolved, ranked) = evolve::describe(self, archive, id, job)?;
        let best = &ranked[..evolved.sample().count()];
        let has_gallery = self.study.settings.evolution.strategy == Strategy::MapElites;
        let most_listed = if has_gallery {
            GALLERY_SIZE.max(best.len())
        } else {
            best.len()
        };
        let listed = &ranked[..most_listed.min(ranked.len())];
        let compare = |&engine| comparison::compare(self, engine, &evolved, best, id, job);
        let comparisons = self
            .study
            .settings
            .agreement
            .engines
            .iter()
            .map(compare)
            .collect::<Result<_, _>>()?;
        let replicate = Replicate {
            seed,
            evolved,
            comparisons,
            is_won: S::is_won(self, &best[0], seed)?,
        };
        let portrait = is_shown
            .then(|| self.portrait(best, listed, seed))
            .transpose()?;
        Ok(Part {
            run,
            replicate: Some(replicate),
            portrait,
        })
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
            AnySpace::Tiles(space) => work(&Lab::new(self, &**space, files)?),
            AnySpace::Zelda(levels) => work(&Lab::new(self, levels, files)?),
            AnySpace::Platformer(levels) => work(&Lab::new(self, levels, files)?),
        }
    }
}
