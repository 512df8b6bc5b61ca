//! Maps as genomes. Only the kinds with a `count` move, come and go, and only on the floor.

use super::{TileMap, TileSpace};
use crate::quota::{Quota, splice};
use questlab_search::Generator;
use questlab_search::evolution::Variation;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

impl TileSpace {
    fn quotas(&self) -> Vec<Quota<usize>> {
        let quota = |(kind, own): (usize, &super::TileKind)| {
            own.count.map(|[least, most]| Quota { kind, least, most })
        };
        self.legend().iter().enumerate().filter_map(quota).collect()
    }

    /// The things that edits may touch, each by its kind and its tile.
    pub fn things(&self, map: &TileMap) -> Vec<(usize, usize)> {
        map.kinds()
            .zip(0..)
            .filter(|&(kind, _)| self.legend()[kind].count.is_some())
            .collect()
    }

    fn with_things(
        &self,
        map: &TileMap,
        things: impl IntoIterator<Item = (usize, usize)>,
    ) -> TileMap {
        let mut changed = map.clone();
        let cleared = self
            .things(map)
            .into_iter()
            .map(|(_, tile)| (self.floor(), tile));
        for (kind, tile) in cleared.chain(things) {
            changed.tiles[tile] = kind as u8;
        }
        changed
    }

    /// The map after one thing of a kind is added, removed or moved, as far as its limits allow.
    pub fn edited_in(&self, map: &TileMap, kind: usize, generator: &mut Generator) -> TileMap {
        let mut changed = map.clone();
        let Some(quota) = self.quotas().into_iter().find(|quota| quota.kind == kind) else {
            return changed;
        };
        let own = map.tiles_of(kind);
        let from = own.choose(generator).copied();
        let to = map.tiles_of(self.floor()).choose(generator).copied();
        let mut edits = Vec::new();
        edits.extend(
            to.filter(|_| quota.allows(own.len(), own.len() + 1))
                .map(|_| [None, to]),
        );
        edits.extend(
            from.filter(|_| quota.allows(own.len(), own.len() - 1))
                .map(|_| [from, None]),
        );
        edits.extend(from.and(to).map(|_| [from, to]));
        for (tile, kind) in edits
            .choose(generator)
            .into_iter()
            .flatten()
            .zip([self.floor(), kind])
        {
            if let Some(tile) = *tile {
                changed.tiles[tile] = kind as u8;
            }
        }
        changed
    }

    /// The map after one small change.
    pub fn edited(&self, map: &TileMap, generator: &mut Generator) -> TileMap {
        match self.quotas().choose(generator) {
            Some(quota) => self.edited_in(map, quota.kind, generator),
            None => map.clone(),
        }
    }

    /// Beyond a column, it takes the other's things where they fit.
    fn mixed(&self, map: &TileMap, other: &TileMap, generator: &mut Generator) -> TileMap {
        if (map.width(), map.height()) != (other.width(), other.height()) {
            return map.clone();
        }
        let cut = generator.random_range(..map.width());
        let bare = self.with_things(map, []);
        let is_floor = |_, tile: usize| usize::from(bare.tiles[tile]) == self.floor();
        let things = splice(
            &self.quotas(),
            [&self.things(map), &self.things(other)],
            |tile| tile % map.width() >= cut,
            is_floor,
        );
        self.with_things(map, things)
    }
}

impl Variation for TileSpace {
    type Genome = TileMap;

    /// The start's fixed tiles, with things strewn anew. Each count is drawn evenly within its limits.
    fn random(&self, generator: &mut Generator) -> TileMap {
        let mut free = self.with_things(&self.start, []).tiles_of(self.floor());
        free.shuffle(generator);
        let mut needed = Vec::new();
        let mut further = Vec::new();
        for Quota { kind, least, most } in self.quotas() {
            needed.extend(std::iter::repeat_n(kind, least));
            further.extend(std::iter::repeat_n(
                kind,
                generator.random_range(least..=most.min(free.len())) - least,
            ));
        }
        further.shuffle(generator);
        self.with_things(&self.start, needed.into_iter().chain(further).zip(free))
    }

    fn breed(&self, [one, other]: [&TileMap; 2], generator: &mut Generator) -> TileMap {
        let is_mixed = generator.random::<f64>() < self.crossover_probability;
        let child = if is_mixed {
            self.mixed(one, other, generator)
        } else {
            one.clone()
        };
        (0..self.mutations).fold(child, |map, _| self.edited(&map, generator))
    }
}
