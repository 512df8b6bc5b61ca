//! Worlds in which health pays for the rewards, against dynamic programming over their rules.

use super::assert_close;
use crate::support::{Scratch, model};
use questlab_pddl::Source;
use questlab_personas::{Engine, EngineConfig, Personas, World};
use questlab_search::Seed;
use rand::RngExt;
use serde_json::json;
use std::collections::HashMap;

const FOES: usize = 9;
const POTIONS: usize = 2;
const POTION: i32 = 6;
const FULL_HEALTH: i32 = 20;

/// Foes and potions are all within reach, and a fight needs more health than it can take.
struct Arena {
    damages: [i32; FOES],
    prizes: [i32; FOES],
    /// Whether a fight takes two more half the time.
    has_chance: bool,
    /// Whether a potion stops at full health.
    is_capped: bool,
    /// Whether a prize is counted at the end. If not, each fight earns 1.
    is_paid_at_end: bool,
}

impl Arena {
    fn new(seed: u64) -> Self {
        let generator = &mut Seed::new(seed).generator();
        let is_paid_at_end = generator.random();
        Self {
            damages: [0; FOES].map(|_| generator.random_range(2..10)),
            prizes: [0; FOES].map(|_| {
                if is_paid_at_end {
                    generator.random_range(1..4)
                } else {
                    1
                }
            }),
            has_chance: generator.random(),
            is_capped: generator.random(),
            is_paid_at_end,
        }
    }

    fn files(&self) -> [String; 3] {
        let more = if self.has_chance {
            "(probabilistic 0.5 (decrease (health) 2))"
        } else {
            ""
        };
        let healing = if self.is_capped {
            format!(
                "(when (<= (health) {0}) (increase (health) {POTION})) (when (> (health) {0}) (assign (health) {FULL_HEALTH}))",
                FULL_HEALTH - POTION
            )
        } else {
            format!("(increase (health) {POTION})")
        };
        let domain = format!(
            "(define (domain arena) (:predicates (foe ?x) (slain ?x) (potion ?x) (out)) (:functions (health) (damage ?x) (prize ?x))
               (:action fight :parameters (?x) :precondition (and (foe ?x) (> (health) (+ 2 (damage ?x))))
                 :effect (and (not (foe ?x)) (slain ?x) (decrease (health) (damage ?x)) {more}))
               (:action drink :parameters (?x) :precondition (potion ?x) :effect (and (not (potion ?x)) {healing}))
               (:action leave :effect (out)))"
        );
        let objects: String = (0..FOES).map(|it| format!(" x{it}")).collect();
        let foe = |it: usize| {
            format!(
                "(foe x{it}) (= (damage x{it}) {}) (= (prize x{it}) {})",
                self.damages[it], self.prizes[it]
            )
        };
        let things: String = (0..FOES)
            .map(foe)
            .chain((0..POTIONS).map(|it| format!("(potion x{it})")))
            .collect();
        let problem = format!(
            "(define (problem p) (:objects{objects}) (:init (= (health) {FULL_HEALTH}) {things}) (:goal (out)))"
        );
        let kills = if self.is_paid_at_end {
            "counted = 'at-end', for = '?x', formula = '(slain ?x)', value = '(prize ?x)'"
        } else {
            "counted = 'per-step', action = 'fight'"
        };
        let personas = format!(
            "measures.kills = {{ {kills} }}\nmeasures.steps.counted = 'per-step'\npersonas.Killer = {{ kills = 1, steps = -0.1 }}"
        );
        [domain, problem, personas]
    }

    /// `used` has a bit for each foe, and then one for each potion.
    fn best(&self, used: usize, health: i32, known: &mut HashMap<(usize, i32), f64>) -> f64 {
        if let Some(&value) = known.get(&(used, health)) {
            return value;
        }
        let mut best = 0.0_f64;
        for thing in (0..FOES + POTIONS).filter(|thing| used >> thing & 1 == 0) {
            let mut after = |health| self.best(used | 1 << thing, health, known);
            if thing >= FOES {
                best = best.max(after((health + POTION).min(if self.is_capped {
                    FULL_HEALTH
                } else {
                    i32::MAX
                })));
            } else if health > 2 + self.damages[thing] {
                let left = health - self.damages[thing];
                let mean = (after(left) + after(left - 2 * i32::from(self.has_chance))) / 2.0;
                best = best.max(f64::from(self.prizes[thing]) + mean);
            }
        }
        known.insert((used, health), best - 0.1);
        best - 0.1
    }
}

#[test]
fn no_bound_is_below_the_best_play_under_any_budget() {
    for seed in 0..24 {
        let arena = Arena::new(seed);
        let best = arena.best(0, FULL_HEALTH, &mut HashMap::new());
        let [domain, problem, personas] = arena.files();
        let mut model = model(&domain, &problem);
        let personas = Personas::read(&Source::new("personas", personas), &mut model).unwrap();
        let world = World::new(&model, &personas).unwrap();
        for iterations in [1, 10, 1_000] {
            let mut config = EngineConfig::new(Engine::Guided);
            config.iterations = iterations;
            let play = world
                .play(personas.select(&[]).unwrap()[0], &config, Seed::new(1))
                .unwrap();
            let bound = play.bound.unwrap();
            assert!(bound > best - 1e-9, "{seed}: {bound} is below {best}");
            assert!(play.is_optimal || iterations < 1_000, "{seed}");
            if play.is_optimal {
                assert_close(play.utility, best, &format!("seed {seed}"));
            }
        }
    }
}

#[test]
fn the_dungeon_whose_health_limits_the_kills_is_proved() {
    let scratch = Scratch::of_fault("health-limits-kills");
    let files = "domain.pddl problem.pddl --personas personas.toml --json";
    let played = scratch
        .run(&format!("playtest {files} --only Killer"))
        .json();
    let killer = &played["personas"][0];
    assert_eq!(
        json!([killer["utility"], killer["optimal"]]),
        json!([16.78, true])
    );
    // By the exact engine with three million states, and with no such bound.
    let found = scratch.run(&format!("agreement {files}")).json();
    assert_eq!(found["matrix"]["Killer"]["Killer"]["mean"], 1.0);
    assert_close(
        found["matrix"]["Runner"]["Killer"]["mean"]
            .as_f64()
            .unwrap(),
        5.0 / 11.0,
        "Killer on Runner's trace",
    );
}
