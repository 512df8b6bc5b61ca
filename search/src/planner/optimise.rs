//! The best plan under any metric, by branch and bound.
//!
//! It differs from A* in that a step may cost less than 0, and that a goal state has a cost of its
//! own and may be worth going on from. Where no bound can be had, it exhausts the states, and
//! corrects a state's cost whenever it finds a better way there.

use super::config::builder::HeuristicBuilder;
use super::config::names::HeuristicKind;
use super::heuristics::{Heuristic, Node};
use super::outcome::{Limits, Statistics};
use crate::best_first::{Frontier, Graph, TotalOrder, best_first};
use crate::{Registry, StateId};
use questlab_pddl::tidy;
use questlab_task::{Objective, OpId, State};
use std::ops::ControlFlow;

const TOLERANCE: f64 = 1e-9;
/// Where the metric can improve for ever, this keeps plans to a length that can be printed.
const MAX_STEPS: u32 = 10_000;

/// How far an optimisation got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// No plan is better than the last one shown.
    Optimal,
    /// Some loop of steps improves the metric each time round.
    GainfulLoop,
    /// A limit was reached first.
    CutShort,
}

struct Record {
    steps: u32,
    /// What the rest of a plan is expected to cost, or infinity at a dead end.
    estimate: f64,
    /// What it is certain to cost at least.
    least: f64,
}

struct BranchAndBound<'s> {
    objective: &'s Objective,
    limits: &'s Limits,
    observe: &'s mut dyn FnMut(&[OpId]),
    heuristic: Box<dyn Heuristic + 's>,
    /// Whether no step costs less than 0, so that the heuristic is a lower bound.
    has_bound: bool,
    best: f64,
    best_shown: f64,
    unshown: Option<Vec<OpId>>,
    is_complete: bool,
    has_gainful_loop: bool,
    registry: Registry,
    records: Vec<Record>,
    expanded: u64,
    uncounted: Statistics,
    state: State,
    successor: State,
    key: Vec<u64>,
    applicable: Vec<OpId>,
}

/// The cost and the final cost of a plan, together. Infinity if the metric is undefined.
fn worth(objective: &Objective, steps: &[OpId]) -> f64 {
    let (state, total) = objective.task().replay(steps);
    objective
        .final_cost(state.view())
        .map_or(f64::INFINITY, |last| total + last)
}

impl BranchAndBound<'_> {
    fn show(&mut self) {
        let Some(steps) = self.unshown.take() else {
            return;
        };
        let worth = worth(self.objective, &steps);
        if worth < self.best_shown {
            self.best_shown = worth;
            (self.observe)(&steps);
        }
    }

    /// The record of the new state whose key is at hand.
    fn estimate(&mut self, id: StateId, parent: StateId, op: OpId, g: f64) -> Record {
        self.objective
            .task()
            .restore(&self.key, &mut self.successor);
        let node = Node {
            state: self.successor.view(),
            id,
            parent: Some(parent),
            op: Some(op),
            g,
        };
        let last = self.objective.least_final_cost(node.state);
        let (estimate, least) = match self.heuristic.estimate(&node) {
            None => (f64::INFINITY, f64::INFINITY),
            Some(ahead) if !last.is_finite() => (ahead, last),
            Some(ahead) if self.has_bound => (ahead + last, ahead + last),
            Some(ahead) => (ahead + last, f64::NEG_INFINITY),
        };
        Record {
            steps: 0,
            estimate,
            least,
        }
    }

    fn follow(&mut self, id: StateId, op: OpId, g: f64, frontier: &mut Frontier<Self>) {
        let task = self.objective.task();
        let g = tidy(g + task.operator(op).cost(self.state.view()));
        task.write_successor_key(self.state.view(), op, &mut self.key);
        let (child, is_new) = self.registry.insert(&self.key);
        self.uncounted.generated += 1;
        let is_on_path =
            || child == id || frontier.way_back(id).any(|(earlier, _)| earlier == child);
        if is_new {
            self.uncounted.evaluated += 1;
            let record = self.estimate(child, id, op, g);
            self.records.push(record);
        } else if frontier
            .cost(child)
            .is_some_and(|known| g >= known - TOLERANCE)
        {
            return;
        } else if !self.has_bound && is_on_path() {
            self.has_gainful_loop = true;
            return;
        }
        frontier.reach(child, g, id, op);
        self.records[child.index()].steps = self.records[id.index()].steps + 1;
        let Record {
            estimate, least, ..
        } = self.records[child.index()];
        if g + least < self.best - TOLERANCE {
            frontier.push(child, TotalOrder(g + estimate));
        }
    }
}

