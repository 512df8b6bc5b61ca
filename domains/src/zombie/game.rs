//! The rules. The game sees only commands, never a player's traits, and logs what comes of them.

use questlab_personas::behaviour::{EventKind, GameEvent};
use questlab_search::{Generator, Seed};
use rand::RngExt;

pub(super) const TICK_SECONDS: f64 = 0.2;
pub(super) const FULL: f64 = 100.0;
const SIGHT: i32 = 5;
const AREA: i32 = 5;
const WALL_SHARE: f64 = 0.1;
/// The chance in each tick that something turns up nearby.
const SPAWN_CHANCE: f64 = 0.33;
const LIFETIME_TICKS: u32 = 40;
const MARKER_DISTANCE: i32 = 12;
const BITE: f64 = 4.0;
const SHOT: f64 = 4.0;
/// A hit kills at no distance, and wounds more often with each step of range. Two wounds kill.
const WOUND_CHANCE_PER_STEP: f64 = 0.12;
const KIT: f64 = 40.0;

pub(super) type Cell = [i32; 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Zombie,
    Medkit,
    Ammo,
    Person,
    Victim,
}

#[derive(Clone, Copy)]
pub(super) struct Thing {
    pub(super) id: u32,
    pub(super) kind: Kind,
    pub(super) cell: Cell,
    born: u32,
    is_in_view: bool,
    is_wounded: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Command {
    Stand,
    Move(Cell),
    /// At a zombie, with an error of aim. It hits if the error is under 1.
    Shoot(u32, f64),
    /// Takes, greets or saves what is within reach.
    Use(u32),
}

pub(super) struct ZombieGame {
    pub(super) ticks: u32,
    pub(super) hero: Cell,
    pub(super) marker: Cell,
    pub(super) life: f64,
    pub(super) clip: f64,
    pub(super) log: Vec<GameEvent>,
    things: Vec<Thing>,
    heading: Cell,
    motion: EventKind,
    map: Seed,
    generator: Generator,
}

/// In steps, of which a diagonal is one.
pub(super) fn distance(a: Cell, b: Cell) -> i32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs())
}

pub(super) fn towards(from: Cell, to: Cell) -> Cell {
    [(to[0] - from[0]).signum(), (to[1] - from[1]).signum()]
}

pub(super) fn moved(cell: Cell, step: Cell) -> Cell {
    [cell[0] + step[0], cell[1] + step[1]]
}

impl ZombieGame {
    pub(super) fn new(seed: Seed) -> Self {
        Self {
            ticks: 0,
            hero: [0, 0],
            marker: [MARKER_DISTANCE, 0],
            life: FULL,
            clip: FULL,
            log: Vec::new(),
            things: Vec::new(),
            heading: [1, 0],
            motion: EventKind::Stand,
            map: seed.named("map"),
            generator: seed.generator(),
        }
    }

    /// The town has no edge: each cell is drawn from its coordinates.
    pub(super) fn is_wall(&self, [x, y]: Cell) -> bool {
        self.map
            .at(x as u32 as usize)
            .at(y as u32 as usize)
            .generator()
            .random_bool(WALL_SHARE)
    }

    pub(super) fn in_view(&self) -> impl Iterator<Item = &Thing> {
        self.things.iter().filter(|thing| thing.is_in_view)
    }

    fn note(&mut self, event: EventKind, id: impl ToString, value: Option<f64>) {
        self.log.push(GameEvent::new(
            questlab_pddl::tidy(f64::from(self.ticks) * TICK_SECONDS),
            event,
            id.to_string(),
            value,
        ));
    }

    fn around_hero(&mut self, radius: i32) -> Cell {
        let along = self.generator.random_range(-radius..=radius);
        let side = if self.generator.random() {
            radius
        } else {
            -radius
        };
        moved(
            self.hero,
            if self.generator.random() {
                [along, side]
            } else {
                [side, along]
            },
        )
    }

    /// Plays one tick. True if the hero arrives at the marker.
    pub(super) fn step(&mut self, command: Command) -> bool {
        let motion = match command {
            Command::Move(step) => self.walk(step),
            Command::Shoot(id, error) => self.shoot(id, error),
            Command::Use(id) => self.interact(id),
            Command::Stand => EventKind::Stand,
        };
        if std::mem::replace(&mut self.motion, motion) != motion {
            self.note(motion, "", None);
        }
        self.ticks += 1;
        self.update_things();
        let has_arrived = distance(self.hero, self.marker) <= 1;
        if has_arrived {
            self.marker = self.around_hero(MARKER_DISTANCE);
        }
        has_arrived
    }

