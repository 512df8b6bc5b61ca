//! The landmark cut (Helmert and Domshlak 2009). Each round finds a set of actions of which every
//! relaxed plan needs one, counts the cheapest, and lowers them all by that much.

use super::{Heuristic, Node};
use crate::planner::relaxation::{CostQueue, GOAL, Lists, Proposition, Relaxation, UNREACHED};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Neither,
    /// The goal is reached from here at no cost.
    Goal,
    /// Reached from the state without passing through the goal zone.
    Start,
}

pub(super) struct LmCut {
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
    cut: Vec<u32>,
}

impl LmCut {
    pub(super) fn new(relaxation: Rc<Relaxation>) -> Self {
        let (actions, propositions) = (relaxation.costs.len(), relaxation.proposition_count());
        Self {
            achievers: relaxation.effects.inverted(propositions),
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
        let Self { achievers, remaining, dearest, unmet, zones, holding, agenda, cut, .. } = self;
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
        holding.iter().for_each(|&proposition| zones[proposition as usize] = Zone::Start);
        while let Some(proposition) = agenda.pop() {
            for &action in relaxation.consumers.get(proposition) {
                if dearest[action as usize] != proposition || unmet[action as usize] > 0 {
                    continue;
                }
                let effects = relaxation.effects.get(action);
                if effects.iter().any(|&effect| zones[effect as usize] == Zone::Goal) {
                    cut.push(action);
                    continue;
                }
                for &effect in effects {
                    if std::mem::replace(&mut zones[effect as usize], Zone::Start) == Zone::Neither
                    {
                        agenda.push(effect);
                    }
                }
            }
        }
    }
}

impl Heuristic for LmCut {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let relaxation = &*Rc::clone(&self.relaxation);
        self.remaining.copy_from_slice(&relaxation.costs);
        self.unmet.copy_from_slice(&relaxation.precondition_counts);
        self.costs.fill(UNREACHED);
        self.holding.clear();
        relaxation.for_each_true(node.state, |proposition| {
            self.holding.push(proposition);
            self.costs[proposition as usize] = 0;
            self.queue.push(0, proposition);
        });
        self.propagate::<true>(relaxation);
        if self.costs[GOAL as usize] == UNREACHED {
            return None;
        }
        let mut total = 0_u64;
        while self.costs[GOAL as usize] > 0 {
            self.find_cut(relaxation);
            let least = self.cut.iter().map(|&action| self.remaining[action as usize]).min();
            let least = least.expect("a goal that has a cost lies behind a cut");
            total += u64::from(least);
            for position in 0..self.cut.len() {
                self.remaining[self.cut[position] as usize] -= least;
                self.fire(relaxation, self.cut[position]);
            }
            self.propagate::<false>(relaxation);
        }
        Some(total as f64 / relaxation.scale)
    }
}
