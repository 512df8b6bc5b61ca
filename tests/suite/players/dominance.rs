//! Caves that a torch lights, against dynamic programming over their rules. In some, more torch is not better.

use crate::support::model;
use questlab_pddl::Source;
use questlab_personas::{Engine, EngineConfig, Personas, Playthrough, World};
use questlab_search::Seed;
use questlab_task::{FluentId, Monotony, OpId, Policy, Task};
use rand::RngExt;
use rand::seq::index::sample;

const OILS: usize = 2;
const OIL: usize = 25;
const START: usize = 45;
const FULL: usize = 60;
/// A torch up to this is dim.
const DIM: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Twist {
    None,
    /// What is left of the torch pays at the exit.
    TorchPays,
    /// What is left of it costs.
    TorchCosts,
    /// Only a dim torch shows the coins.
    CoinsNeedDark,
    /// Oil on a torch that is not dim makes it dim.
    OilDrowns,
}

/// A square of tiles, with the start in its first corner and the exit in its last.
struct Cave {
    side: usize,
    burns: Vec<usize>,
    /// The tiles of the oil, and then those of the coins.
    things: Vec<usize>,
    twist: Twist,
}

impl Cave {
    fn new(seed: u64, side: usize, coins: usize, twist: Twist) -> Self {
        let generator = &mut Seed::new(seed).generator();
        let tiles = side * side;
        Self {
            side,
            burns: (0..tiles).map(|_| generator.random_range(1..6)).collect(),
            things: sample(generator, tiles, OILS + coins).into_vec(),
            twist,
        }
    }

    fn neighbours(&self, tile: usize) -> impl Iterator<Item = usize> {
        let (row, column) = (tile / self.side, tile % self.side);
        (0..self.burns.len()).filter(move |other| {
            row.abs_diff(other / self.side) + column.abs_diff(other % self.side) == 1
        })
    }

    fn torch_weight(&self) -> f64 {
        match self.twist {
            Twist::TorchPays => 0.05,
            Twist::TorchCosts => -0.05,
            _ => 0.0,
        }
    }

    /// Up to which torch the oil adds to it, and what it sets a brighter one to.
    fn refill(&self) -> (usize, usize) {
        match self.twist {
            Twist::OilDrowns => (DIM, DIM),
            _ => (FULL - OIL, FULL),
        }
    }

    /// The brightest torch under which a coin can be taken.
    fn brightest(&self) -> usize {
        match self.twist {
            Twist::CoinsNeedDark => DIM,
            _ => FULL,
        }
    }

    fn play(&self, iterations: u32) -> Playthrough {
        let (limit, capped) = self.refill();
        let darkness = match self.twist {
            Twist::CoinsNeedDark => format!("(<= (torch) {DIM})"),
            _ => String::new(),
        };
        let last = self.burns.len() - 1;
        let domain = format!(
            "(define (domain cave) (:predicates (at ?t) (next ?a ?b) (exit ?t) (coin ?t) (got ?t) (oil ?t) (out))
               (:functions (torch) (burn ?t))
               (:action walk :parameters (?a ?b) :precondition (and (at ?a) (next ?a ?b) (>= (torch) (burn ?b)))
                 :effect (and (not (at ?a)) (at ?b) (decrease (torch) (burn ?b))))
               (:action take :parameters (?t) :precondition (and (at ?t) (coin ?t) {darkness})
                 :effect (and (not (coin ?t)) (got ?t)))
               (:action refill :parameters (?t) :precondition (and (at ?t) (oil ?t))
                 :effect (and (not (oil ?t)) (when (<= (torch) {limit}) (increase (torch) {OIL}))
                   (when (> (torch) {limit}) (assign (torch) {capped}))))
               (:action leave :parameters (?t) :precondition (and (at ?t) (exit ?t)) :effect (out)))"
        );
        let objects: String = (0..=last).map(|tile| format!(" t{tile}")).collect();
        let mut init = format!("(at t0) (exit t{last}) (= (torch) {START})");
        for (tile, burn) in self.burns.iter().enumerate() {
            init += &format!("(= (burn t{tile}) {burn})");
            init.extend(
                self.neighbours(tile)
                    .map(|it| format!("(next t{tile} t{it})")),
            );
        }
        for (thing, tile) in self.things.iter().enumerate() {
            init += &format!("({} t{tile})", if thing < OILS { "oil" } else { "coin" });
        }
        let problem =
            format!("(define (problem p) (:objects{objects}) (:init {init}) (:goal (out)))");
        let personas = format!(
            "max_steps = 500
             measures.exit = {{ counted = 'at-end', formula = '(out)' }}
             measures.loot = {{ counted = 'at-end', for = '?t', formula = '(got ?t)' }}
             measures.torch = {{ counted = 'at-end', formula = '(out)', value = '(torch)' }}
             measures.steps.counted = 'per-step'
             personas.Collector = {{ exit = 20, loot = 1, steps = -0.01, torch = {} }}",
            self.torch_weight()
        );
        let mut model = model(&domain, &problem);
        let personas = Personas::read(&Source::new("personas", personas), &mut model).unwrap();
        let mut config = EngineConfig::new(Engine::Guided);
        config.iterations = iterations;
        let persona = personas.select(&[]).unwrap()[0];
        let world = World::new(&model, &personas).unwrap();
        world.play(persona, &config, Seed::new(1)).unwrap()
    }

    /// The best play that leaves, which pays more than all coins. `used` has a bit for each thing.
    fn best(&self, tile: usize, used: usize, torch: usize, known: &mut [Option<f64>]) -> f64 {
        let index = (used * self.burns.len() + tile) * (FULL + 1) + torch;
        if let Some(value) = known[index] {
            return value;
        }
        let mut best = f64::NEG_INFINITY;
        if tile == self.burns.len() - 1 {
            best = 20.0 + self.torch_weight() * torch as f64;
        }
        for next in self.neighbours(tile) {
            if let Some(left) = torch.checked_sub(self.burns[next]) {
                best = best.max(self.best(next, used, left, known));
            }
        }
        let here = self.things.iter().position(|&it| it == tile);
        if let Some(thing) = here.filter(|thing| used >> thing & 1 == 0) {
            let used = used | 1 << thing;
            if thing < OILS {
                let (limit, capped) = self.refill();
                let torch = if torch <= limit { torch + OIL } else { capped };
                best = best.max(self.best(tile, used, torch, known));
            } else if torch <= self.brightest() {
                best = best.max(1.0 + self.best(tile, used, torch, known));
            }
        }
        *known[index].insert(best - 0.01)
    }

    fn best_utility(&self) -> f64 {
        let states = (self.burns.len() * (FULL + 1)) << self.things.len();
        self.best(0, 0, START, &mut vec![None; states])
    }
}

