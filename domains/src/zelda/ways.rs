//! The ways to take each leg, each measured by playing it in the engine with the ghosts at home.
//!
//! Only a ghost at home can be predicted. So one that is awake bars each way that would run into its
//! home, apart from a fight. One within range of a leg's start is a *chaser*: it is dead or awake,
//! and is left out of the measuring.

use super::field::TICKS_PER_STEP;
use super::game::CHASE_RANGE;
use super::legs::{Leg, Place, legs, places};
use super::level::{Kind, Level};
use super::tactics::{Aim, Tactics};
use super::terrain::{Terrain, squared_distance};
use super::{Command, ZeldaGame};

/// A way that takes more search than this is not offered: the controller might not find it again.
const PATIENCE: usize = 300;
/// A fight may be the only way on, so its search gets further tries.
const FIGHT_SETBACKS: u32 = 12;
/// So many bites kill a player in full health.
const FATAL_BITES: u32 = 20;
/// About what it takes to kill a chaser.
const TICKS_PER_KILL: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Manner {
    /// Straight on, with every ghost near the route dead.
    Move,
    /// Straight on, taking the bites. Where those would kill, it cuts a way through with the sword.
    Dash,
    /// Out of the ghosts' reach, killing none.
    Avoid,
    /// Killing each ghost that the straight route wakes.
    Fight,
}

/// A ghost that a way wakes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Encounter {
    /// Its position among the level's objects.
    pub(super) ghost: usize,
    pub(super) bites: u32,
    pub(super) is_killed: bool,
    /// Whether the straight route runs into it, when it starts from home.
    pub(super) is_in_the_way: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Way {
    pub(super) manner: Manner,
    /// Positions among the places.
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) commands: Vec<Command>,
    pub(super) ticks: usize,
    /// The items that it touches, in that order.
    pub(super) items: Vec<usize>,
    pub(super) encounters: Vec<Encounter>,
    /// Whether a bite follows a health item. The model heals after the bites, and so would be wrong.
    heals_early: bool,
}

/// A level with its places and the ways between them, from which comes its PDDL.
#[derive(Clone, Debug)]
pub struct Ways<'l> {
    pub(super) terrain: Terrain<'l>,
    /// The name of each object, such as `coin3`.
    pub(super) names: Vec<String>,
    pub(super) places: Vec<Place>,
    pub(super) ways: Vec<Way>,
}

impl Place {
    pub(super) fn aim(&self) -> Aim {
        self.node.map_or(Aim::Win, Aim::Stand)
    }
}

impl Way {
    /// Plays the commands with health to spare, and notes what they come to.
    fn measured(manner: Manner, leg: &Leg, start: &ZeldaGame<'_>, commands: Vec<Command>) -> Self {
        let mut game = start.clone();
        let mut items = Vec::new();
        let mut encounters: Vec<_> = (game
            .objects
            .iter()
            .filter(|object| object.kind == Kind::Ghost))
        .map(|ghost| {
            (
                false,
                Encounter {
                    ghost: ghost.id,
                    bites: 0,
                    is_killed: false,
                    is_in_the_way: false,
                },
            )
        })
        .collect();
        let mut bites_before_healing = None;
        for &command in &commands {
            let before = game.objects.clone();
            game.tick(command);
            game.revive();
            for object in before
                .iter()
                .filter(|object| game.object(object.id).is_none())
            {
                items.extend((object.kind != Kind::Ghost).then_some(object.id));
                if object.kind == Kind::Health && game.commands.len() > 1 {
                    bites_before_healing.get_or_insert(game.bites);
                }
            }
            for (is_met, encounter) in &mut encounters {
                let ghost = game.object(encounter.ghost);
                *is_met |= ghost.is_none_or(|ghost| ghost.is_chasing());
                encounter.bites = ghost.map_or(encounter.bites, |ghost| ghost.bites);
                encounter.is_killed = ghost.is_none();
            }
        }
        Self {
            manner,
            from: leg.from,
            to: leg.to,
            ticks: commands.len(),
            commands,
            items,
            encounters: encounters
                .into_iter()
                .filter(|one| one.0)
                .map(|one| one.1)
                .collect(),
            heals_early: bites_before_healing.is_some_and(|bites| bites < game.bites),
        }
    }

    pub(super) fn bites(&self) -> u32 {
        self.encounters
            .iter()
            .map(|encounter| encounter.bites)
            .sum()
    }

    pub(super) fn killed(&self) -> impl Iterator<Item = usize> {
        self.encounters
            .iter()
            .filter(|one| one.is_killed)
            .map(|one| one.ghost)
    }
}

fn straight_commands(level: &Level, leg: &Leg) -> Vec<Command> {
    let step = |pair: &[usize]| {
        let [from, to] = [pair[0], pair[1]].map(|node| level.point_of(node));
        let direction = [0, 1].map(|axis| (to[axis] - from[axis]).signum() as i8);
        [Command {
            direction,
            attacks: 0,
        }; TICKS_PER_STEP as usize]
    };
    let mut commands: Vec<_> = leg.route.windows(2).flat_map(step).collect();
    // A start that touches the goal wins by standing still.
    commands.extend(commands.is_empty().then(Command::default));
    commands
}

