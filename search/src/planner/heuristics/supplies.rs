//! A relaxed plan spends the same coin many times. This adds up what its steps use and make, and
//! where something would run out, adds steps that make more, with what those need in turn.

use crate::planner::collections::lists::Lists;
use crate::planner::relaxation::{Exploration, GOAL, Gain, Proposition, Relaxation, RelaxedPlan};
use questlab_task::{FluentId, OpId, Sum, Task};

/// The longest chain of supplies that is followed.
const MAX_ROUNDS: usize = 12;
/// Steps that only pass a shortage round must not do so for ever.
const MAX_TOP_UPS: u8 = 4;
/// How much dearer a maker counts for using something that has run out already.
const SCARCITY: f64 = 8.0;
const MAX_REPEATS: f64 = 1e6;

pub(super) struct Supplies {
    /// For each operator, what it always adds to fluents.
    shifts: Vec<Vec<(FluentId, f64)>>,
    /// For each action, the subgoals that it needs and lowers, and by how much.
    uses: Vec<Vec<(Proposition, f64)>>,
    /// For each proposition, the actions that raise it.
    makers: Vec<Vec<(u32, Gain)>>,
    /// The sum of each proposition that is a subgoal.
    sums: Vec<Sum>,
    goals: Vec<Proposition>,
    /// What the plan adds to each fluent.
    flows: Vec<f64>,
    /// How often each fluent has been found short.
    top_ups: Vec<u8>,
}

impl Supplies {
    pub(super) fn new(task: &Task, relaxation: &Relaxation) -> Self {
        let shifts_of = |operator: &questlab_task::Operator| {
            let mut fluents: Vec<_> = operator
                .effects()
                .iter()
                .flat_map(|effect| effect.fluents())
                .collect();
            fluents.sort_unstable();
            fluents.dedup();
            fluents
                .into_iter()
                .filter_map(|fluent| Some((fluent, operator.shift(fluent)?)))
                .collect()
        };
        let shifts: Vec<Vec<_>> = task.operators().iter().map(shifts_of).collect();
        let mut sums = vec![Sum::default(); relaxation.proposition_count()];
        for (subgoal, proposition) in &relaxation.subgoals {
            sums[*proposition as usize] = subgoal.sum.clone();
        }
        let mut makers = vec![Vec::new(); sums.len()];
        let mut uses = vec![Vec::new(); relaxation.costs.len()];
        for (action, op) in (0..).zip(&relaxation.operators) {
            let Some(op) = op.filter(|_| !relaxation.subgoals.is_empty()) else {
                continue;
            };
            for (effect, gain) in relaxation.gains(action) {
                makers[effect as usize].push((action, gain));
            }
            for &need in relaxation.preconditions.get(action) {
                let parts = shifts[op.index()]
                    .iter()
                    .map(|&(fluent, shift)| shift * sums[need as usize].weight(fluent));
                let growth: f64 = parts.sum();
                uses[action as usize].extend((growth < 0.0).then_some((need, -growth)));
            }
        }
        let of_goal: Lists = relaxation.effects.inverted(sums.len());
        let goals = of_goal
            .get(GOAL)
            .iter()
            .flat_map(|&action| relaxation.preconditions.get(action));
        Self {
            goals: goals
                .copied()
                .filter(|&goal| !sums[goal as usize].terms().is_empty())
                .collect(),
            shifts,
            uses,
            makers,
            sums,
            flows: vec![0.0; task.fluent_count()],
            top_ups: vec![0; task.fluent_count()],
        }
    }

    fn add_flow(&mut self, op: OpId, repeats: u32) {
        for &(fluent, shift) in &self.shifts[op.index()] {
            self.flows[fluent.index()] += f64::from(repeats) * shift;
        }
    }

    /// The exploration has run to its end.
    pub(super) fn top_up(
        &mut self,
        relaxation: &Relaxation,
        exploration: &mut Exploration,
        plan: &mut RelaxedPlan,
    ) {
        self.top_ups.fill(0);
        for _ in 0..MAX_ROUNDS {
            self.flows.fill(0.0);
            for step in &plan.steps {
                self.add_flow(step.op, plan.repeats[step.op.index()]);
            }
            let mut has_grown = false;
            for position in 0..plan.steps.len() {
                let action = plan.steps[position].action as usize;
                for used in 0..self.uses[action].len() {
                    // It must hold before the last step that uses it, and not after.
                    let (need, amount) = self.uses[action][used];
                    has_grown |= self.supply(need, amount, relaxation, exploration, plan);
                }
            }
            for position in 0..self.goals.len() {
                has_grown |= self.supply(self.goals[position], 0.0, relaxation, exploration, plan);
            }
            if !has_grown {
                return;
            }
        }
    }

    /// Adds steps if the plan leaves a subgoal short by more than `allowed`, and says whether it did.
    fn supply(
        &mut self,
        subgoal: Proposition,
        allowed: f64,
        relaxation: &Relaxation,
        exploration: &mut Exploration,
        plan: &mut RelaxedPlan,
    ) -> bool {
        let terms = self.sums[subgoal as usize].terms();
        let flow: f64 = terms
            .iter()
            .map(|&(fluent, weight)| weight * self.flows[fluent.index()])
            .sum();
        let missing = exploration.shortfalls[subgoal as usize] - flow - allowed;
        let counted = terms[0].0.index();
        if missing.is_nan() || missing <= 0.0 || self.top_ups[counted] == MAX_TOP_UPS {
            return false;
        }
        self.top_ups[counted] += 1;
        let mut best: Option<(f64, u32, u32)> = None;
        for &(action, gain) in &self.makers[subgoal as usize] {
            let Some(first_step) = exploration.action_cost(action) else {
                continue;
            };
            let op = relaxation.operators[action as usize].expect("a maker is part of an operator");
            let is_planned = plan.repeats[op.index()] > 0;
            let steps = match gain {
                Gain::Constant(gain) => (missing / gain).ceil().min(MAX_REPEATS),
                // What it adds is not in the flows, and is taken to be enough.
                _ if is_planned => return false,
                _ => 1.0,
            };
            let once = f64::from(relaxation.costs[action as usize]);
            let is_scarce = |&(need, _): &(Proposition, f64)| {
                self.top_ups[self.sums[need as usize].terms()[0].0.index()] > 0
            };
            let factor = if self.uses[action as usize].iter().any(is_scarce) {
                SCARCITY
            } else {
                1.0
            };
            let price = factor * steps * once
                + if is_planned {
                    0.0
                } else {
                    first_step as f64 - once
                };
            if best.is_none_or(|(least, ..)| price < least) {
                best = Some((price, action, steps as u32));
            }
        }
        let Some((_, action, steps)) = best else {
            return false;
        };
        let op = relaxation.operators[action as usize].expect("a maker is part of an operator");
        let level = exploration
            .action_cost(action)
            .map_or(0, |cost| cost as u32);
        plan.take(relaxation, action, plan.repeats[op.index()] + steps, level);
        plan.support(
            relaxation,
            exploration,
            relaxation.preconditions.get(action),
        );
        self.add_flow(op, steps);
        true
    }
}
