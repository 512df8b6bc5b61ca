//! A sub-quest prefers a plan that keeps what its waiting parents need.
//!
//! Not all of that is worth keeping. A parent's plan often needs the player to stay where they are,
//! and the parent can as well walk back later. So a thing is kept only if the outlook is better for it.

use super::frame::ExpectedEffect;
use super::planning::QuestPlanner;
use crate::Manager;
use questlab_pddl::Error;
use questlab_pddl::lifted::Comparator;
use questlab_task::{Condition, FactId, FluentId, Literal, OpId, State, Task};

/// Enough to find the amount that is needed to within a rounding error.
const HALVINGS: usize = 40;
/// A plan that keeps one thing may spend another in its place. So many such plans are followed up.
const ROUNDS: usize = 4;

/// Something that a plan changes, and a parent needs as it was.
#[derive(Clone, Copy, PartialEq)]
enum Keep {
    Fact(Literal),
    Amount(FluentId, Comparator, f64),
}

/// What a plan leaves to the waiting quests. Less is better, field by field.
#[derive(PartialEq, PartialOrd)]
struct Outlook {
    /// The waiting quests that lose their goal, with all those outside them.
    lost: usize,
    /// A sub-quest is long, whatever its operator costs.
    sub_quests: usize,
    cost: f64,
}

/// The choice among the plans for one goal of one sub-quest.
pub(crate) struct Keeper<'m> {
    pub(crate) manager: &'m Manager,
    pub(crate) depth: usize,
    pub(crate) planner: &'m QuestPlanner<'m>,
    pub(crate) start: &'m State,
    pub(crate) goal: &'m Condition,
}

impl Manager {
    /// For each conjunct that the plans outside `depth` ask for in turn, whether it holds by then. A step
    /// that fails is taken all the same, since its quest will mend that and still need the rest.
    fn needs_met(&self, depth: usize, state: &State) -> Vec<bool> {
        let task = &self.world.grounding.task;
        let mut state = state.clone();
        let mut met = Vec::new();
        let mut ask = |condition: &Condition, state: &State| {
            met.extend(
                condition
                    .literals()
                    .iter()
                    .map(|&literal| state.view().satisfies(literal)),
            );
            met.extend(
                condition
                    .tests()
                    .iter()
                    .map(|test| test.holds(state.view())),
            );
        };
        for frame in self.frames[..depth].iter().rev() {
            for &step in frame.plan.iter().skip(1) {
                ask(task.operator(step).precondition(), &state);
                task.apply(&mut state, step);
            }
            if let Some(goal) = frame.goal.and_then(|goal| self.condition_of(frame, goal)) {
                ask(goal, &state);
            }
        }
        met
    }

    /// Whether the rest of the innermost plan was made to give something back to a parent, and still would.
    pub(crate) fn is_giving_back(&self) -> bool {
        let depth = self.frames.len() - 1;
        if !self.frames[depth].is_keeping {
            return false;
        }
        let mut end = self.world.state.clone();
        self.fault(depth, 0, &mut end).is_none()
            && std::iter::zip(
                self.needs_met(depth, &self.world.state),
                self.needs_met(depth, &end),
            )
            .any(|(now, then)| then && !now)
    }
}