/// Measures the ways along one leg.
struct Trial<'t, 'l> {
    leg: &'t Leg,
    end: &'t Place,
    start: ZeldaGame<'l>,
    chasers: Vec<usize>,
    /// The ghosts that the straight route runs into, chasers included.
    in_the_way: Vec<usize>,
    straight: Way,
}

impl<'t, 'l> Trial<'t, 'l> {
    fn new(level: &'l Level, leg: &'t Leg, end: &'t Place) -> Self {
        let position = level.point_of(leg.route[0]);
        let mut start = ZeldaGame::at(level, position);
        // Only at the start of the game can a ghost be in range and still at home.
        let is_chaser = |&(_, home): &(usize, _)| {
            position != [0, 0] && squared_distance(home, position) <= i64::from(CHASE_RANGE).pow(2)
        };
        let chasers: Vec<_> = level
            .all(Kind::Ghost)
            .filter(is_chaser)
            .map(|(id, _)| id)
            .collect();
        let mut straight = Way::measured(Manner::Move, leg, &start, straight_commands(level, leg));
        let biters = straight.encounters.iter().filter(|one| one.bites > 0);
        let in_the_way = biters.map(|one| one.ghost).collect();
        start.objects.retain(|object| !chasers.contains(&object.id));
        straight
            .encounters
            .retain(|one| !chasers.contains(&one.ghost));
        Self {
            leg,
            end,
            start,
            chasers,
            in_the_way,
            straight,
        }
    }

    fn straight(&self, manner: Manner) -> Way {
        Way {
            manner,
            ..self.straight.clone()
        }
    }

    fn searched(&self, manner: Manner, tactics: &mut Tactics<'_, 'l>) -> Option<Way> {
        let woken: Vec<_> = self
            .straight
            .encounters
            .iter()
            .map(|one| one.ghost)
            .collect();
        let may_kill = if manner == Manner::Avoid {
            &[]
        } else {
            &woken[..]
        };
        let quarry = if manner == Manner::Fight {
            &woken[..]
        } else {
            &[]
        };
        tactics.is_allowed.fill(false);
        for &id in self.straight.items.iter().chain(may_kill) {
            tactics.is_allowed[id] = true;
        }
        tactics.is_rash = manner == Manner::Dash;
        let mut game = self.start.clone();
        let setbacks = if manner == Manner::Fight {
            FIGHT_SETBACKS
        } else {
            0
        };
        let has_arrived = tactics.carry_out(&mut game, [quarry, &[]], self.end.aim(), setbacks);
        let way =
            has_arrived.then(|| Way::measured(manner, self.leg, &self.start, game.commands))?;
        let is_as_meant = way.killed().all(|ghost| may_kill.contains(&ghost));
        is_as_meant.then_some(way)
    }

    fn ways(&self, tactics: &mut Tactics<'_, 'l>) -> Vec<Way> {
        if self.straight.encounters.is_empty() && self.chasers.is_empty() {
            return vec![self.straight(Manner::Move)];
        }
        let mut ways = Vec::from_iter(self.searched(Manner::Fight, tactics));
        match self.straight.bites() {
            _ if self.end.is_lair => {}
            0 => ways.push(self.straight(Manner::Avoid)),
            1..FATAL_BITES => {
                ways.extend(self.searched(Manner::Avoid, tactics));
                ways.push(self.straight(Manner::Dash));
            }
            _ => {
                ways.extend(self.searched(Manner::Avoid, tactics));
                ways.extend(self.searched(Manner::Dash, tactics));
            }
        }
        ways.retain(|way| way.bites() < FATAL_BITES && !way.heals_early);
        ways.extend((!self.end.is_lair).then(|| self.straight(Manner::Move)));
        for way in &mut ways {
            let is_killed = way.manner == Manner::Fight;
            let chaser = |&ghost| Encounter {
                ghost,
                bites: 0,
                is_killed,
                is_in_the_way: false,
            };
            way.encounters.extend(self.chasers.iter().map(chaser));
            for one in &mut way.encounters {
                one.is_in_the_way = one.bites > 0 || self.in_the_way.contains(&one.ghost);
            }
            way.ticks += if is_killed {
                TICKS_PER_KILL * self.chasers.len()
            } else {
                0
            };
        }
        ways
    }
}

impl Level {
    pub(super) fn object_names(&self) -> Vec<String> {
        let mut counts = [0; 4];
        let name = |&(kind, _): &(Kind, _)| {
            counts[kind as usize] += 1;
            format!("{}{}", kind.name(), counts[kind as usize])
        };
        self.objects.iter().map(name).collect()
    }

    /// Finds its places, and measures each way between them in the engine.
    pub fn ways(&self) -> Ways<'_> {
        let terrain = Terrain::new(self);
        let names = self.object_names();
        let places = places(&terrain, &names);
        let mut tactics = Tactics::new(&terrain, PATIENCE);
        let along = |leg: &Leg| Trial::new(self, leg, &places[leg.to]).ways(&mut tactics);
        let ways = legs(&terrain, &places).iter().flat_map(along).collect();
        Ways {
            terrain,
            names,
            places,
            ways,
        }
    }
}
