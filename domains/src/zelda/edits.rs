//! Levels as genomes: rooms and corridors from nothing, and small changes to objects and walls.

use super::level::{BUNDLED, Kind, Level, Point, TILE};
use super::terrain::{Terrain, squared_distance};
use crate::Design;
use crate::quota::{Quota, splice};
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::Generator;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::collections::BTreeSet;

/// A level from nothing has so many rooms, in a grid of three by three lots of this many tiles.
const ROOMS: usize = 6;
const LOT: Point = [22, 16];
const QUOTAS: [Quota<Kind>; 3] = [
    Quota::up_to(Kind::Coin, 8),
    Quota::up_to(Kind::Ghost, 5),
    Quota::up_to(Kind::Health, 3),
];
/// No edit puts a ghost or the goal within so many tiles of the start.
const CLEARING: i64 = 11;

/// A level as tiles, with the start at the origin.
#[derive(Default)]
struct Draft {
    walls: BTreeSet<Point>,
    /// The tiles that the player can get to.
    floor: BTreeSet<Point>,
    objects: Vec<(Kind, Point)>,
}

fn rectangle(low: Point, high: Point) -> impl Iterator<Item = Point> {
    (low[1]..=high[1]).flat_map(move |y| (low[0]..=high[0]).map(move |x| [x, y]))
}

fn around([x, y]: Point, [across, down]: Point) -> impl Iterator<Item = Point> {
    rectangle([x - across, y - down], [x + across, y + down])
}

impl Draft {
    fn of(level: &Level) -> Self {
        let tile = |point: Point| point.map(|pixels| pixels / TILE);
        let is_open = Terrain::new(level).is_open_or_goal;
        let nodes = (0..is_open.len()).filter(|&node| is_open[node]);
        let corners = nodes.map(|node| tile(level.point_of(node)));
        Self {
            walls: level.walls().map(tile).collect(),
            floor: corners
                .flat_map(|[x, y]| rectangle([x, y], [x + 1, y + 1]))
                .collect(),
            objects: level
                .objects
                .iter()
                .map(|&(kind, point)| (kind, tile(point)))
                .collect(),
        }
    }

    fn level(mut self) -> Level {
        self.objects.sort_by_key(|&(_, [x, y])| [y, x]);
        Level::new([0, 0], &Vec::from_iter(self.walls), &self.objects)
    }

    /// Makes floor of these tiles, and walls it in.
    fn dig(&mut self, tiles: impl Iterator<Item = Point>) {
        let tiles: Vec<_> = tiles.collect();
        self.floor.extend(&tiles);
        let border = tiles.iter().flat_map(|&tile| around(tile, [1, 1]));
        let border: Vec<_> = border.filter(|&tile| self.is_empty(tile)).collect();
        self.walls.extend(border);
        self.walls.retain(|wall| !self.floor.contains(wall));
    }

    /// Across, and then down.
    fn dig_corridor(&mut self, from: Point, to: Point) {
        let bend = [to[0], from[1]];
        for [a, b] in [[from, bend], [bend, to]] {
            let low = [0, 1].map(|axis| a[axis].min(b[axis]) - 1);
            self.dig(rectangle(low, [0, 1].map(|axis| a[axis].max(b[axis]) + 1)));
        }
    }

    /// Whether neither the player nor an object starts on it.
    fn is_empty(&self, tile: Point) -> bool {
        !tile.iter().all(|side| (0..=1).contains(side))
            && self.objects.iter().all(|object| object.1 != tile)
    }

    fn random_tile(&self, generator: &mut Generator) -> Point {
        let at = generator.random_range(..self.floor.len().max(1));
        self.floor.iter().nth(at).copied().unwrap_or_default()
    }

    fn takes(&self, kind: Kind, tile: Point) -> bool {
        let is_harmless = matches!(kind, Kind::Coin | Kind::Health);
        self.floor.contains(&tile)
            && self.is_empty(tile)
            && (is_harmless || squared_distance(tile, [0, 0]) > CLEARING.pow(2))
    }

    fn count(&self, kind: Kind) -> usize {
        self.objects
            .iter()
            .filter(|object| object.0 == kind)
            .count()
    }

    fn add(&mut self, generator: &mut Generator) {
        let Quota { kind, most, .. } = QUOTAS[generator.random_range(..QUOTAS.len())];
        let tile = self.random_tile(generator);
        if self.count(kind) < most && self.takes(kind, tile) {
            self.objects.push((kind, tile));
        }
    }

    fn edit(&mut self, generator: &mut Generator) {
        let chosen = generator.random_range(..self.objects.len());
        let kind = self.objects[chosen].0;
        let tile = self.random_tile(generator);
        match generator.random_range(0..10) {
            0..4 => self.add(generator),
            4..7 if self.takes(kind, tile) => self.objects[chosen].1 = tile,
            7 if kind != Kind::Goal => _ = self.objects.remove(chosen),
            8 => {
                let other = self.random_tile(generator);
                self.dig_corridor(tile, other);
            }
            9 if around(tile, [1, 1]).all(|tile| self.is_empty(tile)) => {
                self.walls.extend(around(tile, [1, 1]));
            }
            _ => {}
        }
    }
}

impl Design for Level {
    const BUNDLED: &[(&str, &str)] = BUNDLED;

    fn read(source: &Source) -> Result<Self, Error> {
        Self::read(source)
    }

    fn text(&self) -> String {
        self.text()
    }

    fn world_files(&self) -> [(&'static str, String); 3] {
        self.world_files()
    }

    fn warning(&self) -> Option<Diagnostic> {
        self.impasse()
    }

    fn generate(generator: &mut Generator) -> Self {
        let mut lots: Vec<_> = rectangle([0, 0], [2, 2]).skip(1).collect();
        lots.shuffle(generator);
        let mut rooms = vec![[0, 0]];
        let mut draft = Draft::default();
        draft.dig(around([0, 0], [3, 2]));
        for lot in &lots[..ROOMS - 1] {
            let middle = [0, 1].map(|axis| lot[axis] * LOT[axis]);
            draft.dig(around(
                middle,
                [generator.random_range(3..=7), generator.random_range(2..=5)],
            ));
            draft.dig_corridor(
                *rooms.choose(generator).expect("the first room is there"),
                middle,
            );
            rooms.push(middle);
        }
        draft.objects.push((Kind::Goal, rooms[ROOMS - 1]));
        for _ in 0..generator.random_range(6..=14) {
            draft.add(generator);
        }
        draft.level()
    }

    fn edited(&self, generator: &mut Generator) -> Self {
        let mut draft = Draft::of(self);
        draft.edit(generator);
        draft.level()
    }

    /// It keeps its walls and its goal. Beyond a column, it takes the other's objects where they fit.
    fn mixed(&self, other: &Self, generator: &mut Generator) -> Self {
        let mut draft = Draft::of(self);
        let cut = draft.random_tile(generator)[0];
        let offered: Vec<_> = other
            .objects
            .iter()
            .map(|&(kind, point)| (kind, point.map(|pixels| pixels / TILE)))
            .collect();
        let own = std::mem::take(&mut draft.objects);
        draft.objects = splice(
            &QUOTAS,
            [&own, &offered],
            |tile| tile[0] >= cut,
            |kind, tile| draft.takes(kind, tile),
        );
        draft.level()
    }
}