#[test]
fn a_proved_play_is_the_best_whether_or_not_more_torch_is_better() {
    for twist in [
        Twist::None,
        Twist::TorchPays,
        Twist::TorchCosts,
        Twist::CoinsNeedDark,
        Twist::OilDrowns,
    ] {
        for seed in 0..6 {
            let cave = Cave::new(seed, 6, 4, twist);
            let (play, best) = (cave.play(2_000), cave.best_utility());
            assert!(
                play.is_optimal && (play.utility - best).abs() < 1e-9,
                "{twist:?} {seed}: {} for {best}",
                play.utility
            );
        }
    }
}

#[test]
fn routes_that_only_burn_more_torch_take_none_of_the_budget() {
    for seed in 0..4 {
        assert!(
            Cave::new(seed, 9, 8, Twist::None).play(1_000).is_optimal,
            "{seed}"
        );
    }
}

#[test]
fn a_fluent_is_monotone_only_if_nothing_can_tell_against_it() {
    let more = Monotony {
        more_is_as_good: true,
        less_is_as_good: false,
    };
    let step = |precondition: &str, effect: &str| {
        format!("(:action step :precondition (and {precondition}) :effect (and (p) {effect}))")
    };
    let when = |low: &str, high: &str| {
        step(
            "",
            &format!("(when (<= (x) 6) {low}) (when (> (x) 6) {high})"),
        )
    };
    let monotony = |rest: &str, goal: &str| {
        let domain = format!(
            "(define (domain d) (:predicates (p) (q) (r)) (:functions (x) (y))
               (:action spend :precondition (>= (x) 1) :effect (and (q) (decrease (x) 1) (increase (y) 1))) {rest})"
        );
        let problem = format!(
            "(define (problem p) (:init (= (x) 9) (= (y) 0)) (:goal (and (p) (q) {goal})))"
        );
        let task = Task::ground(&model(&domain, &problem), &[], &Policy::Playtesting.into());
        let task = task.unwrap();
        let operators: Vec<_> = (0..task.operators().len()).map(OpId::new).collect();
        let x = (0..)
            .map(FluentId::new)
            .position(|it| task.fluent_name(it) == "(x)");
        task.monotony(&operators, [])[x.unwrap()]
    };
    for rest in [
        step("(> (* 2 (x)) (y))", "(increase (x) (y))"),
        step("(or (q) (< 3 (x)))", "(when (q) (assign (x) 4))"),
        when("(increase (x) 4)", "(assign (x) 10)"),
        when("(assign (x) 0)", "(decrease (x) 6)"),
    ] {
        assert_eq!(monotony(&rest, ""), more, "{rest}");
    }
    for rest in [
        step("(< (x) 3)", ""),
        step("(= (x) 3)", ""),
        step("(> (* (x) (y)) 3)", ""),
        step("", "(scale-up (x) -1)"),
        step("", "(assign (x) (- 9 (x)))"),
        step("(> (y) 3)", "(decrease (y) (x))"),
        step("", "(when (> (x) 3) (not (q)))"),
        step("", "(when (= (x) 3) (increase (x) 2))"),
        step("", "(when (and (q) (< (x) 3)) (increase (x) 5))"),
        step("", "(increase (x) 1) (when (> (x) 3) (assign (x) 9))"),
        when("(increase (x) 4)", "(assign (x) 9)"),
        when("(increase (x) 4)", "(increase (x) 3)"),
        format!("(:derived (r) (> (x) 3)) {}", step("(not (r))", "")),
    ] {
        assert_eq!(monotony(&rest, ""), Monotony::NONE, "{rest}");
    }
    assert_eq!(monotony(&step("", ""), "(> (x) 2)"), Monotony::NONE);
}
