//! One map of a tile space, and pictures of plays in it.

use crate::draw::WorldMap;
use crate::draw::tiles::{Panel, tiles_svg};
use questlab_domains::{TileMap, TileSpace};
use questlab_pddl::{Diagnostic, Error, Files, Model, PlanText};
use questlab_personas::{PersonaId, Playthrough, World};
use questlab_task::{FactId, GroundOptions, OpId, State, Task};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// A map with its space, and the routes to draw on it.
pub struct TileWorld {
    space: TileSpace,
    map: TileMap,
    model: Model,
    panels: Vec<Panel>,
}

impl TileWorld {
    /// With no route yet.
    pub fn new(space: TileSpace, map: TileMap) -> Result<Self, Error> {
        Ok(Self {
            model: space.model(&map)?,
            space,
            map,
            panels: Vec::new(),
        })
    }

    /// `None` unless `space` is the folder or the bundled name of a tile space.
    pub fn open(files: &dyn Files, space: &Path, map: &Path) -> Result<Option<Self>, Error> {
        if !TileSpace::is_at(files, space) {
            return Ok(None);
        }
        let space = TileSpace::open_in(files, space)?;
        let map = space.open_map(files, map)?;
        Self::new(space, map).map(Some)
    }

    /// Its space.
    pub fn space(&self) -> &TileSpace {
        &self.space
    }

    /// Its map.
    pub fn map(&self) -> &TileMap {
        &self.map
    }

    /// Its model, which the space's personas can play.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A function from a play to the tiles that the player stands on in turn.
    fn tracker<'t>(&self, task: &'t Task) -> impl Fn(&[OpId]) -> Vec<usize> + use<'t> {
        let tiles: HashMap<_, _> = self
            .space
            .player_facts(&self.map, &self.model)
            .map(|(tile, fact)| (fact, tile))
            .collect();
        let ground = task.facts().iter().enumerate();
        let places: Vec<_> = ground
            .filter_map(|(fact, atom)| Some((FactId::new(fact), *tiles.get(atom)?)))
            .collect();
        move |play| {
            let mut state = task.initial_state();
            let place = |state: &State| {
                places
                    .iter()
                    .find(|&&(fact, _)| state.view().holds(fact))
                    .map(|&(_, tile)| tile)
            };
            let mut route = Vec::from_iter(place(&state));
            for op in play {
                task.apply(&mut state, *op);
                route.extend(place(&state));
            }
            route.dedup();
            route
        }
    }

    /// Adds a panel that follows some steps. Those with several outcomes must name theirs.
    pub fn add_route(&mut self, title: &str, plan: &PlanText) -> Result<(), Error> {
        let task = Task::ground(
            &self.model,
            &[],
            &GroundOptions::default().for_playtesting().with_chance(),
        )?;
        let mut state = task.initial_state();
        let mut play = Vec::new();
        for (number, step) in (1..).zip(plan.steps()) {
            let stuck = || {
                Diagnostic::error(format!(
                    "step {number} of `{title}`, {step}, cannot be taken, or lacks its outcome"
                ))
            };
            let op = task.find_applicable(state.view(), step).ok_or_else(stuck)?;
            task.apply(&mut state, op);
            play.push(op);
        }
        let route = self.tracker(&task)(&play);
        self.panels.push(Panel {
            title: title.into(),
            route,
            heat: Vec::new(),
        });
        Ok(())
    }

    /// Adds a panel for a persona's play of this model, and under chance a heat map of its other plays.
    pub fn add_play(&mut self, world: &World<'_>, persona: PersonaId, play: &Playthrough) {
        let track = self.tracker(world.task());
        let mut heat = vec![
            0.0;
            if play.samples.is_empty() {
                0
            } else {
                self.map.kinds().count()
            }
        ];
        for tile in play
            .samples
            .iter()
            .flat_map(|sample| HashSet::<_>::from_iter(track(sample)))
        {
            heat[tile] += 1.0 / play.samples.len() as f64;
        }
        let title = WorldMap::title(world.personas().name(persona), play);
        self.panels.push(Panel {
            title,
            route: track(&play.plan),
            heat,
        });
    }

    /// The map and its routes as one SVG image.
    pub fn svg(&self) -> String {
        tiles_svg(&self.space, &self.map, &self.panels)
    }
}
