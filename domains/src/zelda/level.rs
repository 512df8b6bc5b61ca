//! A map, and the grid of nodes on which agents find their way.
//!
//! The player is a tile and a half wide. A node is a tile corner with two by two free tiles to its
//! right and below, so the player fits there and collects what lies on those tiles.

use crate::file_or_bundled;
use questlab_pddl::{Diagnostic, Error, Source};
use std::path::Path;

/// The side of a tile.
pub const TILE: i32 = 20;
/// The bundled levels, by name.
pub const BUNDLED: &[(&str, &str)] = &[
    ("meadow", include_str!("../../zelda/meadow.txt")),
    ("crypt", include_str!("../../zelda/crypt.txt")),
    ("keep", include_str!("../../zelda/keep.txt")),
];
const MAX_SIDE: i32 = 2_000;
/// Free tiles around the map, and then the solid edge of the grid.
const MARGIN: i32 = 3;

pub(super) type Point = [i32; 2];
pub(super) type Node = usize;

/// A kind of object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Touching it wins.
    Goal,
    /// It gives chase through the walls.
    Ghost,
    /// It is counted.
    Coin,
    /// It heals.
    Health,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        ["goal", "ghost", "coin", "health"][self as usize]
    }
}

/// A level.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Level {
    /// In reading order, each at the corner of its tile.
    pub(super) objects: Vec<(Kind, Point)>,
    pub(super) width: usize,
    /// The tile at the grid's top left.
    corner: Point,
    is_wall: Vec<bool>,
    pub(super) is_node: Vec<bool>,
}

