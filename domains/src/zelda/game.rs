//! The rules of one tick. Each detail, down to the order of the arithmetic, is needed to replay
//! the study's traces.

use super::level::{Kind, Level, Point};
use serde::Serialize;

pub(super) const SPEED: i32 = 5;
const PLAYER: Point = [30, 30];
/// The player's corner on the screen. Ghosts live in screen coordinates.
const CENTRE: i32 = 285;
const SCREEN: i32 = 600;
pub(super) const CHASE_RANGE: i32 = 200;
/// The damage of a bite, and of a hit with the sword.
pub(super) const BITE: i32 = 5;
const HIT: i32 = 10;
const CHASING_SIZE: Point = [26, 47];
const SWORD_TICKS: u8 = 3;

/// What the player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// Each of x and y is -1, 0 or 1.
    pub direction: [i8; 2],
    /// The swords to draw.
    pub attacks: u8,
}

/// How a game stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ZeldaOutcome {
    /// It goes on.
    Unfinished,
    /// The player reached the goal.
    Win,
    /// The player's health ran out.
    Death,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Object {
    pub(super) kind: Kind,
    /// Its position among the level's objects.
    pub(super) id: usize,
    /// The corner of its box: on the screen for a ghost, and in the world otherwise.
    corner: Point,
    size: Point,
    exact: [f64; 2],
    hp: i32,
    /// How often it has bitten.
    pub(super) bites: u32,
}

/// A game under way.
#[derive(Clone, Debug)]
pub struct ZeldaGame<'l> {
    pub(super) level: &'l Level,
    pub(super) objects: Vec<Object>,
    /// Each sword's box on the screen and its age, oldest first.
    swords: Vec<(Point, Point, u8)>,
    pub(super) facing: [i8; 2],
    /// How often the player has been bitten.
    pub(super) bites: u32,
    /// The player's corner.
    pub position: [i32; 2],
    /// The player's health.
    pub hp: i32,
    /// The coins collected.
    pub coins: u32,
    /// The ghosts killed.
    pub kills: u32,
    /// How it stands.
    pub outcome: ZeldaOutcome,
    /// The command of each tick so far.
    pub commands: Vec<Command>,
}

fn overlap(a: Point, a_size: Point, b: Point, b_size: Point) -> bool {
    (0..2).all(|axis| a[axis] < b[axis] + b_size[axis] && b[axis] < a[axis] + a_size[axis])
}

fn sword(facing: [i8; 2]) -> (Point, Point) {
    let (offset, size) = match facing {
        [0, y] => ([12, if y < 0 { -15 } else { 30 }], [6, 15]),
        [x, 0] => ([if x < 0 { -15 } else { 30 }, 12], [15, 6]),
        diagonal => (
            diagonal.map(|sign| if sign < 0 { -8 } else { 22 }),
            [14, 14],
        ),
    };
    (offset.map(|offset| CENTRE + offset), size)
}

impl Command {
    /// One of 18 numbers: the direction, and whether there is any attack.
    pub fn symbol(self) -> u8 {
        let [x, y] = self.direction.map(|sign| (sign.signum() + 1) as u8);
        2 * (3 * y + x) + u8::from(self.attacks > 0)
    }
}

impl Object {
    pub(super) fn is_chasing(&self) -> bool {
        self.size == CHASING_SIZE
    }

    /// The hits with the sword that would kill it.
    pub(super) fn hits_left(&self) -> i32 {
        self.hp / HIT
    }

    fn snap(&mut self) {
        self.corner = self.exact.map(|coordinate| coordinate as i32);
    }

    /// Moves a ghost towards the player by this many pixels, or away if negative.
    fn drift(&mut self, pixels: f64, distance: f64) {
        self.exact = self
            .exact
            .map(|coordinate| coordinate + pixels * (f64::from(CENTRE) - coordinate) / distance);
        self.snap();
    }

