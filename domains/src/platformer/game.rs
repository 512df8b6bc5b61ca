//! The rules of one tick: coins, enemies, checkpoints, death and the goal.
//!
//! An enemy's place depends on the tick alone, and a stomp does not bounce. So enemies never change
//! the player's path, and what is safe among them is safe among fewer. The PDDL model rests on that.

use super::body::{Body, HALF_WIDTH, HEIGHT, Input, TILE, middle_of};
use super::grid::{Cell, Tile};
use super::map::{Beat, Map};

/// Every enemy goes there and back in so many ticks.
pub(super) const PERIOD: u32 = 64;
const ENEMY_HALF_WIDTH: i32 = 8;
const ENEMY_HEIGHT: i32 = 8;

/// A game under way. After a death it goes on from the last checkpoint, with the enemies back.
#[derive(Clone, Debug)]
pub struct PlatformerGame<'m> {
    map: &'m Map,
    pub(super) body: Body,
    respawn: Cell,
    /// The enemies that were stomped on.
    pub(super) squashed: Vec<u32>,
    /// The cells of the coins that were collected.
    pub(super) taken: Vec<Cell>,
    /// The ticks so far.
    pub ticks: u32,
    /// The deaths so far.
    pub deaths: u32,
    /// Whether the player has reached the right edge.
    pub is_won: bool,
}

impl Beat {
    /// The middle of its enemy at a tick.
    pub fn x_at(self, tick: u32) -> i32 {
        let half = PERIOD as i32 / 2;
        // Neighbours are out of step with each other.
        let phase = ((tick + 8 * self.left as u32) % PERIOD) as i32;
        middle_of(self.left)
            + (self.right - self.left) * TILE * (half - (phase - half).abs()) / half
    }

    fn top(self) -> i32 {
        (self.row + 1) * TILE - ENEMY_HEIGHT
    }

    /// Whether a body is low enough, and not too low, to touch its enemy.
    pub(super) fn is_level_with(self, body: Body) -> bool {
        body.y > self.top() && body.y - HEIGHT < self.top() + ENEMY_HEIGHT
    }
}

impl<'m> PlatformerGame<'m> {
    /// The start of a level.
    pub fn new(map: &'m Map) -> Self {
        Self::at(map, map.start, 0)
    }

    /// The player stands at a place. Nobody can stay on a beat without having stomped its enemy.
    pub(super) fn at(map: &'m Map, place: Cell, ticks: u32) -> Self {
        Self {
            map,
            body: Body::standing_at(place),
            respawn: place,
            squashed: map.enemy_at(place).into_iter().collect(),
            taken: Vec::new(),
            ticks,
            deaths: 0,
            is_won: false,
        }
    }

    /// The middle of the player's feet.
    pub fn position(&self) -> [i32; 2] {
        [self.body.x, self.body.y]
    }

    /// The coins collected.
    pub fn coins(&self) -> u32 {
        self.taken.len() as u32
    }

    /// The cells of the coins that were collected.
    pub fn taken(&self) -> &[[i32; 2]] {
        &self.taken
    }

    /// The middle of the feet of each enemy that is left.
    pub fn enemies(&self) -> impl Iterator<Item = [i32; 2]> {
        let left = (0..)
            .zip(&self.map.beats)
            .filter(|(enemy, _)| !self.squashed.contains(enemy));
        left.map(|(_, beat)| [beat.x_at(self.ticks), (beat.row + 1) * TILE])
    }

    /// Plays one tick, unless the game is won.
    pub fn tick(&mut self, input: Input) {
        if self.is_won {
            return;
        }
        let grid = &self.map.grid;
        let before = self.body;
        self.body.step(grid, input);
        self.ticks += 1;
        let mut dies = self.body.is_lost(grid);
        for cell in self.body.corners() {
            if grid.tile(cell) == Tile::Coin && !self.taken.contains(&cell) {
                self.taken.push(cell);
            }
            if let Some(enemy) = self.map.enemy_at(cell).filter(|&enemy| self.touches(enemy)) {
                if before.y <= self.map.beats[enemy as usize].top() {
                    self.squashed.push(enemy);
                } else {
                    dies = true;
                }
            }
        }
        if dies {
            self.deaths += 1;
            self.body = Body::standing_at(self.respawn);
            self.squashed.clear();
        } else {
            self.respawn = self.map.checkpoint_by(self.body.cell()[0], self.respawn);
            self.is_won = self.body.is_at_goal(grid);
        }
    }

    fn touches(&self, enemy: u32) -> bool {
        let beat = self.map.beats[enemy as usize];
        beat.is_level_with(self.body)
            && (beat.x_at(self.ticks) - self.body.x).abs() < HALF_WIDTH + ENEMY_HALF_WIDTH
            && !self.squashed.contains(&enemy)
    }
}

impl Map {
    /// Where a player in this column would start again, if it was `last` so far.
    pub(super) fn checkpoint_by(&self, column: i32, last: Cell) -> Cell {
        let passed = self
            .checkpoints
            .partition_point(|checkpoint| checkpoint[0] <= column);
        self.checkpoints[..passed]
            .last()
            .copied()
            .filter(|next| next[0] > last[0])
            .unwrap_or(last)
    }
}
