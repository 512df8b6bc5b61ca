//! Gets somewhere among ghosts, by a best-first search in the engine itself.
//!
//! It follows a plain habit for as long as that does no harm: head for the aim, and swing at a quarry
//! that comes close. Otherwise it branches, and so steps around ghosts, lures them, and knocks them
//! back with the sword. It kills and takes only what it is allowed to, as far as it can help it.

use super::field::Field;
use super::game::{CHASE_RANGE, Object, SPEED};
use super::level::{Kind, Node};
use super::pilot::aim as facing_for;
use super::terrain::{Terrain, squared_distance};
use super::{Command, ZeldaGame, ZeldaOutcome};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

/// What things cost, in ticks.
const BITE: i64 = 120;
const RASH_BITE: i64 = 30;
/// A fight has time enough, so there a bite costs so many times as much.
const FIGHT_CAUTION: i64 = 5;
const PARRY: i64 = 10;
/// For an item or a ghost that should have been left alone.
const STRAY: i64 = 1_000;
/// For arriving with a ghost this near, which spoils the next step.
const CROWDED: i64 = 40;
const CROWD_RANGE: i32 = 48;
/// For each hit that is still to land.
const HIT: i64 = 10;
/// A tick still to go weighs as much as so many that are spent. That makes the search greedy.
const HASTE: i64 = 8;

const SWING_RANGE: i32 = 70;
const GUARD_RANGE: i64 = 75;
const SWORD_REACH: i32 = 35;
/// On the way somewhere, so many strides count as one moment.
const STRIDES_ALIKE: i64 = 8;
/// The field reaches so many steps behind the player, to leave room for a retreat.
const RETREAT: usize = 12;

/// What to bring about. Items and ghosts go by their positions among the level's objects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Aim {
    Stand(Node),
    Win,
    Take(usize),
    Kill(usize),
}

pub(super) struct Tactics<'t, 'l> {
    terrain: &'t Terrain<'l>,
    field: Field<'l>,
    /// For each object, whether it may be killed or taken.
    pub(super) is_allowed: Vec<bool>,
    /// Whether time matters more than health.
    pub(super) is_rash: bool,
    /// The search settles for what it has after so many states that came no nearer.
    patience: usize,
}

/// Two ticks in one direction, perhaps with a swing once the player has turned.
#[derive(Clone, Copy, Default)]
struct Stride {
    direction: [i8; 2],
    swings: bool,
}

#[derive(Clone, Copy, Default)]
struct Branch {
    /// A position among the states that were reached.
    parent: usize,
    stride: Stride,
    strides: i64,
    /// The harm so far and the weighted ticks still to go.
    estimate: i64,
}

/// Something that the search has put off.
#[derive(Clone, Copy)]
enum Pending {
    Follow(Branch),
    /// Try the other strides from the state at this position.
    Widen(usize),
}

/// The states of one search.
struct Tree<'l> {
    aim: Aim,
    /// What a bite costs.
    bite: i64,
    reached: Vec<(Branch, ZeldaGame<'l>)>,
    pending: Vec<Pending>,
    /// Positions among the pending, by their cost.
    open: BinaryHeap<Reverse<(i64, usize)>>,
    /// States count as one if they are alike in place, time and estimate.
    seen: HashSet<([i32; 2], i64, i64)>,
}

impl Tree<'_> {
    fn put_off(&mut self, branch: Branch, pending: Pending) {
        self.open.push(Reverse((
            branch.estimate + 2 * branch.strides,
            self.pending.len(),
        )));
        self.pending.push(pending);
    }

    fn strides_to(&self, last: usize) -> Vec<Stride> {
        let path = std::iter::successors(Some(last), |&at| Some(self.reached[at].0.parent));
        let mut strides: Vec<_> = path
            .take_while(|&at| at > 0)
            .map(|at| self.reached[at].0.stride)
            .collect();
        strides.reverse();
        strides
    }
}

impl Stride {
    fn all(may_swing: bool) -> impl Iterator<Item = Self> {
        let directions = [
            [1, 0],
            [0, 1],
            [-1, 0],
            [0, -1],
            [1, 1],
            [1, -1],
            [-1, 1],
            [-1, -1],
            [0, 0],
        ];
        let swings = [false].into_iter().chain(may_swing.then_some(true));
        swings.flat_map(move |swings| directions.map(|direction| Self { direction, swings }))
    }

    fn after<'l>(self, game: &ZeldaGame<'l>) -> ZeldaGame<'l> {
        let mut next = game.without_history();
        self.play(&mut next);
        next
    }

    fn play(self, game: &mut ZeldaGame<'_>) {
        game.tick(Command {
            direction: self.direction,
            attacks: 0,
        });
        game.tick(Command {
            direction: self.direction,
            attacks: self.swings.into(),
        });
    }
}

impl<'t, 'l> Tactics<'t, 'l> {
    /// In one step of a plan, the search may settle for less so many times.
    pub(super) const SETBACKS_IN_PLAY: u32 = 40;