    /// Returns whether the ghost bites.
    fn haunt(&mut self, moved: Point, swords: &[(Point, Point, u8)]) -> bool {
        self.exact = [0, 1].map(|axis| self.exact[axis] - f64::from(moved[axis]));
        // From the corner of the last tick, for all of this one.
        let squared: i64 = self
            .corner
            .iter()
            .map(|&coordinate| i64::from(coordinate - CENTRE).pow(2))
            .sum();
        if squared > i64::from(CHASE_RANGE * CHASE_RANGE) {
            self.size = [34, 36];
            self.snap();
            return false;
        }
        let distance = (squared.max(1) as f64).sqrt();
        self.size = CHASING_SIZE;
        self.drift(1.0, distance);
        let bites = overlap(self.corner, self.size, [CENTRE; 2], PLAYER);
        if bites {
            self.bites += 1;
            self.drift(-8.0, distance);
        }
        for &(corner, size, _) in swords {
            if overlap(self.corner, self.size, corner, size) {
                self.hp -= HIT;
                self.drift(-20.0, distance);
            }
        }
        bites
    }
}

impl<'l> ZeldaGame<'l> {
    /// The start of a level.
    pub fn new(level: &'l Level) -> Self {
        Self::at(level, [0, 0])
    }

    /// The same, with the player somewhere else.
    pub(super) fn at(level: &'l Level, position: Point) -> Self {
        let object = |(id, &(kind, [x, y])): (usize, &(Kind, Point))| {
            let (corner, size) = match kind {
                Kind::Goal => ([x, y], [20, 20]),
                Kind::Ghost => (
                    [x - position[0] + CENTRE, y - position[1] + CENTRE],
                    [34, 36],
                ),
                Kind::Coin => ([x + 4, y], [12, 20]),
                Kind::Health => ([x + 5, y + 5], [20, 20]),
            };
            Object {
                kind,
                id,
                corner,
                size,
                exact: corner.map(f64::from),
                hp: 50,
                bites: 0,
            }
        };
        let objects = level.objects.iter().enumerate().map(object).collect();
        Self {
            level,
            objects,
            swords: Vec::new(),
            facing: [1, 0],
            bites: 0,
            position,
            hp: 100,
            coins: 0,
            kills: 0,
            outcome: ZeldaOutcome::Unfinished,
            commands: Vec::new(),
        }
    }

    /// Plays one tick, unless the game is over.
    pub fn tick(&mut self, command: Command) {
        if self.outcome != ZeldaOutcome::Unfinished {
            return;
        }
        self.commands.push(command);
        let (corner, size) = sword(self.facing);
        self.swords
            .extend((0..command.attacks).map(|_| (corner, size, 0)));

        let mut moved = [0; 2];
        for axis in (0..2).filter(|&axis| command.direction[axis] != 0) {
            let mut next = self.position;
            let step = SPEED * i32::from(command.direction[axis].signum());
            next[axis] += step;
            if !self.level.is_blocked(next) {
                (self.position, moved[axis]) = (next, step);
            }
        }

        let mut is_at_goal = false;
        self.objects.retain_mut(|object| {
            match object.kind {
                Kind::Ghost => {
                    if object.haunt(moved, &self.swords) {
                        self.hp -= BITE;
                        self.bites += 1;
                    }
                    self.kills += u32::from(object.hp <= 0);
                    return object.hp > 0;
                }
                _ if !overlap(object.corner, object.size, self.position, PLAYER) => return true,
                Kind::Goal => is_at_goal = true,
                Kind::Coin => self.coins += 1,
                Kind::Health => self.hp = (self.hp + 10).min(100),
            }
            object.kind == Kind::Goal
        });
        self.swords.retain_mut(|(.., age)| {
            *age += 1;
            *age < SWORD_TICKS
        });

        if self.hp <= 0 {
            self.outcome = ZeldaOutcome::Death;
        } else if is_at_goal {
            self.outcome = ZeldaOutcome::Win;
        }
        if command.direction != [0, 0] {
            self.facing = command.direction;
        }
    }

