//! A course, laid out as tiles. The routes of a fork lie one above another, with a shaft to climb
//! before them and a drop after them.

use super::grid::{Grid, MAX_HEIGHT, MAX_WIDTH, Tile};
use super::level::{Level, Piece};
use super::map::Map;
use questlab_pddl::Diagnostic;

/// The rows of one route: its floor, what lies under that, and room to jump.
const LANE: i32 = 8;
/// The level ground after each challenge.
const REST: i32 = 5;
const SHAFT: i32 = 4;
/// The rows between the ledges of a shaft, which one jump climbs.
const CLIMB: i32 = 4;

/// The tiles that a challenge takes up. Enemies need their beats.
fn span(kind: u8) -> i32 {
    let difficulty = i32::from(kind % 4) + 1;
    [2 * difficulty, 2 * difficulty - 1, difficulty + 4][usize::from(kind / 4)]
}

fn width(course: &[Piece]) -> i64 {
    let of_piece = |piece: &Piece| match piece {
        Piece::Challenge(kind) => i64::from(span(*kind) + REST),
        Piece::Checkpoint | Piece::Pickup => 1,
        Piece::Fork(routes) => {
            let longest = routes.iter().map(|route| width(route)).max().unwrap_or(0);
            longest + i64::from(SHAFT + 2 * REST)
        }
    };
    course.iter().map(of_piece).sum()
}

fn lanes(course: &[Piece]) -> i32 {
    let of_piece = |piece: &Piece| match piece {
        Piece::Fork(routes) => routes.iter().map(|route| lanes(route)).sum(),
        _ => 1,
    };
    course.iter().map(of_piece).max().unwrap_or(1)
}

/// Lays ground under the cells of a row, from a column on.
fn lay_ground(grid: &mut Grid, [column, row]: [i32; 2], length: i32) {
    for column in column..column + length {
        grid.set([column, row + 1], Tile::Solid);
        grid.set([column, row + 2], Tile::Solid);
    }
}

fn lay_challenge(grid: &mut Grid, [first, row]: [i32; 2], kind: u8) {
    let is_lowest = row + 3 == grid.height;
    for column in first..first + span(kind) {
        match kind / 4 {
            0 if is_lowest => {
                grid.set([column, row + 1], Tile::Air);
                grid.set([column, row + 2], Tile::Air);
            }
            // A fall from an upper route must not land on the one below.
            0 => grid.set([column, row + 1], Tile::Spikes),
            1 => grid.set([column, row], Tile::Spikes),
            _ if (first + 2..first + span(kind) - 2).contains(&column) => {
                grid.set([column, row], Tile::Enemy);
            }
            _ => {}
        }
    }
}

/// Lays a course on ground that is already there.
fn lay(grid: &mut Grid, [mut column, row]: [i32; 2], course: &[Piece]) {
    for piece in course {
        let length = width(std::slice::from_ref(piece)) as i32;
        match piece {
            Piece::Challenge(kind) => lay_challenge(grid, [column, row], *kind),
            Piece::Checkpoint => grid.set([column, row], Tile::Checkpoint),
            Piece::Pickup => grid.set([column, row], Tile::Coin),
            Piece::Fork(routes) => {
                let mut lane = row;
                for route in routes {
                    for below in (lane + LANE..=row).step_by(LANE as usize) {
                        grid.set([column + 1, below + 1 - CLIMB], Tile::Solid);
                        lay_ground(grid, [column + SHAFT, below - LANE], 1);
                    }
                    lay_ground(grid, [column + SHAFT, lane], length - SHAFT - REST);
                    lay(grid, [column + SHAFT + REST, lane], route);
                    lane -= LANE * lanes(route);
                }
            }
        }
        column += length;
    }
}

impl Level {
    /// The course as a map. A gap is 2, 4, 6 or 8 tiles wide, spikes are 1, 3, 5 or 7, and enemies come
    /// 1 to 4 at a time.
    pub fn laid_out(&self) -> Result<Map, Diagnostic> {
        let columns = width(&self.course) as usize + 2 * REST as usize;
        let rows = (LANE * lanes(&self.course) + 1) as usize;
        if columns > MAX_WIDTH || rows > MAX_HEIGHT {
            return Err(Diagnostic::error(format!(
                "the course needs {columns} by {rows} tiles, and a map has at most {MAX_WIDTH} by {MAX_HEIGHT}"
            )));
        }
        let mut grid = Grid::of_air(columns, rows);
        let row = grid.height - 3;
        lay_ground(&mut grid, [0, row], columns as i32);
        lay(&mut grid, [REST, row], &self.course);
        Map::new(grid).map_err(|flaw| Diagnostic::error(flaw.message))
    }
}
