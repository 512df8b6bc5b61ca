//! The states of a plan, in any order. Only one is held, with what each step changes.

use super::Situation;
use crate::lifted::{GroundAtom, Model};
use crate::plan::Step;

/// What the things that a step touches are on its other side.
struct Difference {
    facts: Vec<(GroundAtom, bool)>,
    values: Vec<(GroundAtom, Option<f64>)>,
}

pub(super) struct Timeline<'m> {
    steps: &'m [Step],
    situation: Situation<'m>,
    /// The steps that lead to `situation`.
    time: usize,
    /// One for each step that has been taken at some point.
    differences: Vec<Difference>,
    /// Whether one of those had several outcomes, of which it took the first.
    pub(super) has_guessed: bool,
}

impl Difference {
    /// Takes the step, or takes it back, but for the derived facts.
    fn swap_with(&mut self, situation: &mut Situation<'_>) {
        for (fact, other) in &mut self.facts {
            let own = situation.facts.contains(fact);
            situation.set(fact, std::mem::replace(other, own));
        }
        for (fluent, other) in &mut self.values {
            *other = match *other {
                Some(value) => situation.values.insert(fluent.clone(), value),
                None => situation.values.remove(fluent),
            };
        }
    }
}

impl<'m> Timeline<'m> {
    pub(super) fn new(model: &'m Model, steps: &'m [Step]) -> Self {
        let situation = Situation::initial(model);
        Self {
            steps,
            situation,
            time: 0,
            differences: Vec::new(),
            has_guessed: false,
        }
    }

    /// The state after so many steps. `None` if one of them cannot be taken.
    pub(super) fn at(&mut self, time: usize) -> Option<&Situation<'m>> {
        let known = time.min(self.differences.len());
        if self.time != known {
            while self.time > known {
                self.time -= 1;
                self.differences[self.time].swap_with(&mut self.situation);
            }
            while self.time < known {
                self.differences[self.time].swap_with(&mut self.situation);
                self.time += 1;
            }
            self.situation.derive();
        }
        while self.time < time {
            self.take_new_step()?;
        }
        Some(&self.situation)
    }

    fn take_new_step(&mut self) -> Option<()> {
        let now = &mut self.situation;
        let mut outcomes = now.outcomes(&self.steps[self.time]).ok()?;
        self.has_guessed |= outcomes.len() > 1;
        let outcome = outcomes.swap_remove(0);
        let (facts, fluents) = outcome.touched();
        let mut facts: Vec<_> = facts
            .map(|fact| (fact.clone(), now.facts.contains(fact)))
            .collect();
        facts.sort_unstable();
        facts.dedup();
        let values = fluents
            .map(|fluent| (fluent.clone(), now.values.get(fluent).copied()))
            .collect();
        self.differences.push(Difference { facts, values });
        now.enter(outcome);
        self.time += 1;
        Some(())
    }
}