    /// The player's position before each tick of these commands, and the game after them.
    pub fn replay(level: &'l Level, commands: &[Command]) -> (Vec<[i32; 2]>, Self) {
        let mut game = Self::new(level);
        let before = |&command| {
            let position = (game.outcome == ZeldaOutcome::Unfinished).then_some(game.position);
            game.tick(command);
            position
        };
        (commands.iter().map_while(before).collect(), game)
    }

    /// The kind, the corner and the size of each object that is left.
    pub fn things(&self) -> impl Iterator<Item = (Kind, [i32; 2], [i32; 2])> {
        self.objects
            .iter()
            .map(|object| (object.kind, self.corner_of(object), object.size))
    }

    /// The corner and the size of each sword that is out.
    pub fn swords(&self) -> impl Iterator<Item = ([i32; 2], [i32; 2])> {
        let in_world =
            |corner: Point| [0, 1].map(|axis| corner[axis] - CENTRE + self.position[axis]);
        self.swords
            .iter()
            .map(move |&(corner, size, _)| (in_world(corner), size))
    }

    /// The direction in which the player last went.
    pub fn facing(&self) -> [i8; 2] {
        self.facing
    }

    /// A copy that is cheap to make, since it has none of the commands so far.
    pub(super) fn without_history(&self) -> Self {
        let Self {
            objects, swords, ..
        } = self;
        Self {
            objects: objects.clone(),
            swords: swords.clone(),
            commands: Vec::new(),
            ..*self
        }
    }

    /// Gives the player all its health back, even after its death.
    pub(super) fn revive(&mut self) {
        self.hp = 100;
        if self.outcome == ZeldaOutcome::Death {
            self.outcome = ZeldaOutcome::Unfinished;
        }
    }

    /// The object at this position among the level's, unless it is gone.
    pub(super) fn object(&self, id: usize) -> Option<&Object> {
        self.objects
            .binary_search_by_key(&id, |object| object.id)
            .ok()
            .map(|at| &self.objects[at])
    }

    /// An object's corner in the world.
    pub(super) fn corner_of(&self, object: &Object) -> Point {
        [0, 1].map(|axis| {
            object.corner[axis]
                + if object.kind == Kind::Ghost {
                    self.position[axis] - CENTRE
                } else {
                    0
                }
        })
    }

    /// From the player's middle to an object's.
    pub(super) fn offset_to(&self, object: &Object) -> Point {
        let corner = self.corner_of(object);
        [0, 1].map(|axis| {
            corner[axis] + object.size[axis] / 2 - self.position[axis] - PLAYER[axis] / 2
        })
    }

    /// Whether the player, at this position, would be less than `margin` pixels from an object.
    pub(super) fn comes_within(&self, margin: i32, position: Point, object: &Object) -> bool {
        let corner = position.map(|at| at - margin);
        let size = PLAYER.map(|side| side + 2 * margin);
        overlap(self.corner_of(object), object.size, corner, size)
    }

    pub(super) fn is_in_view(&self, object: &Object) -> bool {
        let corner = self.corner_of(object);
        (0..2).all(|axis| {
            (-object.size[axis]..=SCREEN).contains(&(corner[axis] - self.position[axis] + CENTRE))
        })
    }

    /// The first and the last point at which a node has all its tiles in view.
    pub(super) fn view(&self) -> [Point; 2] {
        [-CENTRE - 1, SCREEN - CENTRE - super::TILE]
            .map(|offset| self.position.map(|coordinate| coordinate + offset))
    }

    /// The offset to the nearest ghost, if one is within so many pixels.
    pub(super) fn nearest_ghost(&self, range: i32) -> Option<Point> {
        let offsets = self
            .objects
            .iter()
            .filter(|object| object.kind == Kind::Ghost)
            .map(|ghost| self.offset_to(ghost));
        let squared = |[x, y]: &Point| i64::from(*x).pow(2) + i64::from(*y).pow(2);
        offsets
            .filter(|offset| squared(offset) <= i64::from(range * range))
            .min_by_key(squared)
    }
}
