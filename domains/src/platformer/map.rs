//! A grid that makes a game: it has a start, and each enemy has its beat.

use super::grid::{Cell, Grid, Tile, written_rows};
use crate::file_or_bundled;
use questlab_pddl::{Diagnostic, Error, Source};
use std::path::Path;

/// The bundled maps, by name.
pub const MAPS: &[(&str, &str)] = &[
    ("orchard", include_str!("../../platformer/orchard.txt")),
    ("quarry", include_str!("../../platformer/quarry.txt")),
    ("spire", include_str!("../../platformer/spire.txt")),
];
/// Without a `P`, the start is the lowest ground within so many columns of the first ground.
const START_COLUMNS: i32 = 4;
/// An enemy goes at most so many tiles to either side of its home.
const BEAT_REACH: i32 = 2;

/// The stretch of a row along which one enemy goes to and fro. No two share a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Beat {
    /// Its first column.
    pub left: i32,
    /// Its last column.
    pub right: i32,
    /// Its row.
    pub row: i32,
}

/// A level of the platformer, on tiles.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Map {
    pub(super) grid: Grid,
    pub(super) start: Cell,
    pub(super) beats: Vec<Beat>,
    /// For each cell, the position of its beat.
    enemies: Vec<Option<u32>>,
    /// From left to right.
    pub(super) checkpoints: Vec<Cell>,
}

/// What is wrong with a grid, and where.
#[derive(Debug)]
pub(super) struct Flaw {
    pub(super) message: &'static str,
    cell: Option<Cell>,
}

/// For each cell, whether air leads from it to the sky or the right edge. Others lie in hollows.
fn open_air(grid: &Grid) -> Vec<bool> {
    let mut is_open = vec![false; (grid.width * grid.height) as usize];
    let mut pending: Vec<_> = grid
        .cells()
        .filter(|&[column, row]| row == 0 || column == grid.width - 1)
        .collect();
    while let Some([x, y]) = pending.pop() {
        if let Some(index) = grid
            .index([x, y])
            .filter(|&at| !is_open[at] && !grid.is_solid([x, y]))
        {
            is_open[index] = true;
            pending.extend([[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]);
        }
    }
    is_open
}

fn ground_near_the_left(grid: &Grid) -> Option<Cell> {
    let grounds: Vec<_> = (grid.cells())
        .filter(|&cell| grid.is_standing(cell) && grid.tile(cell) != Tile::Enemy)
        .collect();
    let first = grounds.first().filter(|first| first[0] <= grid.width / 2)?[0];
    let is_open = open_air(grid);
    let near = grounds
        .into_iter()
        .take_while(|cell| cell[0] < first + START_COLUMNS);
    near.min_by_key(|&cell| (!grid.index(cell).is_some_and(|at| is_open[at]), -cell[1]))
}

impl Map {
    /// Reads a file, or the bundled map of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&file_or_bundled(path.as_ref(), MAPS)?)
    }

    /// Reads one character for each tile.
    pub fn read(source: &Source) -> Result<Self, Error> {
        let rows = written_rows(source)?;
        Self::new(Grid::read(source, &rows)?).map_err(|Flaw { message, cell }| {
            let fault = Diagnostic::error(message);
            match cell.and_then(|[column, row]| rows[row as usize].get(column as usize)) {
                Some(&(_, at)) => fault.at(source.locate(at..at + 1)).into(),
                None => fault.in_file(source.name()).into(),
            }
        })
    }

    pub(super) fn new(grid: Grid) -> Result<Self, Flaw> {
        let flaw = |message, cell| Flaw { message, cell };
        let starts: Vec<_> = grid.cells_of(Tile::Start).collect();
        let checkpoints: Vec<_> = grid.cells_of(Tile::Checkpoint).collect();
        if let Some(&second) = starts.get(1) {
            return Err(flaw("a second start", Some(second)));
        }
        if let Some(&cell) = starts
            .iter()
            .chain(&checkpoints)
            .find(|&&at| !grid.is_standing(at))
        {
            return Err(flaw(
                "a start or a checkpoint needs a solid tile under it",
                Some(cell),
            ));
        }
        let start = (starts
            .first()
            .copied()
            .or_else(|| ground_near_the_left(&grid)))
        .ok_or(flaw(
            "the map has no ground to start on in its left half, and no `P`",
            None,
        ))?;
        if start[0] == grid.width - 1 {
            return Err(flaw(
                "the start lies at the right edge, which is the goal",
                Some(start),
            ));
        }
        let enemies = vec![None; (grid.width * grid.height) as usize];
        let mut map = Self {
            grid,
            start,
            beats: Vec::new(),
            enemies,
            checkpoints,
        };
        map.share_out_beats();
        Ok(map)
    }

    /// Each enemy claims a tile on either side in turn. A walker keeps to the ground, and a flier to the air.
    fn share_out_beats(&mut self) {
        for [column, row] in self.grid.cells_of(Tile::Enemy).collect::<Vec<_>>() {
            self.claim([column, row], self.beats.len());
            self.beats.push(Beat {
                left: column,
                right: column,
                row,
            });
        }
        for _ in 0..BEAT_REACH {
            for enemy in 0..self.beats.len() {
                let Beat { left, right, row } = self.beats[enemy];
                let walks = self.grid.is_standing([left, row]);
                for column in [left - 1, right + 1] {
                    let cell = [column, row];
                    let is_free = matches!(self.grid.tile(cell), Tile::Air | Tile::Coin)
                        && self.grid.is_standing(cell) == walks
                        && cell != self.start
                        && self.enemy_at(cell).is_none();
                    if is_free && self.claim(cell, enemy) {
                        let beat = &mut self.beats[enemy];
                        beat.left = beat.left.min(column);
                        beat.right = beat.right.max(column);
                    }
                }
            }
        }
    }

    /// False outside the grid.
    fn claim(&mut self, cell: Cell, enemy: usize) -> bool {
        self.grid
            .index(cell)
            .map(|index| self.enemies[index] = Some(enemy as u32))
            .is_some()
    }

    pub(super) fn without_enemies(&self) -> Self {
        Self {
            beats: Vec::new(),
            enemies: vec![None; self.enemies.len()],
            ..self.clone()
        }
    }

    /// The enemy whose beat has this cell.
    pub(super) fn enemy_at(&self, cell: Cell) -> Option<u32> {
        self.enemies[self.grid.index(cell)?]
    }

    /// Its tiles.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The column and the row of the start.
    pub fn start(&self) -> [i32; 2] {
        self.start
    }

    /// One for each enemy.
    pub fn beats(&self) -> &[Beat] {
        &self.beats
    }
}
