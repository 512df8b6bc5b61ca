//! A close look at the best world: the plays that the tables count, and what each gene is worth.

use super::fitness::Fitness;
use super::{Replicate, Study, comparison};
use crate::report::{Block, Section};
use questlab_domains::Genome;
use questlab_pddl::{Error, tidy};
use questlab_personas::{Engine, EngineConfig, PersonaId, Playthrough, World};
use questlab_search::{Seed, in_order};
use questlab_workbench::WorldMap;
use questlab_workbench::table::Table;
use rayon::prelude::*;

/// A world for each gene is solved for each persona, so each gets a small budget.
const MAX_STATES: usize = 50_000;

pub(super) struct Portrait {
    /// Each with its caption, and first that of the plays that scored the world. There is none if
    /// the space names no predicates for a map, or they give no room.
    pub(super) maps: Vec<(String, WorldMap)>,
    pub(super) effects: Vec<GeneEffect>,
    /// Whether every utility behind the effects is proved.
    pub(super) is_exact: bool,
}

pub(super) struct GeneEffect {
    pub(super) gene: String,
    pub(super) is_on: bool,
    /// For each persona, its utility with the gene less that without.
    pub(super) gains: Vec<f64>,
}

/// Some personas with one search.
#[derive(Clone, Copy)]
struct Cast<'s> {
    personas: &'s [PersonaId],
    engine: &'s EngineConfig,
    seed: Seed,
}

impl Cast<'_> {
    fn play(
        &self,
        study: &Study,
        genome: &Genome,
        world: &World<'_>,
    ) -> Result<Vec<Playthrough>, Error> {
        let seed = study.seed_for(genome, self.seed);
        in_order(self.personas.par_iter().map(|&persona| world.play(persona, self.engine, seed)))
    }

    fn map(&self, study: &Study, genome: &Genome) -> Result<Option<WorldMap>, Error> {
        let model = study.space.compose(genome)?;
        let predicates = study.space.map_predicates(&model);
        let map =
            predicates.and_then(|[connected, at]| WorldMap::new(&model, &connected, &at).ok());
        let Some(mut map) = map else { return Ok(None) };
        let world = World::new(&model, study.space.personas())?;
        for (&persona, play) in self.personas.iter().zip(self.play(study, genome, &world)?) {
            let title = WorldMap::title(study.space.personas().name(persona), &play);
            map.add_route(&title, &world.task().operator_names(&play.plan))?;
        }
        Ok(Some(map))
    }
}

impl Portrait {
    pub(super) fn new(study: &Study, replicate: &Replicate) -> Result<Self, Error> {
        let Study { space, settings, fitness_personas, agreement_personas, .. } = study;
        let best = &replicate.evolved.best().genome;
        let mut exact = EngineConfig::new(Engine::Exact);
        exact.max_states = MAX_STATES;
        exact.accepts_unproved = true;
        let ideal = Cast { personas: fitness_personas, engine: &exact, seed: Seed::new(0) };
        let neighbours = (0..space.genes().len()).map(|gene| space.flipped(best, gene));
        let genomes: Vec<_> = neighbours.chain([best.clone()]).collect();
        let play = |genome| ideal.play(study, genome, &study.world(genome)?);
        let mut plays = in_order(genomes.par_iter().map(play))?;
        let is_exact = plays.iter().flatten().all(|play| play.is_optimal);
        let own = plays.pop().expect("the best world is the last");
        let mut effects = Vec::new();
        for (position, (gene, flipped)) in space.genes().iter().zip(&plays).enumerate() {
            let is_on = best.count(position) > 0;
            let changes =
                own.iter().zip(flipped).map(|(own, flipped)| flipped.utility - own.utility);
            let gains = changes.map(|change| tidy(if is_on { -change } else { change })).collect();
            effects.push(GeneEffect { gene: gene.name.clone(), is_on, gains });
        }

        // Results depend on the seed alone, so playing again gives the plays that were counted.
        let scorer = settings.evolution.engine();
        let scoring = Cast { engine: &scorer, seed: Fitness::seed(replicate.seed), ..ideal };
        let judge = settings.agreement.config(replicate.comparisons[0].engine).engine;
        let compared = Cast {
            personas: agreement_personas,
            engine: &judge,
            seed: comparison::seed(replicate.seed),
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
                format!("The plays there that the agreement tables count, under {}", judge.engine),
                compared,
            ),
        ];
        if own
            .iter()
            .zip(&replicate.evolved.best().utilities)
            .any(|(play, &got)| play.utility > got)
        {
            casts.push((
                "Better plays that the exact engine finds. No table counts these".into(),
                ideal,
            ));
        }
        let mut maps = Vec::new();
        for (caption, cast) in casts {
            maps.extend(cast.map(study, best)?.map(|map| (caption, map)));
        }
        Ok(Self { maps, effects, is_exact })
    }

    pub(super) fn table(&self, study: &Study, number: fn(f64) -> String) -> Table {
        let personas = study.settings.evolution.personas.iter().map(String::as_str);
        let mut table = Table::new(["gene", "in the best world"].into_iter().chain(personas));
        for GeneEffect { gene, is_on, gains } in &self.effects {
            let head = [gene.clone(), if *is_on { "yes" } else { "no" }.to_owned()];
            table.push(head.into_iter().chain(gains.iter().copied().map(number)));
        }
        table
    }

    pub(super) fn section(&self, study: &Study) -> Section {
        let engine =
            if self.is_exact { "the exact engine" } else { "the exact engine, not all proved" };
        let figure = |(caption, map): &(String, WorldMap)| {
            Block::Figure(format!("{caption}. Dashed links open during play"), map.draw())
        };
        let mut blocks: Vec<_> = self.maps.iter().map(figure).collect();
        blocks.push(Block::table(
            format!(
                "Each gene's effect here: the best utility with it less that without, by {engine}"
            ),
            self.table(
                study,
                |gain| if gain == 0.0 { String::new() } else { format!("{gain:+.2}") },
            ),
        ));
        Section::detail("The best world", blocks)
    }
}