    /// A plan is played once, so this can afford more patience than the measuring of each way.
    pub(super) fn for_play(terrain: &'t Terrain<'l>) -> Self {
        Self::new(terrain, 5_000)
    }

    pub(super) fn new(terrain: &'t Terrain<'l>, patience: usize) -> Self {
        let is_allowed = vec![false; terrain.level.objects.len()];
        Self {
            terrain,
            field: Field::new(terrain.level),
            is_allowed,
            is_rash: false,
            patience,
        }
    }

    /// Kills these ghosts, the nearest first, takes these items, and then meets `end`. It gives up,
    /// and returns false, once it has settled for less than an aim so many times.
    pub(super) fn carry_out(
        &mut self,
        game: &mut ZeldaGame<'l>,
        [ghosts, items]: [&[usize]; 2],
        end: Aim,
        mut setbacks: u32,
    ) -> bool {
        let mut bite = if self.is_rash { RASH_BITE } else { BITE };
        while game.outcome == ZeldaOutcome::Unfinished {
            let quarry = ghosts.iter().filter_map(|&id| game.object(id));
            let nearest =
                quarry.min_by_key(|ghost| game.offset_to(ghost).map(i32::abs).into_iter().max());
            let lying = items.iter().copied().find(|&id| game.object(id).is_some());
            let aim = nearest
                .map(|ghost| Aim::Kill(ghost.id))
                .or(lying.map(Aim::Take))
                .unwrap_or(end);
            if self.is_met(aim, game) {
                return true;
            }
            self.lay_field(aim, game);
            let caution = if matches!(aim, Aim::Kill(_)) {
                FIGHT_CAUTION
            } else {
                1
            };
            for stride in self.search(aim, game, caution * bite) {
                stride.play(game);
            }
            if !self.is_met(aim, game) {
                let Some(left) = setbacks.checked_sub(1) else {
                    return false;
                };
                setbacks = left;
                // Where there is no way round, it must come to accept the bites.
                bite = bite * 7 / 8;
            }
        }
        game.outcome == ZeldaOutcome::Win
    }

    fn is_met(&self, aim: Aim, game: &ZeldaGame<'_>) -> bool {
        match aim {
            Aim::Stand(node) => game.position == self.terrain.level.point_of(node),
            Aim::Win => game.outcome == ZeldaOutcome::Win,
            Aim::Take(id) | Aim::Kill(id) => game.object(id).is_none(),
        }
    }

    fn lay_field(&mut self, aim: Aim, game: &ZeldaGame<'_>) {
        let Terrain {
            level,
            goals,
            is_open,
            is_open_or_goal,
        } = self.terrain;
        match aim {
            Aim::Stand(node) => self.field.aim_at([node]),
            Aim::Win => self.field.aim_at(goals.iter().copied()),
            Aim::Take(id) => {
                self.field.aim_at(
                    level
                        .nodes_touching(level.objects[id].1)
                        .filter(|&node| is_open[node]),
                );
            }
            Aim::Kill(id) => {
                let ghost = game.object(id).map(|ghost| game.corner_of(ghost));
                self.field
                    .aim_at(ghost.and_then(|point| self.terrain.nearest(point)));
            }
        }
        let is_open = if aim == Aim::Win {
            is_open_or_goal
        } else {
            is_open
        };
        while self.field.ticks_from(game.position).is_none()
            && !self.field.spread(is_open).is_empty()
        {}
        for _ in 0..RETREAT {
            self.field.spread(is_open);
        }
    }

    /// The harm done so far, up to a constant.
    fn harm(&self, game: &ZeldaGame<'_>, bite: i64) -> i64 {
        let spared = game
            .objects
            .iter()
            .filter(|object| !self.is_allowed[object.id]);
        let worth = |object: &Object| STRAY + PARRY * i64::from(object.hits_left());
        bite * i64::from(game.bites) - spared.map(worth).sum::<i64>()
    }

    /// About the ticks that are still needed. `None` if the player has strayed or the game is lost.
    fn remaining(&self, aim: Aim, game: &ZeldaGame<'_>) -> Option<i64> {
        if game.outcome != ZeldaOutcome::Unfinished {
            return (aim == Aim::Win && game.outcome == ZeldaOutcome::Win).then_some(0);
        }
        let walk = || self.field.ticks_from(game.position).map(i64::from);
        let Aim::Kill(id) = aim else {
            return if self.is_met(aim, game) {
                Some(0)
            } else {
                Some(1 + walk()?)
            };
        };
        let quarry = game
            .objects
            .iter()
            .filter(|one| one.kind == Kind::Ghost && self.is_allowed[one.id]);
        let hits: i64 = quarry.map(|ghost| i64::from(ghost.hits_left())).sum();
        let approach = match game.object(id) {
            None => 0,
            // It comes through the walls by itself.
            Some(ghost) if ghost.is_chasing() => {
                let [x, y] = game.offset_to(ghost);
                i64::from((x.abs().max(y.abs()) - SWORD_REACH).max(0) / 2)
            }
            Some(_) => i64::from(CHASE_RANGE / 2) + walk()?,
        };
        Some(HIT * hits + approach)
    }