impl Graph for BranchAndBound<'_> {
    type Edge = OpId;
    type Cost = f64;
    type Priority = TotalOrder;
    type Answer = ();

    fn expand(
        &mut self,
        id: StateId,
        _: TotalOrder,
        frontier: &mut Frontier<Self>,
    ) -> ControlFlow<()> {
        let task = self.objective.task();
        let g = frontier.cost(id).expect("it has been reached");
        if g + self.records[id.index()].least >= self.best - TOLERANCE {
            return ControlFlow::Continue(());
        }
        let per_state = 8 * self.key.len() + size_of::<Record>() + 8;
        if self
            .limits
            .check(self.records.len() * per_state + frontier.bytes())
            .is_err()
            || Some(self.expanded) == self.limits.max_expansions
        {
            self.is_complete = false;
            return ControlFlow::Break(());
        }
        self.expanded += 1;
        self.limits.count(1, &std::mem::take(&mut self.uncounted));
        task.restore(self.registry.key(id), &mut self.state);
        if task.goal().holds(self.state.view())
            && let Some(last) = self.objective.final_cost(self.state.view())
            && g + last < self.best - TOLERANCE
        {
            self.best = g + last;
            self.unshown = Some(frontier.path_to(id));
        }
        // A plan may improve at every step, and showing one is dear.
        if self.expanded.is_power_of_two() || self.expanded.is_multiple_of(1 << 14) {
            self.show();
        }
        if self.records[id.index()].steps >= MAX_STEPS {
            self.is_complete = false;
            return ControlFlow::Continue(());
        }
        task.applicable(self.state.view(), &mut self.applicable);
        for position in 0..self.applicable.len() {
            self.follow(id, self.applicable[position], g, frontier);
        }
        ControlFlow::Continue(())
    }
}

/// Shows `observe` each plan that is better than the last, starting from `known` if there is one.
pub fn optimise(
    objective: &Objective,
    known: Option<&[OpId]>,
    limits: &Limits,
    mut observe: impl FnMut(&[OpId]),
) -> Proof {
    let task = objective.task();
    let best = known.map_or(f64::INFINITY, |steps| worth(objective, steps));
    let mut search = BranchAndBound {
        objective,
        limits,
        observe: &mut observe,
        heuristic: HeuristicBuilder::new(task, limits, false).build(HeuristicKind::Hmax),
        has_bound: task.has_no_negative_costs(),
        best,
        best_shown: best,
        unshown: None,
        is_complete: true,
        has_gainful_loop: false,
        registry: Registry::new(task.key_words()),
        records: vec![Record {
            steps: 0,
            estimate: 0.0,
            least: f64::NEG_INFINITY,
        }],
        expanded: 0,
        uncounted: Statistics::default(),
        state: task.initial_state(),
        successor: task.initial_state(),
        key: vec![0; task.key_words()],
        applicable: Vec::new(),
    };
    task.write_key(search.state.view(), &mut search.key);
    search.registry.insert(&search.key);
    best_first(&mut search, 0.0, TotalOrder(0.0));
    search.show();
    if search.has_gainful_loop {
        Proof::GainfulLoop
    } else if search.is_complete {
        Proof::Optimal
    } else {
        Proof::CutShort
    }
}
