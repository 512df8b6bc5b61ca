//! Ground conditions in negation normal form, and their one evaluator.

use super::{FluentId, Literal, StateRef};
use questlab_pddl::lifted::{Arithmetic, Comparator};

/// A ground numeric expression. Constants are folded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Expression {
    /// A constant. NaN is an undefined value.
    Number(f64),
    /// The value of a fluent.
    Fluent(FluentId),
    /// An operation, with its left and right operands.
    Binary(Arithmetic, Box<[Expression; 2]>),
}

impl Expression {
    /// Folds constants.
    pub fn binary(arithmetic: Arithmetic, left: Self, right: Self) -> Self {
        match left.constant().zip(right.constant()) {
            Some((left, right)) => Self::Number(arithmetic.apply(left, right)),
            None => Self::Binary(arithmetic, Box::new([left, right])),
        }
    }

    /// Its value in a state, if that is defined.
    pub fn value(&self, state: StateRef<'_>) -> Option<f64> {
        Some(self.evaluate(state)).filter(|value| !value.is_nan())
    }

    pub(crate) fn constant(&self) -> Option<f64> {
        if let Self::Number(value) = *self {
            Some(value)
        } else {
            None
        }
    }

    pub(crate) fn is_undefined(&self) -> bool {
        self.constant().is_some_and(f64::is_nan)
    }

    /// Its value, or NaN if that is undefined.
    pub fn evaluate(&self, state: StateRef<'_>) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Fluent(fluent) => state.raw_value(*fluent),
            Self::Binary(arithmetic, sides) => {
                arithmetic.apply(sides[0].evaluate(state), sides[1].evaluate(state))
            }
        }
    }

    pub(super) fn collect_fluents(&self, out: &mut Vec<FluentId>) {
        match self {
            Self::Number(_) => {}
            Self::Fluent(fluent) => out.push(*fluent),
            Self::Binary(_, sides) => {
                for side in sides.iter() {
                    side.collect_fluents(out);
                }
            }
        }
    }
}

/// A comparison of two numeric expressions.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub(crate) comparator: Comparator,
    pub(crate) sides: [Expression; 2],
}

impl Comparison {
    /// False if either side is undefined.
    pub fn holds(&self, state: StateRef<'_>) -> bool {
        self.comparator
            .holds(self.sides[0].evaluate(state), self.sides[1].evaluate(state))
    }

    /// How the left side is compared with the right.
    pub fn comparator(&self) -> Comparator {
        self.comparator
    }

    /// The left side and the right.
    pub fn sides(&self) -> &[Expression; 2] {
        &self.sides
    }

    /// The fluent and the number, if it compares just those two.
    pub fn threshold(&self) -> Option<(FluentId, f64)> {
        match self.sides {
            [Expression::Fluent(fluent), Expression::Number(bound)]
            | [Expression::Number(bound), Expression::Fluent(fluent)] => Some((fluent, bound)),
            _ => None,
        }
    }

    /// The fluents that it reads.
    pub fn fluents(&self) -> Vec<FluentId> {
        let mut fluents = Vec::new();
        for side in &self.sides {
            side.collect_fluents(&mut fluents);
        }
        fluents
    }
}

/// A conjunct that is not a literal.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// A disjunction. An empty one is false.
    Any(Vec<Condition>),
    /// A numeric comparison.
    Compare(Comparison),
}

impl Test {
    /// Whether it holds in a state.
    #[inline]
    pub fn holds(&self, state: StateRef<'_>) -> bool {
        match self {
            Self::Any(options) => options.iter().any(|option| option.holds(state)),
            Self::Compare(comparison) => comparison.holds(state),
        }
    }
}

/// A conjunction of literals and tests. The default is empty, and so true.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    pub(crate) literals: Vec<Literal>,
    pub(crate) tests: Vec<Test>,
}

impl Condition {
    pub(crate) fn impossible() -> Self {
        Self {
            literals: Vec::new(),
            tests: vec![Test::Any(Vec::new())],
        }
    }

    /// The literals, in ascending order. In STRIPS they are the whole condition.
    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    /// The other conjuncts.
    pub fn tests(&self) -> &[Test] {
        &self.tests
    }

    /// Whether it is empty, and so holds everywhere.
    pub fn is_trivial(&self) -> bool {
        self.literals.is_empty() && self.tests.is_empty()
    }

    /// Whether grounding proved that it holds in no reachable state.
    pub fn is_impossible(&self) -> bool {
        matches!(&self.tests[..], [Test::Any(none)] if none.is_empty())
    }

    /// Whether it holds in a state.
    #[inline]
    pub fn holds(&self, state: StateRef<'_>) -> bool {
        self.literals
            .iter()
            .all(|&literal| state.satisfies(literal))
            && (self.tests.is_empty() || self.passes_tests(state))
    }

    pub(crate) fn passes_tests(&self, state: StateRef<'_>) -> bool {
        self.tests.iter().all(|test| test.holds(state))
    }

    /// Visits every literal, at any depth.
    pub fn for_each_literal(&self, visit: &mut impl FnMut(Literal)) {
        for &literal in &self.literals {
            visit(literal);
        }
        for test in &self.tests {
            if let Test::Any(options) = test {
                for option in options {
                    option.for_each_literal(visit);
                }
            }
        }
    }

    /// Visits every comparison, at any depth.
    pub fn for_each_comparison<'c>(&'c self, visit: &mut impl FnMut(&'c Comparison)) {
        for test in &self.tests {
            match test {
                Test::Any(options) => {
                    for option in options {
                        option.for_each_comparison(visit);
                    }
                }
                Test::Compare(comparison) => visit(comparison),
            }
        }
    }

    /// This and a literal. `None` if they contradict each other.
    pub fn with_literal(mut self, literal: Literal) -> Option<Self> {
        self.literals.push(literal);
        self.normalised()
    }

    /// This and a comparison of a fluent with a number.
    pub fn with_bound(mut self, fluent: FluentId, comparator: Comparator, bound: f64) -> Self {
        let sides = [Expression::Fluent(fluent), Expression::Number(bound)];
        self.tests
            .push(Test::Compare(Comparison { comparator, sides }));
        self
    }

    /// Sorts the literals. `None` if two contradict each other.
    pub(crate) fn normalised(mut self) -> Option<Self> {
        self.literals.sort_unstable();
        self.literals.dedup();
        self.literals
            .windows(2)
            .all(|pair| pair[0].fact() != pair[1].fact())
            .then_some(self)
    }

    /// Adds the disjunction of `options` as a conjunct. `None` if that makes the condition false.
    pub(crate) fn require_any(&mut self, options: Vec<Condition>) -> Option<()> {
        let mut flat = Vec::with_capacity(options.len());
        for mut option in options {
            match (&option.literals[..], &mut option.tests[..]) {
                ([], []) => return Some(()),
                ([], [Test::Any(nested)]) => flat.append(nested),
                _ => flat.push(option),
            }
        }
        if flat.len() > 1 {
            self.tests.push(Test::Any(flat));
        } else {
            let only = flat.pop()?;
            self.literals.extend(only.literals);
            self.tests.extend(only.tests);
        }
        Some(())
    }
}
