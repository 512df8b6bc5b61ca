//! A space of fragments as the subject of a study.

use super::lab::{Cast, RunId, ground};
use super::portrait::{GeneEffect, Portrait};
use super::{Lab, Study, Subject};
use questlab_domains::{Breeding, Genome, WorldSpace};
use questlab_pddl::{Error, Files, Model, tidy};
use questlab_personas::{Engine, EngineConfig};
use questlab_search::evolution::Variation;
use questlab_search::{Generator, Seed, parallel};
use questlab_workbench::WorldMap;

/// A world for each gene is solved for each persona, so each gets a small budget.
const MAX_STATES: usize = 50_000;

impl Lab<'_, Breeding<'_>> {
    /// `None` if the space names no predicates for a map, or they give no room.
    fn map(&self, cast: Cast<'_>, genome: &Genome) -> Result<Option<WorldMap>, Error> {
        let built = self.space.build(genome)?;
        let predicates = self.space.space().map_predicates(&built.model);
        let map = predicates
            .and_then(|[connected, at]| WorldMap::new(&built.model, &connected, &at).ok());
        let Some(mut map) = map else { return Ok(None) };
        let world = ground(&built)?;
        for (&persona, play) in cast.personas.iter().zip(self.play(cast, genome, &world)?) {
            let title = WorldMap::title(built.personas.name(persona), &play);
            map.add_route(&title, &world.route(&play.plan))?;
        }
        Ok(Some(map))
    }
}

impl Subject for Breeding<'_> {
    fn given(&self, text: &str, _: &dyn Files) -> Result<Genome, Error> {
        self.space().parse_genome(text)
    }

    fn size(&self, genome: &Genome) -> usize {
        self.alleles(genome).iter().sum::<u64>() as usize
    }

    fn edited(&self, genome: &Genome, generator: &mut Generator) -> Genome {
        Breeding::new(self.space()).breed([genome; 2], generator)
    }

    fn alleles(&self, genome: &Genome) -> Vec<u64> {
        (0..self.space().genes().len())
            .map(|gene| genome.count(gene) as u64)
            .collect()
    }

    fn mutants(&self, genome: &Genome, gene: usize) -> Vec<Genome> {
        vec![self.space().flipped(genome, gene)]
    }

    fn map_predicates(&self, world: &Model) -> Option<[Vec<String>; 2]> {
        self.space()
            .map_predicates(world)
            .or_else(|| WorldMap::guess(world))
    }

    fn is_predicted(&self, genome: &Genome) -> Option<bool> {
        self.space().is_predicted(genome)
    }

    fn portrait(
        lab: &Lab<'_, Self>,
        best: &[Genome],
        seed: u64,
        engine: Engine,
    ) -> Result<Portrait, Error> {
        let Study {
            settings,
            fitness_personas,
            agreement_personas,
            ..
        } = lab.study;
        let space = lab.space.space();
        let best = &best[0];
        let mut exact = EngineConfig::new(Engine::Exact);
        exact.max_states = MAX_STATES;
        exact.accepts_unproved = true;
        let ideal = Cast {
            personas: fitness_personas,
            engine: &exact,
            seed: Seed::new(0),
        };
        let neighbours = (0..space.genes().len()).map(|gene| space.flipped(best, gene));
        let genomes: Vec<_> = neighbours.chain([best.clone()]).collect();
        let mut plays = parallel::try_map(genomes.iter(), |genome| lab.plays(ideal, genome))?;
        let is_exact = plays.iter().flatten().all(|play| play.is_optimal);
        let own = plays.pop().expect("the best world is the last");
        let mut effects = Vec::new();
        for (position, (gene, flipped)) in space.genes().iter().zip(&plays).enumerate() {
            let is_on = best.count(position) > 0;
            let changes = own
                .iter()
                .zip(flipped)
                .map(|(own, flipped)| flipped.utility - own.utility);
            let gains = changes
                .map(|change| tidy(if is_on { -change } else { change }))
                .collect();
            effects.push(GeneEffect {
                gene: gene.name.clone(),
                is_on,
                gains,
            });
        }

        // Results depend on the seed alone, so playing again gives the plays that were counted.
        let scorer = settings.evolution.engine();
        let scoring = Cast {
            engine: &scorer,
            seed: RunId::first(seed).scoring(),
            ..ideal
        };
        let judge = settings.agreement.config(engine).engine;
        let compared = Cast {
            personas: agreement_personas,
            engine: &judge,
            seed: RunId::first(seed).comparing(),
        };
        let mut casts = vec![
            (
                format!(
                    "The plays that gave the best world its utilities, under {}",
                    scorer.engine
                ),
                scoring,
            ),
            (
                format!("The plays there that the agreement tables count, under {engine}"),
                compared,
            ),
        ];
        if own
            .iter()
            .zip(lab.plays(scoring, best)?)
            .any(|(ideal, got)| ideal.utility > got.utility)
        {
            casts.push((
                "Better plays that the exact engine finds. No table counts these".into(),
                ideal,
            ));
        }
        let mut maps = Vec::new();
        for (caption, cast) in casts {
            let caption = format!("{caption}. Dashed links open during play");
            maps.extend(lab.map(cast, best)?.map(|map| (caption, map.svg())));
        }
        Ok(Portrait {
            maps,
            effects: Some(effects),
            is_exact,
            ..Portrait::default()
        })
    }
}
