//! The landmark cut (Helmert and Domshlak 2009). Each round finds a set of actions of which every
//! relaxed plan needs one, counts the cheapest, and lowers them all by that much.
//!
//! With numbers, an action of the cut may have to be repeated. It then weighs that many times its
//! cost, and is lowered by that share of what is counted (Kuroiwa, Shleyfman, Piacentini, Castro and
//! Beck 2022).
//!
//! The conditional effects of an operator are actions that share its cost, which is lowered for all
//! at once (Röger, Pommerening and Helmert 2014). The sum can then fall below hmax, so it takes the higher.

use super::{Heuristic, Node};
use crate::planner::collections::cost_queue::CostQueue;
use crate::planner::collections::lists::Lists;
use crate::planner::relaxation::{GOAL, Gain, Proposition, Relaxation, UNREACHED};
use std::rc::Rc;

/// With numbers, costs are shared out in parts this much smaller.
const FINE: u32 = 60;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Neither,
    /// The goal is reached from here at no cost.
    Goal,
    /// Reached from the state without passing through the goal zone.
    Start,
}

pub(crate) struct LmCut {
    relaxation: Rc<Relaxation>,
    achievers: Lists,
    /// What is left of each action's cost.
    remaining: Vec<u32>,
    /// Each action's dearest precondition.
    dearest: Vec<Proposition>,
    unmet: Vec<u32>,
    /// hmax under the remaining costs.
    costs: Vec<u32>,
    zones: Vec<Zone>,
    queue: CostQueue,
    holding: Vec<Proposition>,
    agenda: Vec<Proposition>,
    /// Each action with the steps of it that would cross the cut.
    cut: Vec<(u32, f64)>,
    /// How many the last estimate took.
    cuts: u64,
    shortfalls: Vec<f64>,
    /// For each operator, the actions that share its cost. `None` if no operator has several.
    siblings: Option<Lists>,
}

fn siblings(relaxation: &Relaxation) -> Option<Lists> {
    let mut operators = Lists::default();
    for op in &relaxation.operators {
        operators.push(op.map(|op| op.index() as u32));
    }
    let count = relaxation
        .operators
        .iter()
        .flatten()
        .map(|op| op.index() + 1)
        .max()?;
    Some(operators.inverted(count)).filter(|lists| lists.iter().any(|actions| actions.len() > 1))
}

impl LmCut {
    pub(crate) fn new(relaxation: Rc<Relaxation>) -> Self {
        let actions = relaxation.costs.len();
        let propositions = relaxation.proposition_count();
        Self {
            achievers: relaxation.effects.inverted(propositions),
            siblings: siblings(&relaxation),
            shortfalls: vec![0.0; propositions],
            relaxation,
            remaining: vec![0; actions],
            dearest: vec![0; actions],
            unmet: vec![0; actions],
            costs: vec![0; propositions],
            zones: vec![Zone::Neither; propositions],
            queue: CostQueue::new(),
            holding: Vec::new(),
            agenda: Vec::new(),
            cut: Vec::new(),
            cuts: 0,
        }
    }

    /// Finds the action's dearest precondition, and offers its effects at the resulting cost.
    #[inline]
    fn fire(&mut self, relaxation: &Relaxation, action: u32) {
        let needs = relaxation.preconditions.get(action).iter().copied();
        let dearest = needs
            .max_by_key(|&need| self.costs[need as usize])
            .expect("each action has a precondition");
        self.dearest[action as usize] = dearest;
        let cost = self.costs[dearest as usize]
            .saturating_add(self.remaining[action as usize])
            .min(UNREACHED - 1);
        for &effect in relaxation.effects.get(action) {
            if cost < self.costs[effect as usize] {
                self.costs[effect as usize] = cost;
                self.queue.push(cost, effect);
            }
        }
    }

    fn propagate<const IS_FIRST: bool>(&mut self, relaxation: &Relaxation) {
        while let Some((cost, proposition)) = self.queue.pop() {
            if self.costs[proposition as usize] < cost {
                continue;
            }
            for &action in relaxation.consumers.get(proposition) {
                self.unmet[action as usize] -= u32::from(IS_FIRST);
                if self.unmet[action as usize] == 0
                    && (IS_FIRST || self.dearest[action as usize] == proposition)
                {
                    self.fire(relaxation, action);
                }
            }
        }
        self.queue.clear();
    }

