//! The game as an arena for the parametric agent, with the habits that make it more like a person.

use super::level::{Kind, Level, Node, Point};
use super::pilot::{Pilot, aim, steer};
use super::{Command, TILE, ZeldaGame, ZeldaOutcome};
use questlab_personas::agent::{Arena, EXPLORATION_VALUE, Survey, play_exploring};

/// The parameters of the paper's agent.
pub const PAPER_PARAMETERS: &[&str] = POPULATION_PARAMETERS.split_at(5).0;
/// The parameters of the extended agent. With the further ones at 0 it is the paper's.
pub const EXTENDED_PARAMETERS: &[&str] = POPULATION_PARAMETERS.split_at(17).0;
/// The parameters of an agent in a population, which can also get past a ghost without a fight.
pub const POPULATION_PARAMETERS: &[&str] = &[
    "objective",
    "fighting",
    "currency",
    "health",
    "exploration",
    "first_wait",
    "hesitation",
    "pause",
    "diagonals",
    "turns_late",
    "attack_gap",
    "attack_range",
    "standing_ground",
    "self_defence",
    "idle_swings",
    "caution",
    "dawdling",
    "berth",
    "parrying",
];

/// The agent decides again after this many waypoints, or this many ticks of a fight.
const STRIDE: usize = 2;
const FIGHT_TICKS: usize = 6;
const SWORD_REACH: i32 = 45;
const MELEE_RANGE: i32 = 70;
const CHASE_RANGE: i32 = 190;
/// It looks for a way round a ghost that is this near, and takes one of at most so many more steps.
const DODGE_RANGE: i32 = 150;
const LONGEST_DODGE: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Place(Node),
    /// A ghost, and where to meet it if a path leads there.
    Ghost(usize, Option<Node>),
}

/// Spreads a share of yeses evenly over a run of questions, with no randomness.
struct Dither(u32, u32);

impl Dither {
    fn next(&mut self) -> bool {
        self.1 = self.1 % 100 + self.0;
        self.1 >= 100
    }
}

struct Habits {
    /// Whether to stop at a decision, and for how many ticks.
    hesitation: Dither,
    pause: u32,
    diagonals: Dither,
    turns_late: bool,
    /// The ticks between swings.
    attack_gap: usize,
    attack_range: i32,
    /// Whether to wait for a ghost that it faces, and not walk into it.
    standing_ground: Dither,
    /// The range at which it turns on a ghost, whatever it was doing.
    self_defence: i32,
    /// Whether to swing on the way.
    idle_swings: Dither,
    /// How much lost health deters from fights and draws to health items.
    caution: f64,
    /// The ticks that it stands about after a kill or a find.
    dawdling: u32,
    /// The pixels that it tries to keep between itself and a ghost on its way.
    berth: i32,
    /// Whether to swing at a ghost in passing.
    parrying: Dither,
}

struct Episode<'l> {
    game: ZeldaGame<'l>,
    pilot: Pilot<'l>,
    is_seen: Vec<bool>,
    /// The ghost that it last went for, which a detour may take out of view. Out there, ghosts rest.
    quarry: Option<usize>,
    habits: Habits,
    max_ticks: usize,
}

impl Level {
    /// Has an agent with these parameters play for at most so many ticks.
    pub fn play_agent(&self, parameters: &[u8], max_ticks: usize) -> ZeldaGame<'_> {
        self.play_agent_exploring(parameters, EXPLORATION_VALUE, max_ticks)
    }

    /// The same, where exploring is worth `exploration_value`.
    pub fn play_agent_exploring(
        &self,
        parameters: &[u8],
        exploration_value: f64,
        max_ticks: usize,
    ) -> ZeldaGame<'_> {
        let [
            ..,
            first_wait,
            hesitation,
            pause,
            diagonals,
            turns_late,
            attack_gap,
            attack_range,
            standing_ground,
            self_defence,
            idle_swings,
            caution,
            dawdling,
            berth,
            parrying,
        ] = std::array::from_fn::<_, { POPULATION_PARAMETERS.len() }, _>(|at| {
            u32::from(parameters.get(at).copied().unwrap_or(0).min(100))
        });
        // Squares give the small values, which are the common ones, more of the range.
        let habits = Habits {
            hesitation: Dither(hesitation * hesitation / 100, 0),
            pause: 1 + pause * pause / 200,
            diagonals: Dither(diagonals, 0),
            turns_late: turns_late > 50,
            attack_gap: attack_gap as usize / 12,
            attack_range: MELEE_RANGE + attack_range as i32,
            standing_ground: Dither(standing_ground, 0),
            self_defence: self_defence as i32,
            idle_swings: Dither(idle_swings.saturating_sub(50), 0),
            caution: f64::from(caution) / 10.0,
            dawdling: dawdling * dawdling / 150,
            berth: berth.div_ceil(3) as i32,
            parrying: Dither(parrying * parrying / 200, 0),
        };
        let mut episode = Episode {
            game: ZeldaGame::new(self),
            pilot: Pilot::new(self),
            is_seen: vec![false; self.objects.len()],
            quarry: None,
            habits,
            max_ticks,
        };
        episode.wait(1 + first_wait * first_wait / 25);
        play_exploring(&mut episode, parameters, exploration_value);
        episode.game
    }
}

