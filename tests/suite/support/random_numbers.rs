//! Seeded random tasks that are all about numbers. Some have endless states.

use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

const FLUENTS: [&str; 3] = ["(x)", "(y)", "(z)"];

pub(crate) struct RandomNumbers(Generator);

impl RandomNumbers {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Seed::new(seed).generator())
    }

    pub(crate) fn pick(&mut self, options: &[&str]) -> String {
        options.choose(&mut self.0).unwrap().to_string()
    }

    fn several(&mut self, most: usize, make: impl Fn(&mut Self) -> String) -> String {
        (0..self.0.random_range(1..=most))
            .map(|_| make(self))
            .collect()
    }

    pub(crate) fn expression(&mut self) -> String {
        let [a, b] = [self.pick(&FLUENTS), self.pick(&FLUENTS)];
        match self.0.random_range(0..10) {
            0 => format!("(+ {a} (* {} {b}))", self.pick(&["2", "0.5", "-1"])),
            1 => format!("(- {a} {b})"),
            2 => format!("({} {a} {b})", self.pick(&["*", "*", "/", "^"])),
            _ => a,
        }
    }

    fn number(&mut self) -> String {
        self.pick(&["-2", "0", "1", "2", "2.5", "3", "4", "6"])
    }

    fn condition(&mut self) -> String {
        let comparator = self.pick(&["<", "<=", "=", ">=", ">=", ">"]);
        match self.0.random_range(0..12) {
            0 => format!("(or {} {})", self.condition(), self.condition()),
            1 => format!("(not {})", self.condition()),
            2 | 3 => self.pick(&["(p)", "(q)", "(rich)"]),
            4 | 5 => format!(
                "({comparator} {} {})",
                self.pick(&FLUENTS),
                self.pick(&FLUENTS)
            ),
            _ => format!("({comparator} {} {})", self.expression(), self.number()),
        }
    }

    fn effect(&mut self, is_conditional: bool) -> String {
        let fluent = self.pick(&FLUENTS);
        let sign = self.pick(&["increase", "increase", "decrease"]);
        match self.0.random_range(0..14) {
            0 if is_conditional => format!("(when {} {})", self.condition(), self.effect(false)),
            1 | 2 => self.pick(&["(p)", "(q)", "(not (p))"]),
            3 => format!(
                "({} {fluent} {})",
                self.pick(&["assign", "assign", "scale-up"]),
                self.number()
            ),
            4 => format!(
                "({} {fluent} {})",
                self.pick(&["assign", &sign]),
                self.expression()
            ),
            _ => format!(
                "({sign} {fluent} {})",
                self.pick(&["1", "1", "2", "3", "0.5"])
            ),
        }
    }

    /// The domain, and the problem with this metric. A finite one keeps its fluents near 0.
    pub(crate) fn texts(&mut self, is_finite: bool, metric: &str) -> (String, String) {
        let is_conditional = self.0.random();
        let mut actions = String::new();
        for name in ["a", "b", "c", "d"] {
            let precondition = if self.0.random() {
                self.condition()
            } else {
                String::new()
            };
            let effects = self.several(3, |this| this.effect(is_conditional));
            let cost = self.pick(&["0", "1", "1", "2", "5", "0.5"]);
            let limits = FLUENTS
                .map(|fluent| format!("(<= -3 {fluent}) (<= {fluent} 6)"))
                .concat();
            let limits = if is_finite { &limits } else { "" };
            actions += &format!(
                "\n(:action {name} :precondition (and {precondition} {limits})
                   :effect (and {effects} (increase (total-cost) {cost})))"
            );
        }
        let domain = format!(
            "(define (domain numbers) (:predicates (p) (q) (rich)) (:functions (x) (y) (z) (total-cost))
             (:derived (rich) (> (x) 2)) {actions})"
        );
        let valued = if is_finite {
            3
        } else {
            self.0.random_range(2..=5).min(3)
        };
        let values: String = FLUENTS[..valued]
            .iter()
            .map(|fluent| format!("(= {fluent} {})", self.pick(&["0", "0", "1", "3"])))
            .collect();
        let goal = self.several(3, Self::condition);
        (
            domain,
            format!(
                "(define (problem p) (:domain numbers) (:init {values}) (:goal (and {goal})) (:metric {metric}))"
            ),
        )
    }
}
