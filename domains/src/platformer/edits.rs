//! Maps as genomes: small changes to a stretch of columns, and splices of two maps.

use super::grid::{Cell, Grid, Tile};
use super::map::{MAPS, Map};
use crate::Design;
use crate::quota::Quota;
use questlab_pddl::{Diagnostic, Error, Source};
use questlab_search::Generator;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// The columns and rows of a map from nothing, and the edits that shape it.
const SIZE: [usize; 2] = [60, 14];
const FIRST_EDITS: usize = 20;
/// The columns at each end that edits leave alone.
const MARGIN: i32 = 4;
const QUOTAS: [Quota<Tile>; 3] = [
    Quota::up_to(Tile::Coin, 8),
    Quota::up_to(Tile::Enemy, 4),
    Quota::up_to(Tile::Checkpoint, 2),
];

#[derive(Clone, Copy)]
enum Edit {
    Gap,
    /// Repeats the column before it, which wipes out what was there.
    Level,
    Step,
    Platform,
    Spikes,
    Add(Tile),
    Remove,
}

const EDITS: [Edit; 11] = [
    Edit::Gap,
    Edit::Level,
    Edit::Step,
    Edit::Platform,
    Edit::Platform,
    Edit::Spikes,
    Edit::Add(Tile::Coin),
    Edit::Add(Tile::Coin),
    Edit::Add(Tile::Enemy),
    Edit::Add(Tile::Checkpoint),
    Edit::Remove,
];

impl Grid {
    fn grounds(&self, column: i32) -> Vec<Cell> {
        (0..self.height)
            .map(|row| [column, row])
            .filter(|&cell| self.is_standing(cell))
            .collect()
    }

    fn fill_air(&mut self, cell: Cell, tile: Tile) {
        if self.tile(cell) == Tile::Air {
            self.set(cell, tile);
        }
    }

    /// `None` if the edit finds nothing to work on.
    fn edit(&mut self, generator: &mut Generator) -> Option<()> {
        let last = self.width - MARGIN;
        let first = (MARGIN < last).then(|| generator.random_range(MARGIN..last))?;
        let columns = first..last.min(first + generator.random_range(1..=7));
        let [_, row] = self
            .grounds(first)
            .choose(generator)
            .copied()
            .unwrap_or([first, self.height - 3]);
        match *EDITS.choose(generator)? {
            Edit::Gap => {
                for cell in self
                    .cells()
                    .filter(|cell| columns.contains(&cell[0]) && cell[1] >= row)
                {
                    self.set(cell, Tile::Air);
                }
            }
            Edit::Level => {
                for cell in self.cells().filter(|cell| columns.contains(&cell[0])) {
                    let is_solid = self.is_solid([first - 1, cell[1]]);
                    self.set(cell, if is_solid { Tile::Solid } else { Tile::Air });
                }
            }
            Edit::Step => {
                let rows = row - generator.random_range(0..3)..=row;
                for cell in self
                    .cells()
                    .filter(|cell| columns.contains(&cell[0]) && rows.contains(&cell[1]))
                {
                    self.set(cell, Tile::Solid);
                }
            }
            Edit::Platform => {
                let row = row - generator.random_range(2..=3);
                for column in columns {
                    self.fill_air([column, row], Tile::Solid);
                }
            }
            Edit::Spikes => {
                for column in columns {
                    if self.is_standing([column, row]) {
                        self.fill_air([column, row], Tile::Spikes);
                    }
                }
            }
            Edit::Add(tile) => {
                let count = self.cells_of(tile).count();
                QUOTAS
                    .iter()
                    .find(|quota| quota.kind == tile && quota.allows(count, count + 1))?;
                let lift = if tile == Tile::Coin {
                    generator.random_range(0..=4)
                } else {
                    0
                };
                self.fill_air([first, row - lift], tile);
            }
            Edit::Remove => {
                let things: Vec<_> = QUOTAS
                    .iter()
                    .flat_map(|quota| self.cells_of(quota.kind))
                    .collect();
                self.set(*things.choose(generator)?, Tile::Air);
            }
        }
        Some(())
    }
}

impl Map {
    /// The map of a changed grid, or this one if that makes no game.
    fn changed_to(&self, grid: Grid) -> Self {
        Self::new(grid).unwrap_or_else(|_| self.clone())
    }
}

impl Design for Map {
    const BUNDLED: &[(&str, &str)] = MAPS;

    fn read(source: &Source) -> Result<Self, Error> {
        Self::read(source)
    }

    fn text(&self) -> String {
        self.grid.text()
    }

    fn world_files(&self) -> [(&'static str, String); 3] {
        self.network().world_files()
    }

    fn warning(&self) -> Option<Diagnostic> {
        Some(self.network().impasse()?.warning())
    }

    fn generate(generator: &mut Generator) -> Self {
        let mut grid = Grid::of_air(SIZE[0], SIZE[1]);
        for cell in grid.cells().filter(|cell| cell[1] + 2 >= SIZE[1] as i32) {
            grid.set(cell, Tile::Solid);
        }
        let flat = Self::new(grid).expect("flat ground makes a game");
        (0..FIRST_EDITS).fold(flat, |map, _| map.edited(generator))
    }

    fn edited(&self, generator: &mut Generator) -> Self {
        let mut grid = self.grid.clone();
        grid.edit(generator);
        self.changed_to(grid)
    }

    fn mixed(&self, other: &Self, generator: &mut Generator) -> Self {
        let mut grid = self.grid.clone();
        let cut = generator.random_range(0..grid.width);
        for cell in grid.cells().filter(|cell| cell[0] >= cut) {
            grid.copy(cell, &other.grid, cell);
        }
        let keeps_to = |quota: &Quota<Tile>| {
            quota.allows(
                self.grid.cells_of(quota.kind).count(),
                grid.cells_of(quota.kind).count(),
            )
        };
        if QUOTAS.iter().all(keeps_to) {
            self.changed_to(grid)
        } else {
            self.clone()
        }
    }
}