impl Keeper<'_> {
    /// A plan for the same goal, if one has a better outlook than `plain`.
    pub(crate) fn improve(&self, plain: &[OpId]) -> Result<Option<Vec<OpId>>, Error> {
        let (mut kept, mut best) = self.keep_all(plain)?;
        if kept.is_empty() {
            return Ok(None);
        }
        let mut outlook = self.outlook(&best)?;
        for position in (0..kept.len()).rev() {
            let mut fewer = kept.clone();
            fewer.remove(position);
            let plan = if fewer.is_empty() {
                None
            } else {
                self.plan_keeping(&fewer)?
            };
            let plan = plan.unwrap_or_else(|| plain.to_vec());
            let without = self.outlook(&plan)?;
            if without <= outlook {
                (kept, best, outlook) = (fewer, plan, without);
            }
        }
        // Keeping all that can be kept may still not save the parent.
        let is_in_vain = kept.len() > 1 && self.outlook(plain)? <= outlook;
        Ok((!kept.is_empty() && !is_in_vain).then_some(best))
    }

    /// As much as can be kept, and a plan that does so.
    fn keep_all(&self, plain: &[OpId]) -> Result<(Vec<Keep>, Vec<OpId>), Error> {
        let mut tried = Vec::new();
        let mut kept = Vec::new();
        let mut best = plain.to_vec();
        for _ in 0..ROUNDS {
            let mut losses = self.losses(&self.end_of(&best));
            losses.retain(|loss| !tried.contains(loss));
            if losses.is_empty() {
                break;
            }
            for loss in losses {
                tried.push(loss);
                kept.push(loss);
                match self.plan_keeping(&kept)? {
                    Some(plan) => best = plan,
                    None => _ = kept.pop(),
                }
            }
        }
        Ok((kept, best))
    }

    fn task(&self) -> &Task {
        &self.manager.world.grounding.task
    }

    fn end_of(&self, plan: &[OpId]) -> State {
        let mut state = self.start.clone();
        for &step in plan {
            self.task().apply(&mut state, step);
        }
        state
    }

    fn plan_keeping(&self, kept: &[Keep]) -> Result<Option<Vec<OpId>>, Error> {
        let goal = kept
            .iter()
            .try_fold(self.goal.clone(), |goal, &keep| match keep {
                Keep::Fact(literal) => goal.with_literal(literal),
                Keep::Amount(fluent, side, bound) => Some(goal.with_bound(fluent, side, bound)),
            });
        let Some(goal) = goal else { return Ok(None) };
        Ok(self.planner.plan(self.start, &goal)?.ok())
    }

    /// The changes on the way to `end` that take something from a waiting plan. All but the expected
    /// ones are taken back, and then made again one by one for as long as nothing is lost.
    fn losses(&self, end: &State) -> Vec<Keep> {
        let at_end = self.manager.needs_met(self.depth, end);
        if !at_end.contains(&false) {
            return Vec::new();
        }
        let task = self.task();
        let (facts, values) = self.unpromised_changes(end);
        let mut state = end.clone();
        task.overwrite(&mut state, &facts, &values);
        let restored = self.manager.needs_met(self.depth, &state);
        let wanted: Vec<_> = (0..at_end.len())
            .filter(|&need| restored[need] && !at_end[need])
            .collect();
        let suffices = |state: &State| {
            let met = self.manager.needs_met(self.depth, state);
            wanted.iter().all(|&need| met[need])
        };
        let mut losses = Vec::new();
        if wanted.is_empty() {
            return losses;
        }
        for literal in facts {
            task.overwrite(&mut state, &[literal.negated()], &[]);
            if !suffices(&state) {
                task.overwrite(&mut state, &[literal], &[]);
                losses.push(Keep::Fact(literal));
            }
        }
        for (fluent, mut enough) in values {
            let Some(mut short) = end.view().value(fluent) else {
                continue;
            };
            let mut suffices_with = |value| {
                task.overwrite(&mut state, &[], &[(fluent, value)]);
                suffices(&state)
            };
            if suffices_with(short) {
                continue;
            }
            let side = if enough > short {
                Comparator::Greater
            } else {
                Comparator::Less
            };
            for _ in 0..HALVINGS {
                let middle = enough.midpoint(short);
                if suffices_with(middle) {
                    enough = middle
                } else {
                    short = middle
                }
            }
            task.overwrite(&mut state, &[], &[(fluent, enough)]);
            losses.push(Keep::Amount(fluent, side, short));
        }
        losses
    }

    /// The facts and values that the parent expects, where `end` has changed them beyond the expected effects.
    fn unpromised_changes(&self, end: &State) -> (Vec<Literal>, Vec<(FluentId, f64)>) {
        let task = self.task();
        let start = self.start.view();
        let end = end.view();
        let expected_effects = &self.manager.frames[self.depth].expected_effects;
        let effect = |name: String| {
            expected_effects
                .iter()
                .find(|effect| effect.subject() == name)
        };
        let facts = (0..task.fact_count())
            .map(FactId::new)
            .filter(|&fact| start.holds(fact) != end.holds(fact) && !task.is_derived(fact))
            .filter(|&fact| effect(task.fact_name(fact)).is_none())
            .map(|fact| Literal::new(fact, start.holds(fact)));
        let expected = |fluent: FluentId| match effect(task.fluent_name(fluent)) {
            None => start.value(fluent),
            Some(&ExpectedEffect::AtMost(_, left)) => (end.value(fluent)? < left).then_some(left),
            Some(_) => None,
        };
        let values = (0..task.fluent_count())
            .map(FluentId::new)
            .filter(|&fluent| start.value(fluent) != end.value(fluent))
            .filter_map(|fluent| Some((fluent, expected(fluent)?)));
        (facts.collect(), values.collect())
    }

    /// Runs the waiting plans after this one, and makes anew those that fail.
    fn outlook(&self, plan: &[OpId]) -> Result<Outlook, Error> {
        let manager = self.manager;
        let mut steps = plan.to_vec();
        let mut state = self.end_of(plan);
        let mut lost = 0;
        for (depth, frame) in manager.frames[..self.depth].iter().enumerate().rev() {
            let rest = if manager.fault(depth, 1, &mut state.clone()).is_none() {
                frame.plan.get(1..).map(<[OpId]>::to_vec)
            } else if let Some(goal) = frame
                .goal
                .and_then(|goal| manager.condition_of(frame, goal))
            {
                manager.planner(depth).plan(&state, goal)?.ok()
            } else {
                None
            };
            let Some(rest) = rest else {
                lost = depth + 1;
                break;
            };
            for &step in &rest {
                self.task().apply(&mut state, step);
            }
            steps.extend(rest);
        }
        Ok(Outlook {
            lost,
            sub_quests: steps
                .iter()
                .filter(|&&step| manager.compound_of(step).is_some())
                .count(),
            cost: manager.cost_of(&steps),
        })
    }
}