    fn habit(&self, aim: Aim, game: &ZeldaGame<'_>) -> Stride {
        let quarry = game
            .objects
            .iter()
            .filter(|one| one.is_chasing() && self.is_allowed[one.id]);
        let offsets = quarry.map(|ghost| game.offset_to(ghost));
        let nearest = offsets.min_by_key(|&offset| squared_distance(offset, [0, 0]));
        let swings =
            nearest.is_some_and(|offset| squared_distance(offset, [0, 0]) <= GUARD_RANGE.pow(2));
        if let (Aim::Kill(_), Some(offset)) = (aim, nearest) {
            let facing = facing_for(offset, true);
            let stands = swings && facing == game.facing;
            return Stride {
                direction: if stands { [0, 0] } else { facing },
                swings,
            };
        }
        let ticks_after = |stride: &Stride| {
            let position = [0, 1]
                .map(|axis| game.position[axis] + 2 * SPEED * i32::from(stride.direction[axis]));
            let ticks = self
                .field
                .ticks_from(position)
                .filter(|_| !game.level.is_blocked(position));
            ticks.unwrap_or(u32::MAX)
        };
        Stride {
            swings,
            ..Stride::all(false)
                .min_by_key(ticks_after)
                .unwrap_or_default()
        }
    }

    /// `None` if the stride leads to nothing, or to nothing new.
    fn try_stride(
        &self,
        tree: &mut Tree<'l>,
        parent: usize,
        stride: Stride,
    ) -> Option<(Branch, ZeldaGame<'l>)> {
        let (before, game) = &tree.reached[parent];
        let next = stride.after(game);
        let remaining = self.remaining(tree.aim, &next)?;
        let is_crowded = matches!(tree.aim, Aim::Stand(_))
            && remaining == 0
            && next.nearest_ghost(CROWD_RANGE).is_some();
        let estimate =
            self.harm(&next, tree.bite) + HASTE * remaining + CROWDED * i64::from(is_crowded);
        let branch = Branch {
            parent,
            stride,
            strides: before.strides + 1,
            estimate,
        };
        // Waiting for a ghost with the sword out must not count as going in circles.
        let time = if matches!(tree.aim, Aim::Kill(_)) {
            branch.strides
        } else {
            branch.strides / STRIDES_ALIKE
        };
        tree.seen
            .insert((next.position, time, estimate / PARRY))
            .then_some((branch, next))
    }

    /// The next state: by habit from the last one, or else the best that was put off.
    fn advance(&self, tree: &mut Tree<'l>) -> Option<(Branch, ZeldaGame<'l>)> {
        let last = tree.reached.len() - 1;
        let (branch, game) = &tree.reached[last];
        let harm = self.harm(game, tree.bite);
        let habit = self.habit(tree.aim, game);
        tree.put_off(*branch, Pending::Widen(last));
        match self.try_stride(tree, last, habit) {
            Some((branch, next)) if self.harm(&next, tree.bite) <= harm => {
                return Some((branch, next));
            }
            Some((branch, _)) => tree.put_off(branch, Pending::Follow(branch)),
            None => {}
        }
        loop {
            match tree.pending[tree.open.pop()?.0.1] {
                Pending::Follow(branch) => {
                    return Some((branch, branch.stride.after(&tree.reached[branch.parent].1)));
                }
                Pending::Widen(at) => {
                    for stride in
                        Stride::all(tree.reached[at].1.nearest_ghost(SWING_RANGE).is_some())
                    {
                        if let Some((branch, _)) = self.try_stride(tree, at, stride) {
                            tree.put_off(branch, Pending::Follow(branch));
                        }
                    }
                }
            }
        }
    }

    /// The strides to the aim, or else to the most promising state that was found.
    fn search(&self, aim: Aim, start: &ZeldaGame<'l>, bite: i64) -> Vec<Stride> {
        let estimate = self.harm(start, bite) + HASTE * self.remaining(aim, start).unwrap_or(0);
        let mut tree = Tree {
            aim,
            bite,
            reached: vec![(
                Branch {
                    estimate,
                    ..Branch::default()
                },
                start.without_history(),
            )],
            pending: Vec::new(),
            open: BinaryHeap::new(),
            seen: HashSet::new(),
        };
        let mut best = 0;
        while tree.reached.len() - best <= self.patience
            && let Some((branch, game)) = self.advance(&mut tree)
        {
            let is_met = self.is_met(aim, &game);
            if is_met || best == 0 || branch.estimate < tree.reached[best].0.estimate {
                best = tree.reached.len();
            }
            tree.reached.push((branch, game));
            if is_met {
                break;
            }
        }
        tree.strides_to(best)
    }
}
