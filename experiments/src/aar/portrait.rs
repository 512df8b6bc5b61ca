//! A close look at the best world: each persona's route, and what each gene is worth to it.

use super::Study;
use crate::map::WorldMap;
use crate::report::{Block, Section};
use crate::table::Table;
use questlab_domains::Genome;
use questlab_pddl::{Error, ErrorKind, tidy};
use questlab_personas::{Engine, EngineConfig, PersonaId, Playthrough, World};
use questlab_search::{Seed, in_order};
use rayon::prelude::*;

/// A world for each gene is solved for each persona, so each gets a small budget.
const MAX_STATES: usize = 50_000;

pub(super) struct Portrait {
    /// `None` if the space names no predicates for a map, or they give no room.
    pub(super) map: Option<WorldMap>,
    pub(super) effects: Vec<GeneEffect>,
    /// Whether the exact engine solved every world. `mcts` stands in where it cannot.
    pub(super) is_exact: bool,
}

pub(super) struct GeneEffect {
    pub(super) gene: String,
    pub(super) is_on: bool,
    /// For each persona, its utility with the gene less that without.
    pub(super) gains: Vec<f64>,
}

fn best_play(
    world: &World<'_>,
    persona: PersonaId,
    seed: Seed,
) -> Result<(Playthrough, bool), Error> {
    let mut exact = EngineConfig::new(Engine::Exact);
    exact.max_states = MAX_STATES;
    match world.play(persona, &exact, seed) {
        Err(error) if error.kind() == ErrorKind::GaveUp => {
            Ok((world.play(persona, &EngineConfig::new(Engine::Mcts), seed)?, false))
        }
        solved => Ok((solved?, true)),
    }
}

impl Portrait {
    pub(super) fn new(study: &Study, best: &Genome) -> Result<Self, Error> {
        let (space, seed) = (&study.space, Seed::new(study.settings.seed).named("portrait"));
        let neighbours = (0..space.genes().len()).map(|gene| space.flipped(best, gene));
        let genomes: Vec<_> = neighbours.chain([best.clone()]).collect();
        let mut plays = in_order(genomes.par_iter().map(|genome| {
            let world = study.world(genome)?;
            in_order(
                study.fitness_personas.par_iter().map(|&persona| best_play(&world, persona, seed)),
            )
        }))?;
        let is_exact = plays.iter().flatten().all(|&(_, is_exact)| is_exact);
        let own = plays.pop().expect("the best world is the last");
        let effects =
            space.genes().iter().zip(&plays).enumerate().map(|(position, (gene, flipped))| {
                let is_on = best.count(position) > 0;
                let changes =
                    own.iter().zip(flipped).map(|(own, flipped)| flipped.0.utility - own.0.utility);
                let gains =
                    changes.map(|change| tidy(if is_on { -change } else { change })).collect();
                GeneEffect { gene: gene.name.clone(), is_on, gains }
            });
        let (model, world) = (space.compose(best)?, study.world(best)?);
        let mut map = space
            .map_predicates(&model)
            .and_then(|[connected, at]| WorldMap::new(&model, &connected, &at).ok());
        if let Some(map) = &mut map {
            for (name, (play, _)) in study.settings.evolution.personas.iter().zip(&own) {
                let title = format!("{name}: utility {}", play.utility);
                map.add_route(&title, &world.task().operator_names(&play.plan))?;
            }
        }
        Ok(Self { map, effects: effects.collect(), is_exact })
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
        let engine = if self.is_exact {
            "the exact engine"
        } else {
            "the exact engine, or mcts where that gave up"
        };
        let caption =
            format!("Each persona's best route, by {engine}. Dashed links open during play");
        let mut blocks: Vec<_> =
            self.map.iter().map(|map| Block::Figure(caption.clone(), map.draw())).collect();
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
