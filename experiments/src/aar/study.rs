//! The space and the personas that a manifest names.

use super::settings::AarManifest;
use crate::stats::CUMULATIVE;
use indexmap::IndexSet;
use questlab_domains::{Breeding, Genome, Space};
use questlab_pddl::{Diagnostic, Error, Files};
use questlab_personas::{PersonaId, World};
use questlab_search::Seed;

/// A manifest with its space loaded and its personas found.
pub(super) struct Study {
    pub(super) settings: AarManifest,
    pub(super) space: Space,
    pub(super) fitness_personas: Vec<PersonaId>,
    pub(super) agreement_personas: Vec<PersonaId>,
    /// The worlds that the manifest gives for each group, if any.
    pub(super) given_evolved: Vec<Genome>,
    pub(super) given_random: Vec<Genome>,
}

fn parse_genomes(space: &Space, key: &str, texts: &[String]) -> Result<Vec<Genome>, Error> {
    let mut genomes = IndexSet::new();
    for text in texts {
        if !genomes.insert(space.parse_genome(text)?) {
            return Err(Diagnostic::error(format!("`{key}` lists the world `{text}` twice")).into());
        }
    }
    Ok(genomes.into_iter().collect())
}

impl Study {
    pub(super) fn new(mut settings: AarManifest, files: &dyn Files) -> Result<Self, Error> {
        let mut space = Space::open_in(files, settings.space.as_ref())?;
        if let Some(path) = &settings.personas {
            space = space.with_personas(&files.read(path.as_ref())?)?;
        }
        let resolve = |names: &mut Vec<String>, default: &[String]| {
            if names.is_empty() {
                *names = default.to_vec();
            }
            let chosen = space.personas().select(names)?;
            if names.is_empty() {
                names.extend(
                    chosen.iter().map(|&persona| space.personas().name(persona).to_owned()),
                );
            }
            Ok::<_, Error>(chosen)
        };
        let fitness_personas = resolve(&mut settings.evolution.personas, space.fitness_personas())?;
        let agreement_personas =
            resolve(&mut settings.agreement.personas, space.agreement_personas())?;
        if agreement_personas.len() < 2
            || settings.agreement.personas.iter().any(|name| name == CUMULATIVE)
        {
            let message =
                format!("`agreement.personas` needs two or more, and none named `{CUMULATIVE}`");
            return Err(Diagnostic::error(message).into());
        }
        settings.evolution.fill_weights()?;
        let given_evolved = parse_genomes(&space, "worlds.evolved", &settings.worlds.evolved)?;
        let given_random = parse_genomes(&space, "worlds.random", &settings.worlds.random)?;
        Ok(Self {
            settings,
            space,
            fitness_personas,
            agreement_personas,
            given_evolved,
            given_random,
        })
    }

    pub(super) fn breeding(&self) -> Breeding<'_> {
        let (mut breeding, settings) = (Breeding::new(&self.space), &self.settings.evolution);
        breeding.gene_probability = settings.gene_probability;
        breeding.crossover_probability = settings.crossover_probability;
        breeding.mutations = settings.mutations;
        breeding
    }

    pub(super) fn world(&self, genome: &Genome) -> Result<World<'_>, Error> {
        World::new(&self.space.compose(genome)?, self.space.personas())
    }

    /// A world that the planner can say nothing about counts as winnable, so that the plays that
    /// fail in it count against the verdict.
    pub(super) fn is_winnable(&self, genome: &Genome) -> Result<bool, Error> {
        Ok(self.space.personas().can_win(&self.space.compose(genome)?)? != Some(false))
    }

    /// Whether a world may take part.
    pub(super) fn admits(&self, genome: &Genome) -> Result<bool, Error> {
        Ok(!self.settings.winnable_only || self.is_winnable(genome)?)
    }

    /// A world's stream depends on what it is, not on when it was found.
    pub(super) fn seed_for(&self, genome: &Genome, seed: Seed) -> Seed {
        seed.named(&self.space.genome_text(genome))
    }
}