impl Level {
    /// Reads a file, or the bundled level of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&file_or_bundled(path.as_ref(), BUNDLED)?)
    }

    /// Reads the study's map format: one character a tile, with or without separators.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let mut walls = Vec::new();
        let mut objects = Vec::new();
        let mut start = None;
        let rows = (0..).zip(crate::tiles::rows(source)?);
        let placed =
            rows.flat_map(|(y, row)| (0..).zip(row).map(move |(x, written)| ([x, y], written)));
        for (tile, (character, at)) in placed {
            let fault = |message: String| {
                Diagnostic::error(message).at(source.locate(at..at + character.len_utf8()))
            };
            match character.to_ascii_lowercase() {
                '.' | '_' | ' ' => {}
                _ if tile[0].max(tile[1]) >= MAX_SIDE => {
                    return Err(fault(format!("a map is at most {MAX_SIDE} tiles each way")).into());
                }
                'x' => walls.push(tile),
                'p' if start.is_some() => return Err(fault("a second start".into()).into()),
                'p' => start = Some(tile),
                '0' => objects.push((Kind::Goal, tile)),
                'f' => objects.push((Kind::Ghost, tile)),
                'm' => objects.push((Kind::Coin, tile)),
                'r' => objects.push((Kind::Health, tile)),
                _ => {
                    return Err(fault(format!("unknown tile `{character}`"))
                        .with_help(
                            "p start, 0 goal, x wall, f ghost, m coin, r health, . or _ floor",
                        )
                        .into());
                }
            }
        }
        let lacks =
            |what| Diagnostic::error(format!("the map has no {what}")).in_file(source.name());
        let start = start.ok_or_else(|| lacks("start, `p`"))?;
        objects
            .iter()
            .find(|object| object.0 == Kind::Goal)
            .ok_or_else(|| lacks("goal, `0`"))?;
        let level = Self::new(start, &walls, &objects);
        if level.is_blocked([0, 0]) {
            return Err(lacks(
                "room for the player, who needs the tiles to the right of `p` and below it",
            )
            .into());
        }
        Ok(level)
    }

    /// A file as plain rows of one length. Unlike [`Self::text`], it keeps the floor around the level.
    pub fn drawing(source: &Source) -> Result<String, Error> {
        let rows = crate::tiles::trimmed_rows(source)?;
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut text = String::new();
        for row in rows {
            let marks = row
                .iter()
                .map(|tile| tile.0.to_ascii_lowercase())
                .map(|it| if "_ ".contains(it) { '.' } else { it });
            text.extend(marks.chain(std::iter::repeat('.')).take(width));
            text.push('\n');
        }
        Ok(text)
    }

    /// From tiles. The objects are in reading order.
    pub(super) fn new(start: Point, walls: &[Point], objects: &[(Kind, Point)]) -> Self {
        let all = || {
            walls
                .iter()
                .chain(objects.iter().map(|object| &object.1))
                .chain([&start])
        };
        let low = [0, 1].map(|axis| all().map(|tile| tile[axis]).min().unwrap_or(0) - MARGIN);
        let [width, height] = [0, 1].map(|axis| {
            (all().map(|tile| tile[axis]).max().unwrap_or(0) + MARGIN + 1 - low[axis]) as usize
        });
        let mut is_wall = vec![false; width * height];
        for tile in walls {
            is_wall[(tile[1] - low[1]) as usize * width + (tile[0] - low[0]) as usize] = true
        }
        let is_inside = |node: Node| {
            (1..width - 1).contains(&(node % width)) && (1..height - 1).contains(&(node / width))
        };
        Self {
            objects: objects
                .iter()
                .map(|&(kind, tile)| (kind, [0, 1].map(|axis| TILE * (tile[axis] - start[axis]))))
                .collect(),
            is_node: (0..width * height)
                .map(|node| {
                    is_inside(node)
                        && [0, 1, width, width + 1]
                            .iter()
                            .all(|offset| !is_wall[node + offset])
                })
                .collect(),
            corner: [0, 1].map(|axis| low[axis] - start[axis]),
            width,
            is_wall,
        }
    }

    /// The column and row of the grid that a point lies in, which may be outside it.
    pub(super) fn cell(&self, point: Point) -> Point {
        [0, 1].map(|axis| point[axis].div_euclid(TILE) - self.corner[axis])
    }

    pub(super) fn node_at(&self, point: Point) -> Option<Node> {
        let [column, row] = self
            .cell(point)
            .map(|coordinate| usize::try_from(coordinate).ok());
        Some(row? * self.width + column.filter(|&column| column < self.width)?)
            .filter(|&node| node < self.is_wall.len())
    }

    pub(super) fn point_of(&self, node: Node) -> Point {
        [
            TILE * ((node % self.width) as i32 + self.corner[0]),
            TILE * ((node / self.width) as i32 + self.corner[1]),
        ]
    }

    /// The nodes from which the player touches the tile at this point.
    pub(super) fn nodes_touching(&self, [x, y]: Point) -> impl Iterator<Item = Node> {
        [[x, y], [x - TILE, y], [x, y - TILE], [x - TILE, y - TILE]]
            .into_iter()
            .filter_map(|point| self.node_at(point))
    }

    /// Whether the player would overlap a wall at this position.
    pub(super) fn is_blocked(&self, [x, y]: Point) -> bool {
        let spans = |from: i32| [from, from + TILE, from + 29];
        spans(y).into_iter().any(|y| {
            spans(x)
                .into_iter()
                .any(|x| self.node_at([x, y]).is_some_and(|tile| self.is_wall[tile]))
        })
    }

    /// The corner of every wall tile, in reading order.
    pub fn walls(&self) -> impl Iterator<Item = [i32; 2]> {
        (0..self.is_wall.len())
            .filter(|&tile| self.is_wall[tile])
            .map(|tile| self.point_of(tile))
    }

    /// The corner of every goal tile.
    pub fn goals(&self) -> impl Iterator<Item = [i32; 2]> {
        self.corners_of(Kind::Goal)
    }

    /// The corner of the tile of every object of a kind.
    pub fn corners_of(&self, kind: Kind) -> impl Iterator<Item = [i32; 2]> {
        self.all(kind).map(|(_, point)| point)
    }

    /// The same, each with its position among the objects.
    pub(super) fn all(&self, kind: Kind) -> impl Iterator<Item = (usize, Point)> {
        let objects = self.objects.iter().enumerate();
        objects
            .filter_map(move |(id, &(its_kind, point))| (its_kind == kind).then_some((id, point)))
    }

    pub(super) fn start_node(&self) -> Node {
        self.node_at([0, 0]).expect("the grid holds the start")
    }

    /// The text that [`Self::read`] reads.
    pub fn text(&self) -> String {
        let mut tiles: Vec<_> = self
            .is_wall
            .iter()
            .map(|&is_wall| if is_wall { 'x' } else { '.' })
            .collect();
        tiles[self.start_node()] = 'p';
        for &(kind, point) in &self.objects {
            if let Some(tile) = self.node_at(point) {
                tiles[tile] = ['0', 'f', 'm', 'r'][kind as usize];
            }
        }
        let margin = MARGIN as usize;
        let rows: Vec<_> = tiles.chunks(self.width).collect();
        let mut text = String::new();
        for row in &rows[margin..rows.len() - margin] {
            text.extend(&row[margin..self.width - margin]);
            text.push('\n');
        }
        text
    }
}
