//! Conditions that can each hold, but never where they are needed.
//!
//! The states of a small world are narrowed by one condition after another. The one that leaves
//! none is to blame, and is then followed through its rules among the states that were left.

use super::states::States;
use super::{Cause, Need, Reach};
use questlab_pddl::lifted::{Formula, GroundAtom};
use questlab_task::StateRef;

const MAX_DEPTH: usize = 8;
/// The most pairs of a state and a condition that one conflict may test.
const MAX_TESTS: usize = 20_000_000;

pub(super) struct Conflict<'r, 'm> {
    reach: &'r Reach<'m>,
    states: &'r States,
    tests: std::cell::Cell<usize>,
    /// The chain, with depths from 0.
    pub(super) causes: Vec<Cause>,
    /// The fluents of the comparison that it ends at, if it ends at one.
    pub(super) fluents: Vec<GroundAtom>,
}

impl<'r, 'm> Conflict<'r, 'm> {
    /// Why a step with these conditions never meets a need. `None` in a large world.
    pub(super) fn find(
        reach: &'r Reach<'m>,
        need: &Need<'m>,
        conditions: &[Need<'m>],
    ) -> Option<Self> {
        let states = reach.states.as_ref()?;
        let mut conflict = Self {
            reach,
            states,
            tests: 0.into(),
            causes: Vec::new(),
            fluents: Vec::new(),
        };
        let mut within: Vec<_> = states.views().collect();
        let mut context = Vec::new();
        if let Some((_, sides)) = need.comparison() {
            // The step applies, but not once the comparison has come as near as it ever does.
            let [left, right] = sides
                .each_ref()
                .map(|side| states.ground(reach.model, side, &need.binding));
            let gap = |state: &StateRef<'_>| (left.evaluate(*state) - right.evaluate(*state)).abs();
            let least = within.iter().map(gap).fold(f64::INFINITY, f64::min);
            within.retain(|state| gap(state) == least);
            context.push("it has come that far".to_owned());
        }
        conflict.blame_one_of(conditions.to_vec(), within, context, 0);
        (conflict.tests.get() <= MAX_TESTS && !conflict.causes.is_empty()).then_some(conflict)
    }

    /// Those of the states where a need is met.
    fn meeting(&self, need: &Need<'m>, mut within: Vec<StateRef<'r>>) -> Vec<StateRef<'r>> {
        self.tests.set(self.tests.get() + within.len() + 1);
        if self.tests.get() > MAX_TESTS || !self.reach.can(need) {
            return Vec::new();
        }
        if let Some(fact) = need.atom().and_then(|atom| self.states.fact(&atom)) {
            within.retain(|state| state.holds(fact) == need.wanted);
        } else if let Some((comparator, sides)) = need.comparison() {
            let [left, right] = sides
                .each_ref()
                .map(|side| self.states.ground(self.reach.model, side, &need.binding));
            within.retain(|&state| comparator.holds(left.evaluate(state), right.evaluate(state)));
        } else if let Some((takes_all, parts)) = self.reach.parts(need) {
            if takes_all {
                return parts
                    .iter()
                    .fold(within, |within, part| self.meeting(part, within));
            }
            let met: std::collections::HashSet<_> = parts
                .iter()
                .flat_map(|part| self.meeting(part, within.clone()))
                .map(identity)
                .collect();
            within.retain(|&state| met.contains(&identity(state)));
        }
        within
    }

    fn blame_one_of(
        &mut self,
        needs: Vec<Need<'m>>,
        all: Vec<StateRef<'r>>,
        mut context: Vec<String>,
        depth: usize,
    ) {
        if all.is_empty() {
            return;
        }
        let mut within = all.clone();
        for (position, need) in needs.iter().enumerate() {
            let left = self.meeting(need, within.clone());
            if !left.is_empty() {
                within = left;
                continue;
            }
            // Drop each earlier condition that the conflict does not need.
            let mut competing: Vec<_> = needs[..position].iter().collect();
            let narrowed = |competing: &[&Need<'m>]| {
                competing
                    .iter()
                    .fold(all.clone(), |within, other| self.meeting(other, within))
            };
            for dropped in &needs[..position] {
                let others: Vec<_> = competing
                    .iter()
                    .copied()
                    .filter(|&other| !std::ptr::eq(other, dropped))
                    .collect();
                if self.meeting(need, narrowed(&others)).is_empty() {
                    competing = others;
                }
            }
            let within = narrowed(&competing);
            context.extend(
                competing
                    .iter()
                    .map(|other| format!("{} holds", other.text(self.reach.model))),
            );
            return self.blame(need, within, context, depth);
        }
    }

    /// Follows a need that is met in none of the states.
    fn blame(
        &mut self,
        need: &Need<'m>,
        within: Vec<StateRef<'r>>,
        context: Vec<String>,
        depth: usize,
    ) {
        let model = self.reach.model;
        match self.reach.parts(need) {
            Some((true, parts)) => return self.blame_one_of(parts, within, context, depth),
            Some((false, parts)) => {
                for part in parts.iter().filter(|part| self.reach.can(part)).take(2) {
                    self.blame(part, within.clone(), context.clone(), depth);
                }
                return;
            }
            None => {}
        }
        let mut reason = if context.is_empty() {
            "never holds there".into()
        } else {
            format!("never holds while {}", context.join(" and "))
        };
        if let Formula::Compare(_, sides, _) = need.formula {
            self.fluents.extend(need.fluents());
            for side in sides.iter() {
                side.for_each_fluent(&mut |atom| {
                    let fluent = self.states.ground(
                        model,
                        &questlab_pddl::lifted::Expression::Fluent(atom.clone()),
                        &need.binding,
                    );
                    let value = fluent.evaluate(within[0]);
                    if within.iter().all(|&state| fluent.evaluate(state) == value) {
                        reason += &format!(
                            "; {} is {value}",
                            model.fluent_text(&atom.bind(&need.binding))
                        );
                    }
                });
            }
        }
        self.causes.push(need.cause(model, depth, reason));
        let Some(fact) = need.atom().filter(|_| depth < MAX_DEPTH) else {
            return;
        };
        let rules = model
            .axioms
            .iter()
            .filter(|axiom| axiom.predicate == fact.symbol);
        let bodies: Vec<_> = rules
            .map(|axiom| Need::new(&axiom.body, need.wanted, &fact.objects))
            .collect();
        if self.causes[..self.causes.len() - 1]
            .iter()
            .any(|cause| cause.condition == need.text(model))
        {
            self.causes.pop();
        } else if need.wanted {
            for body in bodies.iter().filter(|body| self.reach.can(body)).take(2) {
                self.blame(body, within.clone(), Vec::new(), depth + 1);
            }
        } else {
            self.blame_one_of(bodies, within, Vec::new(), depth + 1);
        }
    }
}

/// Tells the views of different states apart.
fn identity(state: StateRef<'_>) -> *const u64 {
    state.fact_words().as_ptr()
}