    fn walk(&mut self, step: Cell) -> EventKind {
        if std::mem::replace(&mut self.heading, step) != step {
            self.note(EventKind::Turn, "", None);
        }
        let next = moved(self.hero, step);
        let area = |cell: Cell| cell.map(|coordinate| coordinate.div_euclid(AREA));
        if self.is_wall(next) {
            return EventKind::Collide;
        } else if area(next) != area(self.hero) {
            self.note(
                EventKind::Enter,
                format!("{}/{}", area(next)[0], area(next)[1]),
                None,
            );
        }
        self.hero = next;
        EventKind::Walk
    }

    fn shoot(&mut self, id: u32, error: f64) -> EventKind {
        if let Some(at) = self
            .things
            .iter()
            .position(|thing| thing.id == id)
            .filter(|_| self.clip >= SHOT)
        {
            self.clip -= SHOT;
            self.note(EventKind::Shoot, "", None);
            if error.abs() < 1.0 {
                let range = f64::from(distance(self.hero, self.things[at].cell));
                self.note(EventKind::Hit, id, Some(range));
                let is_glancing = self.generator.random::<f64>() < WOUND_CHANCE_PER_STEP * range;
                if is_glancing && !self.things[at].is_wounded {
                    self.things[at].is_wounded = true;
                } else {
                    self.things.remove(at);
                    self.note(EventKind::Kill, id, Some(range));
                }
            }
        }
        EventKind::Stand
    }

    fn interact(&mut self, id: u32) -> EventKind {
        if let Some(at) = self
            .things
            .iter()
            .position(|thing| thing.id == id && distance(thing.cell, self.hero) <= 1)
        {
            let refill =
                |level: &mut f64| Some(std::mem::replace(level, (*level + KIT).min(FULL)) / FULL);
            let (event, value) = match self.things.remove(at).kind {
                Kind::Medkit => (EventKind::TakeMedkit, refill(&mut self.life)),
                Kind::Ammo => (EventKind::TakeAmmo, refill(&mut self.clip)),
                Kind::Person => (EventKind::Talk, None),
                Kind::Victim | Kind::Zombie => (EventKind::Save, None),
            };
            self.note(event, id, value);
            if event == EventKind::Talk {
                self.note(EventKind::LoseSight, id, None);
            }
        }
        EventKind::Stand
    }

    fn update_things(&mut self) {
        if self.generator.random_bool(SPAWN_CHANCE) {
            use Kind::{Ammo, Medkit, Person, Victim, Zombie};
            let kinds = [
                Zombie, Zombie, Person, Person, Person, Victim, Victim, Victim, Medkit, Ammo,
            ];
            let kind = kinds[self.generator.random_range(..kinds.len())];
            let cell = self.around_hero(SIGHT - 2);
            self.things.push(Thing {
                id: self.ticks,
                kind,
                cell,
                born: self.ticks,
                is_in_view: false,
                is_wounded: false,
            });
        }
        for mut thing in std::mem::take(&mut self.things) {
            if thing.kind == Kind::Zombie && self.ticks.is_multiple_of(4) {
                if distance(thing.cell, self.hero) <= 1 {
                    // The study is of behaviour, so the hero is never quite killed.
                    self.life = (self.life - BITE).max(1.0);
                    self.note(EventKind::Damage, "", Some(BITE));
                } else {
                    thing.cell = moved(thing.cell, towards(thing.cell, self.hero));
                }
            }
            let is_alive = self.ticks - thing.born < LIFETIME_TICKS;
            let is_in_view = is_alive
                && distance(thing.cell, self.hero) <= SIGHT + if thing.is_in_view { 4 } else { 0 };
            if std::mem::replace(&mut thing.is_in_view, is_in_view) != is_in_view {
                let sightings = [
                    EventKind::SeeEnemy,
                    EventKind::SeeMedkit,
                    EventKind::SeeAmmo,
                    EventKind::SeePerson,
                    EventKind::SeeVictim,
                ];
                self.note(
                    if is_in_view {
                        sightings[thing.kind as usize]
                    } else {
                        EventKind::LoseSight
                    },
                    thing.id,
                    None,
                );
            }
            self.things.extend(is_alive.then_some(thing));
        }
    }
}
