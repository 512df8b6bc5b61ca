//! One move from a standing place to another, as the engine plays it.
//!
//! A move begins and ends at rest in the middle of a cell, so any moves that meet can follow each other.
//! One that ends on a beat stomps its enemy, so the player can always wait where it stands.

use super::body::{Body, Input, SPEED, TILE, middle_of};
use super::game::{PERIOD, PlatformerGame};
use super::grid::{Cell, Grid, Tile};
use super::map::Map;

/// The ticks between the moments at which a move among enemies is tried.
const PHASE_STEP: usize = 4;

/// What can kill in a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hazard {
    /// So many columns with no ground.
    Gap(usize),
    /// So many columns of spikes.
    Spikes(usize),
    /// So many enemies.
    Enemies(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Move {
    pub(super) from: Cell,
    /// `None` for the goal.
    pub(super) to: Option<Cell>,
    pub(super) inputs: Vec<Input>,
    /// The cells of the coins that it touches, in ascending order.
    pub(super) coins: Vec<Cell>,
    pub(super) hazard: Option<Hazard>,
    /// Whether it comes within reach of an enemy, and so must wait for its moment.
    pub(super) is_timed: bool,
    /// The best moment, as a tick of the enemies' period.
    pub(super) moment: u32,
    /// Its length, with the mean wait for a moment.
    pub(super) ticks: u32,
    /// The chance that an ordinary player dies in it, in thousandths.
    pub(super) risk: u32,
}

/// A way to press the keys, given a column to land in.
#[derive(Clone, Copy)]
pub(super) struct Pattern {
    /// The ticks before the jump.
    run: usize,
    /// The ticks for which the jump is held.
    hold: usize,
    /// The ticks before it goes sideways.
    delay: usize,
}

impl Pattern {
    const fn new(run: usize, hold: usize, delay: usize) -> Self {
        Self { run, hold, delay }
    }

    pub(super) const WALK: Self = Self::new(0, 0, 0);
    /// Low, middling and full jumps from the middle of a cell and from its edge, and some that rise first.
    pub(super) const ALL: [Self; 11] = [
        Self::WALK,
        Self::new(0, 1, 0),
        Self::new(0, 5, 0),
        Self::new(0, 15, 0),
        Self::new(1, 1, 0),
        Self::new(1, 15, 0),
        Self::new(3, 1, 0),
        Self::new(3, 5, 0),
        Self::new(3, 15, 0),
        Self::new(0, 15, 8),
        Self::new(0, 15, 14),
    ];

    /// The inputs until the player rests or wins, or `None` if it is lost. Also whether it got to
    /// the column, since if not, aiming further changes nothing.
    pub(super) fn aimed(self, map: &Map, from: Cell, column: i32) -> (Option<Vec<Input>>, bool) {
        let grid = &map.grid;
        let mut body = Body::standing_at(from);
        let mut inputs = Vec::new();
        let aim = middle_of(column);
        let mut has_arrived = false;
        let mut has_flown = false;
        loop {
            let tick = inputs.len();
            let direction = if tick < self.delay {
                0
            } else {
                (aim - body.x).signum() as i8
            };
            let input = Input {
                direction,
                jump: (self.run..self.run + self.hold).contains(&tick),
            };
            let before = body;
            body.step(grid, input);
            inputs.push(input);
            has_arrived |= body.x == middle_of(column);
            if body.is_lost(grid) {
                return (None, has_arrived);
            } else if body.is_at_goal(grid) {
                return (Some(inputs), false);
            } else if !body.is_grounded(grid) {
                has_flown = true;
            } else if has_flown || body == before || (body.x == aim && tick >= self.run) {
                return (settle(grid, body, &mut inputs).map(|_| inputs), has_arrived);
            }
        }
    }
}

/// Adds the keys with which a body that has landed comes to rest on the nearest tile that holds it,
/// or wins on the way. `None` if no tile does.
pub(super) fn settle(grid: &Grid, mut body: Body, inputs: &mut Vec<Input>) -> Option<Body> {
    let [left, right, ..] = body.corners();
    let cell = [body.cell(), left, right]
        .into_iter()
        .find(|&cell| grid.is_standing(cell))?;
    let aim = middle_of(cell[0]);
    while body.x != aim && !body.is_at_goal(grid) {
        let input = Input {
            direction: (aim - body.x).signum() as i8,
            jump: false,
        };
        body.step(grid, input);
        inputs.push(input);
    }
    Some(body)
}

/// What lies under the columns that a move crosses.
#[derive(Default)]
struct Ground {
    gaps: usize,
    spikes: usize,
    enemies: Vec<u32>,
}

impl Ground {
    fn look_down(&mut self, map: &Map, [column, top]: Cell) {
        for cell in (top.max(0)..map.grid.height).map(|row| [column, row]) {
            self.enemies.extend(map.enemy_at(cell));
            match map.grid.tile(cell) {
                Tile::Solid => return,
                Tile::Spikes => return self.spikes += 1,
                _ => {}
            }
        }
        self.gaps += 1;
    }

    fn hazard(mut self, squashed: Option<u32>) -> Option<Hazard> {
        self.enemies.retain(|&enemy| Some(enemy) != squashed);
        self.enemies.sort_unstable();
        self.enemies.dedup();
        match (self.gaps, self.spikes, self.enemies.len()) {
            (0, 0, 0) => None,
            (0, 0, enemies) => Some(Hazard::Enemies(enemies)),
            (0, spikes, _) => Some(Hazard::Spikes(spikes)),
            (gaps, ..) => Some(Hazard::Gap(gaps)),
        }
    }
}

impl Move {
    /// Follows inputs that end at rest or at the goal. Its enemies and its risk are still to be tried.
    pub(super) fn traced(map: &Map, from: Cell, inputs: Vec<Input>) -> Self {
        let squashed = map.enemy_at(from);
        let mut body = Body::standing_at(from);
        let mut coins = Vec::new();
        let mut ground = Ground::default();
        let mut is_timed = false;
        for &input in &inputs {
            let column = body.cell()[0];
            body.step(&map.grid, input);
            if body.cell()[0] != column {
                ground.look_down(map, body.cell());
            }
            for cell in body.corners() {
                coins.extend((map.grid.tile(cell) == Tile::Coin).then_some(cell));
                if let Some(enemy) = map.enemy_at(cell).filter(|&enemy| Some(enemy) != squashed)
                    && map.beats[enemy as usize].is_level_with(body)
                {
                    is_timed = true;
                    ground.enemies.push(enemy);
                }
            }
        }
        coins.sort_unstable();
        coins.dedup();
        Self {
            from,
            to: (!body.is_at_goal(&map.grid)).then(|| body.cell()),
            ticks: inputs.len() as u32,
            inputs,
            coins,
            hazard: ground.hazard(squashed),
            is_timed,
            moment: 0,
            risk: 0,
        }
    }

    /// Whether the move would succeed if it began now.
    pub(super) fn succeeds(&self, map: &Map, mut game: PlatformerGame<'_>) -> bool {
        let deaths = game.deaths;
        for &input in &self.inputs {
            game.tick(input);
            if game.deaths > deaths {
                return false;
            }
        }
        self.to
            .and_then(|to| map.enemy_at(to))
            .is_none_or(|enemy| game.squashed.contains(&enemy))
    }

    /// Finds its best moment, the middle of the longest run of good ones. `None` if there is none.
    pub(super) fn timed(mut self, map: &Map) -> Option<Self> {
        if !self.is_timed {
            return Some(self);
        }
        let moments = (0..PERIOD).step_by(PHASE_STEP);
        let is_good: Vec<_> = moments
            .map(|tick| self.succeeds(map, PlatformerGame::at(map, self.from, tick)))
            .collect();
        let onwards = |first| is_good.iter().cycle().skip(first).take(is_good.len());
        let run_from = |first| onwards(first).take_while(|&&is_good| is_good).count();
        let first = (0..is_good.len())
            .filter(|&at| is_good[at])
            .max_by_key(|&at| run_from(at))?;
        self.moment = ((first + (run_from(first) - 1) / 2) * PHASE_STEP) as u32 % PERIOD;
        let wait_from = |first| onwards(first).take_while(|&&is_good| !is_good).count();
        let waits: usize = (0..is_good.len()).map(wait_from).sum();
        self.ticks += (waits * PHASE_STEP / is_good.len()) as u32;
        Some(self)
    }

    pub(super) fn ticks_to_run(tiles: u32) -> u32 {
        tiles * (TILE / SPEED) as u32
    }

    pub(super) fn is_jump(&self) -> bool {
        self.inputs.iter().any(|input| input.jump)
    }
}
