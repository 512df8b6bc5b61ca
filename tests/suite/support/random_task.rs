//! Seeded random tasks, small enough to check exhaustively.

use questlab_search::{Generator, Seed};
use rand::RngExt;
use rand::seq::IndexedRandom;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Dialect {
    /// With negative literals and action costs.
    Strips,
    Adl,
    /// ADL with derived predicates.
    Derived,
    /// All of that, and fluents that stay within a few values.
    Numeric,
}

pub(crate) const DIALECTS: [Dialect; 4] = [
    Dialect::Strips,
    Dialect::Adl,
    Dialect::Derived,
    Dialect::Numeric,
];
pub(crate) const OBJECTS: [&str; 3] = ["k", "m", "n"];
pub(crate) const ACTIONS: [(&str, usize); 5] = [("a", 0), ("b", 1), ("c", 1), ("d", 2), ("e", 2)];
/// No effect touches the last one.
const BASIC: [(&str, usize); 6] = [
    ("p", 0),
    ("q", 0),
    ("r", 1),
    ("s", 1),
    ("t", 2),
    ("fixed", 2),
];
const DERIVED: [(&str, usize); 2] = [("low", 1), ("high", 1)];
const TYPES: [&str; 8] = [
    "object",
    "object",
    "object",
    "big",
    "big",
    "small",
    "(either small other)",
    "none",
];

pub(crate) struct RandomTask {
    generator: Generator,
    dialect: Dialect,
    terms: Vec<String>,
    /// How many derived predicates a formula may use.
    derived: usize,
}

impl RandomTask {
    pub(crate) fn new(seed: u64, dialect: Dialect) -> Self {
        Self {
            generator: Seed::new(seed).generator(),
            dialect,
            terms: vec!["k".into()],
            derived: 0,
        }
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options.choose(&mut self.generator).unwrap().clone()
    }

    fn term(&mut self) -> String {
        self.pick(&self.terms.clone())
    }

    fn several(&mut self, counts: &[usize], mut make: impl FnMut(&mut Self) -> String) -> String {
        (0..self.pick(counts))
            .map(|_| make(self))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn scoped(&mut self, count: usize, body: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let outer = self.terms.len();
        let variables = self.several(&[count], |this| {
            let name = format!("?v{}", this.terms.len());
            this.terms.push(name.clone());
            format!("{name} - {}", this.pick(&TYPES))
        });
        let body = body(self);
        self.terms.truncate(outer);
        (variables, body)
    }

    fn literal(&mut self, predicates: &[(&str, usize)], negated: f64) -> String {
        let (name, arity) = self.pick(predicates);
        let atom = format!("({name} {})", self.several(&[arity], Self::term));
        if self.generator.random_bool(negated) {
            format!("(not {atom})")
        } else {
            atom
        }
    }

    fn number(&mut self) -> String {
        let fluent = format!("(level {})", self.term());
        let sum = format!("(- {fluent} (size {}))", self.term());
        self.pick(&[
            fluent.clone(),
            fluent,
            sum,
            "1".into(),
            "(/ 2 (size k))".into(),
        ])
    }

    pub(crate) fn formula(&mut self, depth: usize) -> String {
        let kinds = if depth == 0 || self.dialect == Dialect::Strips {
            6
        } else {
            13
        };
        let inner = |this: &mut Self| this.formula(depth - 1);
        match self.generator.random_range(0..kinds) {
            0 if self.dialect == Dialect::Numeric => {
                format!(
                    "({} {} {})",
                    self.pick(&["<", "<=", "=", ">=", ">"]),
                    self.number(),
                    self.number()
                )
            }
            1 if self.generator.random() => self.literal(&[("=", 2)], 0.7),
            0..6 => self.literal(&[&BASIC[..], &DERIVED[..self.derived]].concat(), 0.3),
            6 => format!("(not {})", inner(self)),
            7 => format!("(imply {} {})", inner(self), inner(self)),
            8..11 => format!(
                "({} {})",
                self.pick(&["and", "or", "or"]),
                self.several(&[0, 1, 2, 2, 3, 3], inner)
            ),
            _ => {
                let count = self.pick(&[1, 1, 2]);
                let (variables, body) = self.scoped(count, inner);
                format!(
                    "({} ({variables}) {body})",
                    self.pick(&["exists", "forall"])
                )
            }
        }
    }

    fn effect(&mut self, depth: usize) -> String {
        let kinds = if depth == 0 || self.dialect == Dialect::Strips {
            5
        } else {
            8
        };
        let inner =
            |this: &mut Self| format!("(and {})", this.several(&[1, 2], |t| t.effect(depth - 1)));
        match self.generator.random_range(0..kinds) {
            0 if self.dialect == Dialect::Numeric => {
                let level = format!("(level {})", self.term());
                let changes = [
                    format!("(when (< {level} 2) (increase {level} 1))"),
                    format!("(assign {level} (size {}))", self.term()),
                    format!("(scale-up {level} 0)"),
                    format!("(increase (total-cost) {level})"),
                ];
                self.pick(&changes)
            }
            0..5 => self.literal(&BASIC[..5], 0.45),
            5..7 => format!("(when {} {})", self.formula(1), inner(self)),
            _ => {
                let (variables, body) = self.scoped(1, inner);
                format!("(forall ({variables}) {body})")
            }
        }
    }

    /// `low` is recursive, and `high` may negate it.
    fn rules(&mut self) -> String {
        let mut rules = "(:derived (low ?x) (exists (?y) (and (t ?y ?x) (low ?y))))".to_owned();
        for (name, _) in DERIVED {
            let (variable, body) = self.scoped(1, |this| this.formula(2));
            rules += &format!("\n(:derived ({name} {variable}) {body})");
            self.derived += 1;
        }
        rules
    }

    fn action(&mut self, (name, arity): (&str, usize)) -> String {
        let (parameters, body) = self.scoped(arity, |this| {
            let precondition = this.several(&[0, 1, 1, 2, 2], |this| this.formula(2));
            let effects = this.several(&[1, 2, 2, 3], |this| this.effect(2));
            let cost = this.pick(&["0", "1", "1", "2", "3", "0.5"]);
            format!(":precondition (and {precondition}) :effect (and {effects} (increase (total-cost) {cost}))")
        });
        format!("\n(:action {name} :parameters ({parameters}) {body})")
    }

    /// The domain and the problem. Later formulas may use all their names.
    pub(crate) fn texts(&mut self) -> (String, String) {
        let rules = if self.dialect >= Dialect::Derived {
            self.rules()
        } else {
            String::new()
        };
        let actions = ACTIONS.map(|action| self.action(action)).concat();
        let domain = format!(
            "(define (domain random) (:types small - big big other none) (:constants k - small)
             (:predicates (p) (q) (r ?x) (s ?x) (t ?x ?y) (fixed ?x ?y) (low ?x) (high ?x))
             (:functions (level ?x) (size ?x) (total-cost)) {rules} {actions})"
        );
        self.terms = OBJECTS.map(String::from).into();
        let facts = self.several(&[4, 8, 12], |this| this.literal(&BASIC, 0.0));
        let values = ["level k", "level m", "size k", "size m", "size n"]
            .map(|fluent| format!("(= ({fluent}) {})", self.pick(&[0, 1, 2])))
            .concat();
        let goal = self.several(&[1, 2, 3], |this| this.formula(1));
        let metric = self.pick(&["", "(:metric minimize (total-cost))"]);
        let problem = format!(
            "(define (problem random) (:domain random) (:objects m - big n - other)
             (:init {facts} {values}) (:goal (and {goal})) {metric})"
        );
        (domain, problem)
    }
}
