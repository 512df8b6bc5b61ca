//! Seeded dungeons with all that bounds and pruning can get wrong: one-way doors, keys that are
//! used up, health, gold that can be spent, rewards that exclude each other, and deaths.

use crate::support::brute_force::Counted;
use questlab_search::Generator;
use rand::RngExt;
use rand::seq::IndexedRandom;

pub(crate) const DOMAIN: &str = "(define (domain dungeon)
  (:predicates (at ?r) (door ?a ?b) (locked ?a ?b) (key ?r) (foe ?r) (spiky ?r) (coin ?r) (gem ?r)
               (has ?r) (shop ?r) (toll ?r) (exit ?r) (seen ?r) (won))
  (:functions (keys) (hp) (gold))
  (:action move :parameters (?a ?b)
    :precondition (and (at ?a) (door ?a ?b) (not (locked ?a ?b)) (> (hp) 0)
                       (imply (toll ?b) (< (gold) 2)))
    :effect (and (not (at ?a)) (at ?b) (seen ?b) (when (and (spiky ?b) (foe ?b)) (decrease (hp) 1))))
  (:action unlock :parameters (?a ?b) :precondition (and (at ?a) (locked ?a ?b) (>= (keys) 1))
    :effect (and (not (locked ?a ?b)) (decrease (keys) 1)))
  (:action take-key :parameters (?r) :precondition (and (at ?r) (key ?r))
    :effect (and (not (key ?r)) (increase (keys) 1)))
  (:action fight :parameters (?r) :precondition (and (at ?r) (foe ?r)) :effect (not (foe ?r)))
  (:action loot :parameters (?r) :precondition (and (at ?r) (coin ?r))
    :effect (and (not (coin ?r)) (increase (gold) 1)))
  (:action take :parameters (?r) :precondition (and (at ?r) (gem ?r)) :effect (and (not (gem ?r)) (has ?r)))
  (:action smash :parameters (?r) :precondition (and (at ?r) (gem ?r) (spiky ?r)) :effect (not (gem ?r)))
  (:action heal :parameters (?r) :precondition (and (at ?r) (shop ?r) (>= (gold) 1))
    :effect (and (assign (hp) 3) (decrease (gold) 1)))
  (:action finish :parameters (?r) :precondition (and (at ?r) (exit ?r)) :effect (won)))";

const MEASURES: [(Counted, &str, &[f64]); 10] = [
    (
        Counted::AtEnd,
        "formula = '(won)'",
        &[16.0, 16.0, 16.0, 1.0, 0.0],
    ),
    (
        Counted::PerStep,
        "value = '1'",
        &[-0.125, -0.125, -0.5, 0.0],
    ),
    (
        Counted::PerStepOf("fight"),
        "action = 'fight'",
        &[0.0, 1.0, -1.0],
    ),
    (
        Counted::PerStepOf("smash"),
        "action = 'smash'",
        &[0.0, 0.0, 2.0],
    ),
    (
        Counted::EachState,
        "for = '?r', formula = '(and (at ?r) (foe ?r))'",
        &[0.0, 0.0, -0.5, 0.0625],
    ),
    (
        Counted::AtEnd,
        "for = '?r', formula = '(has ?r)'",
        &[0.0, 1.0],
    ),
    (
        Counted::AtEnd,
        "for = '?r', formula = '(and (won) (seen ?r))'",
        &[0.0, 0.0, 0.25, -0.25],
    ),
    (Counted::AtEnd, "value = '(* 2 (gold))'", &[0.0, 0.5, -0.25]),
    (
        Counted::AtEnd,
        "formula = '(won)', value = '(hp)'",
        &[0.0, 0.0, 0.5],
    ),
    (
        Counted::PerStepOf("move"),
        "action = 'move', formula = '(> (gold) 0)'",
        &[0.0, 0.0, -0.25],
    ),
];

pub(crate) fn problem(generator: &mut Generator) -> String {
    let rooms = generator.random_range(3..7);
    let mut facts = format!(
        "(at r0) (exit r{}) (= (keys) 0) (= (hp) 2) (= (gold) 0)",
        rooms - 1
    );
    for room in 0..rooms {
        for other in [
            generator.random_range(0..room.max(1)),
            generator.random_range(0..rooms),
        ] {
            for (predicate, from, to, chance) in [
                ("door", other, room, 1.0),
                ("door", room, other, 0.7),
                ("locked", other, room, 0.15),
            ] {
                if room != other && generator.random_bool(chance) {
                    facts += &format!(" ({predicate} r{from} r{to})");
                }
            }
        }
        let things = ["key", "foe", "foe", "spiky", "coin", "gem", "shop", "toll"];
        for thing in things.into_iter().filter(|_| generator.random_bool(0.22)) {
            facts += &format!(" ({thing} r{room})");
        }
    }
    let objects: Vec<_> = (0..rooms).map(|room| format!("r{room}")).collect();
    let goal = [
        "(won)",
        "(won)",
        "(and (won) (seen r1))",
        "(or (won) (<= (hp) 0))",
    ];
    let goal = goal.choose(generator).unwrap();
    format!(
        "(define (problem p) (:objects {}) (:init {facts}) (:goal {goal}))",
        objects.join(" ")
    )
}

/// A persona file without `max_steps`, and its measures.
pub(crate) fn persona(generator: &mut Generator) -> (String, Vec<(Counted, f64)>) {
    let mut file = String::new();
    let mut measures = Vec::new();
    for (number, (counted, keys, weights)) in MEASURES.into_iter().enumerate() {
        let weight = *weights.choose(generator).unwrap();
        let when = match counted {
            Counted::AtEnd => "at-end",
            Counted::EachState => "each-state",
            _ => "per-step",
        };
        file += &format!("measures.m{number} = {{ counted = '{when}', {keys} }}\n");
        file += &format!("personas.P.m{number} = {weight}\n");
        measures.push((counted, weight));
    }
    (file, measures)
}
