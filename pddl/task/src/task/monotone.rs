//! Fluents of which more, or less, never takes an option away.
//!
//! Take two states that differ only in such fluents. The one that is ahead in each can take every step that the other
//! can, and stays ahead with the same facts. So it simulates the other, and reaches the goal at the same step.

use super::{Condition, Effect, FluentId, OpId, Operator, Task, Test, Variable};
use questlab_pddl::lifted::Change;
use std::collections::BTreeSet;

/// Which ways a fluent may differ without loss. Both hold for one that nothing reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Monotony {
    /// Whether a higher value is as good as a lower one.
    pub more_is_as_good: bool,
    /// Whether a lower value is as good as a higher one.
    pub less_is_as_good: bool,
}

impl Monotony {
    /// Only an equal value is known to be as good.
    pub const NONE: Self = Self {
        more_is_as_good: false,
        less_is_as_good: false,
    };
}

fn fluents_of(condition: &Condition) -> impl Iterator<Item = FluentId> {
    let as_fluent = |variable| match variable {
        Variable::Fluent(fluent) => Some(fluent),
        Variable::Fact(_) => None,
    };
    condition.variables().into_iter().filter_map(as_fluent)
}

impl Task {
    /// One for each fluent, in plays by these operators. The goal and the `observed` conditions must
    /// not tell the two states apart. So health is not monotone where a death ends the play.
    pub fn monotony<'t>(
        &'t self,
        operators: &[OpId],
        observed: impl IntoIterator<Item = &'t Condition>,
    ) -> Vec<Monotony> {
        let either = Monotony {
            more_is_as_good: true,
            less_is_as_good: true,
        };
        let mut found = vec![either; self.fluent_count()];
        if found.is_empty() {
            return found;
        }
        let bodies = self.rules().iter().map(|rule| &rule.body);
        for fluent in bodies
            .chain([&self.goal])
            .chain(observed)
            .flat_map(fluents_of)
        {
            found[fluent.index()] = Monotony::NONE;
        }
        for operator in operators.iter().map(|&op| self.operator(op)) {
            operator
                .precondition
                .for_each_comparison(&mut |comparison| {
                    for fluent in comparison.fluents() {
                        let one = &mut found[fluent.index()];
                        one.more_is_as_good &= comparison.survives(fluent, 1.0);
                        one.less_is_as_good &= comparison.survives(fluent, -1.0);
                    }
                });
            // Many effects may touch one fluent, and each check reads them all.
            let mut touched = BTreeSet::new();
            for effect in &operator.effects {
                touched.extend(effect.fluents().chain(fluents_of(&effect.condition)));
                for fluent in effect.operands() {
                    found[fluent.index()] = Monotony::NONE;
                }
            }
            for fluent in touched {
                let one = &mut found[fluent.index()];
                if *one != Monotony::NONE && !operator.keeps_order(fluent) {
                    *one = Monotony::NONE;
                }
            }
        }
        found
    }
}

impl Operator {
    /// Whether a value that is higher before the step is no lower after it, and changes nothing else
    /// that the step does. The operands of updates are left to the caller.
    fn keeps_order(&self, fluent: FluentId) -> bool {
        let reads = |effect: &Effect| fluents_of(&effect.condition).any(|it| it == fluent);
        let writes = |effect: &Effect| effect.fluents().any(|it| it == fluent);
        let mut updates = self.effects.iter().flat_map(|effect| &effect.updates);
        let is_scaled = updates.any(|update| {
            update.fluent == fluent
                && update.change != Change::Assign
                && update.change.sign().is_none()
        });
        if is_scaled || !self.effects.iter().any(reads) {
            return !is_scaled;
        }
        let effects: Vec<_> = self
            .effects
            .iter()
            .filter(|effect| reads(effect) || writes(effect))
            .collect();
        Piecewise::new(fluent, effects).is_some_and(|it| it.never_falls())
    }
}

/// Effects that set a fluent by thresholds on itself, as a potion does that heals up to a limit.
/// Between two thresholds they either assign a constant or add one.
struct Piecewise<'o> {
    fluent: FluentId,
    effects: Vec<&'o Effect>,
    /// In ascending order.
    thresholds: Vec<f64>,
}

impl<'o> Piecewise<'o> {
    /// `None` if a condition reads anything else, or decides anything else.
    fn new(fluent: FluentId, effects: Vec<&'o Effect>) -> Option<Self> {
        let mut thresholds = Vec::new();
        for effect in &effects {
            let decides_more = !effect.literals.is_empty()
                || !effect.costs.is_empty()
                || effect.fluents().any(|other| other != fluent);
            if !effect.condition.literals.is_empty()
                || decides_more && !effect.condition.is_trivial()
            {
                return None;
            }
            for test in &effect.condition.tests {
                let Test::Compare(comparison) = test else {
                    return None;
                };
                let (read, threshold) = comparison.threshold()?;
                thresholds.push(Some(threshold).filter(|it| read == fluent && it.is_finite())?);
            }
        }
        thresholds.sort_by(f64::total_cmp);
        thresholds.dedup();
        Some(Self {
            fluent,
            effects,
            thresholds,
        })
    }

    /// What the effects that happen at `probe` make of `value`. `None` if they clash, or read the state.
    fn result(&self, probe: f64, value: f64) -> Option<f64> {
        let holds = |test: &Test| match test {
            Test::Compare(comparison) => {
                let sides = comparison.sides.each_ref();
                let [left, right] = sides.map(|side| side.constant().unwrap_or(probe));
                comparison.comparator.holds(left, right)
            }
            Test::Any(_) => false,
        };
        let updates: Vec<_> = self
            .effects
            .iter()
            .filter(|effect| effect.condition.tests.iter().all(holds))
            .flat_map(|effect| &effect.updates)
            .filter(|update| update.fluent == self.fluent)
            .collect();
        if updates.len() > 1 && updates.iter().any(|it| it.change == Change::Assign) {
            return None;
        }
        updates.iter().try_fold(value, |value, update| {
            Some(update.change.apply(value, update.operand.constant()?))
        })
    }

    /// No piece falls, so it is enough that it does not fall at a threshold.
    fn never_falls(&self) -> bool {
        self.thresholds.iter().enumerate().all(|(position, &at)| {
            let beyond = 1.0 + at.abs();
            let previous = self.thresholds[..position].last().copied();
            let next = self.thresholds.get(position + 1).copied();
            let probes = [
                at.midpoint(previous.unwrap_or(at - beyond)),
                at,
                at.midpoint(next.unwrap_or(at + beyond)),
            ];
            match probes.map(|probe| self.result(probe, at)) {
                [Some(below), Some(on), Some(above)] => below <= on && on <= above,
                _ => false,
            }
        })
    }
}