impl Episode<'_> {
    fn goes_on(&self) -> bool {
        self.game.outcome == ZeldaOutcome::Unfinished && self.game.commands.len() < self.max_ticks
    }

    fn act(&mut self, direction: [i8; 2], attacks: bool) {
        if self.goes_on() {
            self.game.tick(Command {
                direction,
                attacks: attacks.into(),
            });
        }
    }

    fn wait(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.act([0, 0], false);
        }
    }

    fn fight(&mut self, allows_diagonals: bool) {
        for _ in 0..FIGHT_TICKS {
            let Some(offset) = self.game.nearest_ghost(CHASE_RANGE + TILE) else {
                return self.wait(1);
            };
            let direction = aim(offset, allows_diagonals);
            let is_in_reach = self.game.nearest_ghost(SWORD_REACH).is_some();
            let stands = direction == self.game.facing
                && (is_in_reach || self.habits.standing_ground.next());
            let swings = self
                .game
                .commands
                .len()
                .is_multiple_of(self.habits.attack_gap + 1)
                && self.game.nearest_ghost(self.habits.attack_range).is_some();
            self.act(if stands { [0, 0] } else { direction }, swings);
        }
    }

    /// A shortest route, or one that keeps clear of the ghosts if that is not much longer.
    fn route(&mut self, node: Node, allows_diagonals: bool) -> Vec<Point> {
        let Self {
            game,
            pilot,
            habits,
            ..
        } = self;
        let direct = pilot.route(node, habits.turns_late, allows_diagonals);
        if habits.berth == 0 || game.nearest_ghost(DODGE_RANGE).is_none() {
            return direct;
        }
        let longest = pilot.steps_to(node).unwrap_or(0) + LONGEST_DODGE;
        pilot.flood_around_ghosts(game, habits.berth);
        if pilot.steps_to(node).is_some_and(|steps| steps <= longest) {
            pilot.route(node, habits.turns_late, allows_diagonals)
        } else {
            direct
        }
    }

    fn walk(&mut self, node: Node, allows_diagonals: bool) {
        let route = self.route(node, allows_diagonals);
        for &waypoint in route.iter().rev().take(STRIDE) {
            // Twice a tile's ticks are enough, and bound the time that a wall could waste.
            for _ in 0..8 {
                let Some(direction) = steer(&self.game, waypoint, allows_diagonals) else {
                    break;
                };
                let swings = self.habits.idle_swings.next()
                    || self.game.nearest_ghost(MELEE_RANGE).is_some()
                        && self.habits.parrying.next();
                self.act(direction, swings);
            }
        }
    }
}

impl Arena for Episode<'_> {
    type Target = Target;

    fn survey(&mut self, survey: &mut Survey<Target>) -> bool {
        let Self { game, pilot, .. } = self;
        pilot.look(game);
        pilot.flood(game.level.node_at(game.position));
        survey.position = game.position.map(f64::from);
        survey.frontier.extend(pilot.frontier.iter().map(|&node| {
            (
                Target::Place(node),
                game.level.point_of(node).map(f64::from),
            )
        }));
        survey.nearest.resize(4, None);
        let wariness = 1.0 + self.habits.caution * f64::from(100 - game.hp) / 100.0;
        for object in &game.objects {
            let is_in_view = game.is_in_view(object);
            self.is_seen[object.id] |= is_in_view;
            let found = match object.kind {
                Kind::Ghost if is_in_view || self.quarry == Some(object.id) => {
                    let ([x, y], path) = (
                        game.offset_to(object),
                        pilot.approach(game.corner_of(object)),
                    );
                    // A ghost that gives chase comes through the walls.
                    let flight = (x * x + y * y <= CHASE_RANGE * CHASE_RANGE)
                        .then(|| ((x.abs() + y.abs()) / TILE) as u32);
                    let options = [
                        path.map(|(steps, node)| (steps, Some(node))),
                        flight.map(|steps| (steps, None)),
                    ];
                    options
                        .into_iter()
                        .flatten()
                        .min_by_key(|option| option.0)
                        .map(|(steps, node)| {
                            (
                                Target::Ghost(object.id, node),
                                f64::from(steps + 1) * wariness,
                            )
                        })
                }
                Kind::Ghost => None,
                kind => pilot
                    .approach(game.level.objects[object.id].1)
                    .filter(|_| self.is_seen[object.id])
                    .map(|(steps, node)| {
                        (
                            Target::Place(node),
                            f64::from(steps + 1)
                                / if kind == Kind::Health { wariness } else { 1.0 },
                        )
                    }),
            };
            let nearest = &mut survey.nearest[object.kind as usize];
            *nearest = nearest
                .iter()
                .copied()
                .chain(found)
                .min_by(|a, b| a.1.total_cmp(&b.1));
        }
        self.goes_on()
    }

    fn pursue(&mut self, target: Target) {
        let objects = self.game.objects.len();
        let ticks = self.game.commands.len();
        let allows_diagonals = self.habits.diagonals.next();
        let mut range = self.habits.self_defence;
        if let Target::Ghost(ghost, _) = target {
            (self.quarry, range) = (Some(ghost), self.habits.attack_range);
        }
        match target {
            Target::Place(node) | Target::Ghost(_, Some(node))
                if range == 0 || self.game.nearest_ghost(range).is_none() =>
            {
                if self.habits.hesitation.next() {
                    self.wait(self.habits.pause);
                }
                self.walk(node, allows_diagonals);
            }
            _ => self.fight(allows_diagonals),
        }
        self.wait(if self.game.objects.len() < objects {
            self.habits.dawdling
        } else {
            (self.game.commands.len() == ticks).into()
        });
    }
}
