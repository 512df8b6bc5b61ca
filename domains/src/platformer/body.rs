//! Running, jumping and falling among solid tiles.
//!
//! Units are pixels and ticks, with y downwards. All are whole numbers, so play is the same everywhere.
//! A full jump climbs 4 tiles and clears a gap of 9, which covers each arc of the corpus's `jumps.json`.

use super::grid::{Cell, Grid, Tile};

/// The side of a tile.
pub const TILE: i32 = 24;
/// The ticks in a second.
pub const TICK_RATE: u32 = 30;
/// The widest gap in level ground that a jump clears, in tiles.
pub(super) const WIDEST_GAP: i32 = 9;
/// The speed of running, and the most of falling.
pub(super) const SPEED: i32 = 6;
const TAKE_OFF_SPEED: i32 = 15;
/// The rise slows to this when the jump is let go.
const RELEASED_SPEED: i32 = 3;
pub(super) const HALF_WIDTH: i32 = 9;
/// Low enough to hop on an enemy in a passage one tile high.
pub(super) const HEIGHT: i32 = 14;

/// The keys that are down in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Input {
    /// -1 for left, 1 for right, or 0.
    pub direction: i8,
    /// The longer it is held, the higher the jump.
    pub jump: bool,
}

/// The player's place and motion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Body {
    /// Its middle.
    pub(super) x: i32,
    /// Its feet.
    pub(super) y: i32,
    fall: i32,
}

pub(super) fn middle_of(column: i32) -> i32 {
    column * TILE + TILE / 2
}

impl Body {
    pub(super) fn standing_at([column, row]: Cell) -> Self {
        Self {
            x: middle_of(column),
            y: (row + 1) * TILE,
            fall: 0,
        }
    }

    /// The cell of the middle of its feet.
    pub(super) fn cell(self) -> Cell {
        [self.x.div_euclid(TILE), (self.y - 1).div_euclid(TILE)]
    }

    /// The cells of its corners, which may repeat.
    pub(super) fn corners(self) -> [Cell; 4] {
        let [left, right, top, bottom] = [
            self.x - HALF_WIDTH,
            self.x + HALF_WIDTH - 1,
            self.y - HEIGHT,
            self.y - 1,
        ]
        .map(|pixel| pixel.div_euclid(TILE));
        [[left, bottom], [right, bottom], [left, top], [right, top]]
    }

    fn is_blocked(self, grid: &Grid) -> bool {
        self.corners().into_iter().any(|cell| grid.is_solid(cell))
    }

    pub(super) fn is_grounded(self, grid: &Grid) -> bool {
        self.y % TILE == 0
            && Self {
                y: self.y + 1,
                ..self
            }
            .is_blocked(grid)
    }

    /// Whether it touches spikes or has fallen out of the map.
    pub(super) fn is_lost(self, grid: &Grid) -> bool {
        let is_spiked = |cell @ [_, row]: Cell| {
            grid.tile(cell) == Tile::Spikes && self.y > row * TILE + TILE / 2
        };
        self.y - HEIGHT >= grid.height * TILE || self.corners().into_iter().any(is_spiked)
    }

    pub(super) fn is_at_goal(self, grid: &Grid) -> bool {
        self.x >= (grid.width - 1) * TILE
    }

    pub(super) fn step(&mut self, grid: &Grid, input: Input) {
        if !input.jump {
            self.fall = self.fall.max(-RELEASED_SPEED);
        } else if self.is_grounded(grid) {
            self.fall = -TAKE_OFF_SPEED;
        }
        let aside = Self {
            x: self.x + SPEED * i32::from(input.direction.signum()),
            ..*self
        };
        if !aside.is_blocked(grid) {
            *self = aside;
        }
        self.fall = (self.fall + 1).min(SPEED);
        self.y += self.fall;
        if self.is_blocked(grid) {
            self.y = if self.fall > 0 {
                (self.y - 1).div_euclid(TILE) * TILE
            } else {
                ((self.y - HEIGHT).div_euclid(TILE) + 1) * TILE + HEIGHT
            };
            self.fall = 0;
        } else if self.fall > 0 && self.is_grounded(grid) {
            self.fall = 0;
        }
    }
}