    fn find_cut(&mut self, relaxation: &Relaxation) {
        let Self {
            achievers,
            remaining,
            dearest,
            unmet,
            zones,
            holding,
            agenda,
            cut,
            shortfalls,
            ..
        } = self;
        zones.fill(Zone::Neither);
        agenda.push(GOAL);
        while let Some(proposition) = agenda.pop() {
            if std::mem::replace(&mut zones[proposition as usize], Zone::Goal) != Zone::Goal {
                let is_free = |&&action: &&u32| {
                    remaining[action as usize] == 0 && unmet[action as usize] == 0
                };
                agenda.extend(
                    achievers
                        .get(proposition)
                        .iter()
                        .filter(is_free)
                        .map(|&action| dearest[action as usize]),
                );
            }
        }
        cut.clear();
        agenda.extend(&*holding);
        for &proposition in holding.iter() {
            zones[proposition as usize] = Zone::Start;
        }
        while let Some(proposition) = agenda.pop() {
            for &action in relaxation.consumers.get(proposition) {
                if dearest[action as usize] != proposition || unmet[action as usize] > 0 {
                    continue;
                }
                let effects = relaxation.effects.get(action);
                let is_past_cut = |effect: Proposition| zones[effect as usize] == Zone::Goal;
                if effects.iter().any(|&effect| is_past_cut(effect)) {
                    let steps = if relaxation.subgoals.is_empty() {
                        1.0
                    } else {
                        let steps = |(effect, gain): (_, Gain)| match gain {
                            Gain::Varying(_) => 1.0,
                            _ => gain.steps(effect, shortfalls),
                        };
                        let crossing = relaxation
                            .gains(action)
                            .filter(|&(effect, _)| is_past_cut(effect));
                        crossing.map(steps).fold(f64::INFINITY, f64::min)
                    };
                    cut.push((action, steps));
                    // Its other effects matter only if a plan can take it and still be short of the cut.
                    if steps == 1.0 {
                        continue;
                    }
                }
                for &effect in effects {
                    if zones[effect as usize] == Zone::Neither {
                        zones[effect as usize] = Zone::Start;
                        agenda.push(effect);
                    }
                }
            }
        }
    }

    /// Takes the weight of the cut off its actions, and returns it.
    fn lower_cut(&mut self, relaxation: &Relaxation) -> u64 {
        let weight = |&(action, steps): &(u32, f64)| {
            (f64::from(self.remaining[action as usize]) * steps) as u64
        };
        let least = self
            .cut
            .iter()
            .map(weight)
            .min()
            .expect("a goal that has a cost lies behind a cut");
        let mut cut = std::mem::take(&mut self.cut);
        let siblings = self.siblings.take();
        let operator = |action: u32| relaxation.operators[action as usize];
        if siblings.is_some() {
            cut.sort_unstable_by(|a, b| {
                operator(a.0).cmp(&operator(b.0)).then(a.1.total_cmp(&b.1))
            });
            cut.dedup_by_key(|&mut (action, _)| operator(action));
        }
        for &(action, steps) in &cut {
            let left = self.remaining[action as usize]
                .saturating_sub((least as f64 / steps).ceil() as u32);
            let sharing = siblings
                .as_ref()
                .zip(operator(action))
                .map(|(lists, op)| lists.get(op.index() as u32));
            for &sibling in sharing.unwrap_or(&[action]) {
                self.remaining[sibling as usize] = left;
                if self.unmet[sibling as usize] == 0 {
                    self.fire(relaxation, sibling);
                }
            }
        }
        self.cut = cut;
        self.siblings = siblings;
        least
    }
}

impl Heuristic for LmCut {
    fn is_admissible(&self) -> bool {
        !self.relaxation.unit_costs
    }

    fn effort(&self) -> u64 {
        self.relaxation.size() * (3 + self.cuts)
    }

    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let relaxation = &*Rc::clone(&self.relaxation);
        let parts = if relaxation.subgoals.is_empty() {
            1
        } else {
            FINE
        };
        for (left, cost) in self.remaining.iter_mut().zip(&relaxation.costs) {
            *left = cost * parts;
        }
        self.unmet.copy_from_slice(&relaxation.precondition_counts);
        self.costs.fill(UNREACHED);
        self.holding.clear();
        self.cuts = 0;
        relaxation.for_each_true(node.state, &mut self.shortfalls, |proposition| {
            self.holding.push(proposition);
            self.costs[proposition as usize] = 0;
            self.queue.push(0, proposition);
        });
        self.propagate::<true>(relaxation);
        if self.costs[GOAL as usize] == UNREACHED {
            return None;
        }
        let hmax = u64::from(self.costs[GOAL as usize]);
        let mut total = 0_u64;
        while self.costs[GOAL as usize] > 0 {
            self.cuts += 1;
            self.find_cut(relaxation);
            total += self.lower_cut(relaxation);
            self.propagate::<false>(relaxation);
        }
        Some(total.max(hmax).div_ceil(parts.into()) as f64 / relaxation.scale)
    }
}
