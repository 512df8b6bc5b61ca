//! Seeded random tasks with tokens that move between places, so that they have mutexes to find.

use crate::support::model;
use questlab_pddl::Model;
use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

const PLACES: [&str; 4] = ["a", "b", "c", "d"];
const TOKENS: [&str; 3] = ["x", "y", "z"];

fn pick(random: &mut Generator, options: &[&str]) -> String {
    options.choose(random).unwrap().to_string()
}

fn fact(random: &mut Generator) -> String {
    match random.random_range(0..4) {
        0 => format!("(lit {})", pick(random, &PLACES)),
        1 => format!("(held {})", pick(random, &TOKENS)),
        _ => format!("(at {} {})", pick(random, &TOKENS), pick(random, &PLACES)),
    }
}

fn literal(random: &mut Generator) -> String {
    let fact = fact(random);
    if random.random_bool(0.85) {
        fact
    } else {
        format!("(not {fact})")
    }
}

/// A precondition and an effect. Most keep each token in one place, and a few do not.
fn action(random: &mut Generator) -> (String, String) {
    let token = pick(random, &TOKENS);
    let [from, to] = [(); 2].map(|()| format!("(at {token} {})", pick(random, &PLACES)));
    let lamp = format!("(lit {})", pick(random, &PLACES));
    match random.random_range(0..40) {
        0 => (String::new(), fact(random)),
        1 => (String::new(), format!("(not {from})")),
        2 => (
            String::new(),
            format!("(forall (?p - place) (not (at {token} ?p))) (not (held {token})) {to}"),
        ),
        3..7 => (
            format!("{from} (free)"),
            format!("(not {from}) (not (free)) (held {token})"),
        ),
        7..12 => (
            format!("(held {token})"),
            format!("(not (held {token})) (free) {to}"),
        ),
        12..16 => (from, lamp),
        16..19 => (from.clone(), format!("(not {from}) {to} (not {lamp})")),
        _ => (from.clone(), format!("(not {from}) {to}")),
    }
}

pub(crate) fn random_tokens(seed: u64) -> Model {
    let random = &mut Seed::new(seed).generator();
    let mut actions = String::new();
    for number in 0..random.random_range(20..45) {
        let (needs, effect) = action(random);
        let also = if random.random_bool(0.35) {
            literal(random)
        } else {
            String::new()
        };
        let cost = pick(random, &["0", "1", "1", "1", "2", "5"]);
        actions += &format!(
            "(:action a{number} :precondition (and {needs} {also}) :effect (and {effect} (increase (total-cost) {cost})))"
        );
    }
    let mut placed = || TOKENS.map(|token| format!("(at {token} {})", pick(random, &PLACES)));
    let start = placed().concat();
    let end = placed()[1..].concat();
    model(
        &format!(
            "(define (domain d) (:types token place) (:constants a b c d - place x y z - token)
               (:predicates (at ?t - token ?p - place) (held ?t - token) (free) (lit ?p - place))
               (:functions (total-cost)) {actions})"
        ),
        &format!(
            "(define (problem p) (:domain d) (:init (free) {start}) (:goal (and {end} {}))
               (:metric minimize (total-cost)))",
            literal(random)
        ),
    )
}
