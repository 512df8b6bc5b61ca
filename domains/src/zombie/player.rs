//! A scripted player, who acts on hidden traits as the paper's Table 2 describes. Each trait is
//! only the chance of a choice, so no single act gives it away.

use super::game::{Cell, Command, FULL, Kind, Thing, ZombieGame, distance, moved, towards};
use questlab_search::{Generator, Seed};
use rand::RngExt;
use std::collections::BTreeMap;

/// In each tick a trait closes this share of the gap to its base, and takes a random step of up to
/// `DRIFT`. It so wanders by about 0.15 within a minute.
const PULL: f64 = 1.0 / 300.0;
const DRIFT: f64 = 0.02;
const STEPS: [Cell; 8] = [
    [1, 0],
    [1, 1],
    [0, 1],
    [-1, 1],
    [-1, 0],
    [-1, -1],
    [0, -1],
    [1, -1],
];

#[derive(Clone, Copy)]
enum Trait {
    Openness,
    Conscientiousness,
    Extraversion,
    Agreeableness,
    Neuroticism,
}

#[derive(Clone, Copy)]
enum Pastime {
    Explore(Cell),
    Rest,
    Advance,
}

pub(super) struct Player {
    base: [f64; 5],
    pub(super) traits: [f64; 5],
    /// For each thing in view, the tick from which to go for it, if at all.
    intentions: BTreeMap<u32, Option<u32>>,
    pastime: (Pastime, u32),
    generator: Generator,
}

impl Player {
    pub(super) fn new(base: [f64; 5], seed: Seed) -> Self {
        Self {
            base,
            traits: base,
            intentions: BTreeMap::new(),
            pastime: (Pastime::Advance, 0),
            generator: seed.generator(),
        }
    }

    /// From 0 to 1.
    fn level(&self, of: Trait) -> f64 {
        self.traits[of as usize].midpoint(1.0)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.generator.random::<f64>() < probability
    }

    fn intention(&mut self, thing: &Thing, game: &ZombieGame) -> Option<u32> {
        let wants_kit = |level: f64| {
            let greed =
                self.level(Trait::Openness) * (1.0 - 0.6 * self.level(Trait::Conscientiousness));
            if level < 0.5 * FULL { 1.0 } else { greed }
        };
        let (probability, delay) = match thing.kind {
            Kind::Zombie => (self.level(Trait::Neuroticism), 0.0),
            Kind::Medkit => (wants_kit(game.life), 0.0),
            Kind::Ammo => (wants_kit(game.clip), 0.0),
            Kind::Person => (
                self.level(Trait::Extraversion),
                8.0 * (1.0 - self.level(Trait::Extraversion)),
            ),
            Kind::Victim => (self.level(Trait::Agreeableness), 0.0),
        };
        self.chance(probability)
            .then_some(game.ticks + delay as u32)
    }

    pub(super) fn decide(&mut self, game: &ZombieGame) -> Command {
        for (value, base) in self.traits.iter_mut().zip(self.base) {
            *value = (*value + PULL * (base - *value) + self.generator.random_range(-DRIFT..DRIFT))
                .clamp(-1.0, 1.0);
        }
        let known = std::mem::take(&mut self.intentions);
        self.intentions = game
            .in_view()
            .map(|thing| {
                (
                    thing.id,
                    known
                        .get(&thing.id)
                        .copied()
                        .unwrap_or_else(|| self.intention(thing, game)),
                )
            })
            .collect();
        let range = |thing: &Thing| distance(thing.cell, game.hero);
        let is_wanted =
            |thing: &&Thing| self.intentions[&thing.id].is_some_and(|from| game.ticks >= from);
        let foe = game.in_view().find(|thing| {
            thing.kind == Kind::Zombie && game.clip > 0.0 && (is_wanted(thing) || range(thing) <= 1)
        });
        let errand = game
            .in_view()
            .filter(|thing| thing.kind != Kind::Zombie)
            .filter(is_wanted)
            .min_by_key(|thing| range(thing));
        match (foe, errand) {
            (Some(foe), _) => Command::Shoot(
                foe.id,
                self.generator.random::<f64>()
                    / (0.25 + 0.75 * self.level(Trait::Conscientiousness)),
            ),
            (_, Some(thing)) if range(thing) <= 1 => Command::Use(thing.id),
            (_, Some(thing)) => self.walk(towards(game.hero, thing.cell), game),
            _ => self.pass_time(game),
        }
    }

    fn pass_time(&mut self, game: &ZombieGame) -> Command {
        if game.ticks >= self.pastime.1 {
            let pastime = if self.chance(0.3) {
                Pastime::Advance
            } else if self.chance(self.level(Trait::Openness)) {
                Pastime::Explore(STEPS[self.generator.random_range(..STEPS.len())])
            } else {
                Pastime::Rest
            };
            self.pastime = (pastime, game.ticks + 3);
        }
        match self.pastime.0 {
            Pastime::Explore(step) => self.walk(step, game),
            Pastime::Advance => self.walk(towards(game.hero, game.marker), game),
            Pastime::Rest => Command::Stand,
        }
    }

    /// The nervous swerve, and the careless do not look where they are going.
    fn walk(&mut self, step: Cell, game: &ZombieGame) -> Command {
        let mut heading = STEPS.iter().position(|&known| known == step).unwrap_or(0);
        if self.chance(0.5 * self.level(Trait::Neuroticism)) {
            heading += if self.generator.random() { 1 } else { 7 };
        }
        let looks = self.chance(0.3 + 0.7 * self.level(Trait::Conscientiousness));
        let mut options = [0, 1, 7, 2, 6, 3, 5, 4]
            .into_iter()
            .map(|turn| STEPS[(heading + turn) % STEPS.len()]);
        options
            .find(|&step| !looks || !game.is_wall(moved(game.hero, step)))
            .map_or(Command::Stand, Command::Move)
    }
}
