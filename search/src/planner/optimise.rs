//! The best plan under any metric, by branch and bound.
//!
//! It differs from the best-first loop in that a step may cost less than 0, and that a goal state
//! has a cost of its own and may be worth going on from. Where no bound can be had, it exhausts the
//! states, and corrects a state's cost whenever it finds a better way there.

use super::config::builder::HeuristicBuilder;
use super::config::names::HeuristicKind;
use super::heuristics::Node;
use super::outcome::{Limits, Statistics};
use crate::{Registry, StateId};
use questlab_pddl::tidy;
use questlab_task::{Objective, OpId};
use std::cmp::Ordering;
use std::collections::BinaryHeap;

const TOLERANCE: f64 = 1e-9;
/// Where the metric can improve for ever, this keeps plans to a length that can be printed.
const MAX_STEPS: u32 = 10_000;
const START: StateId = StateId::new(0);

/// How far an optimisation got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Proof {
    /// No plan is better than the last one shown.
    Optimal,
    /// Some loop of steps improves the metric each time round.
    GainfulLoop,
    /// A limit was reached first.
    CutShort,
}

struct Record {
    g: f64,
    parent: StateId,
    op: OpId,
    steps: u32,
    /// What the rest of a plan is expected to cost, or infinity at a dead end.
    estimate: f64,
    /// What it is certain to cost at least.
    least: f64,
}

struct Entry {
    priority: f64,
    g: f64,
    state: StateId,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        other.priority.total_cmp(&self.priority).then(other.state.cmp(&self.state))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

fn ancestors(records: &[Record], state: StateId) -> impl Iterator<Item = StateId> {
    std::iter::successors(Some(state), |&id| (id != START).then(|| records[id.index()].parent))
}

fn path_to(records: &[Record], state: StateId) -> Vec<OpId> {
    let reached = ancestors(records, state).filter(|&id| id != START);
    let mut steps: Vec<_> = reached.map(|id| records[id.index()].op).collect();
    steps.reverse();
    steps
}

/// The cost and the final cost of a plan, together. Infinity if the metric is undefined.
fn worth(objective: &Objective, steps: &[OpId]) -> f64 {
    let (state, total) = objective.task().replay(steps);
    objective.final_cost(state.view()).map_or(f64::INFINITY, |last| total + last)
}

/// Shows `observe` each plan that is better than the last, starting from `known` if there is one.
pub fn optimise(
    objective: &Objective,
    known: Option<&[OpId]>,
    limits: &Limits,
    mut observe: impl FnMut(&[OpId]),
) -> Proof {
    let task = objective.task();
    let has_bound = task.has_no_negative_costs();
    let mut heuristic = HeuristicBuilder::new(task, limits, false).build(HeuristicKind::Hmax);
    let mut best = known.map_or(f64::INFINITY, |steps| worth(objective, steps));
    let mut best_shown = best;
    let mut unshown = None;
    let mut show = |steps: Option<Vec<OpId>>| {
        if let Some(steps) = steps
            && worth(objective, &steps) < best_shown
        {
            best_shown = worth(objective, &steps);
            observe(&steps);
        }
    };
    let mut is_complete = true;
    let mut has_gainful_loop = false;

    let mut state = task.initial_state();
    let mut successor = task.initial_state();
    let mut key = vec![0; task.key_words()];
    let mut applicable = Vec::new();
    let mut registry = Registry::new(key.len());
    task.write_key(state.view(), &mut key);
    registry.insert(&key);
    let mut records = vec![Record {
        g: 0.0,
        parent: START,
        op: OpId::new(0),
        steps: 0,
        estimate: 0.0,
        least: f64::NEG_INFINITY,
    }];
    let mut open = BinaryHeap::from([Entry { priority: 0.0, g: 0.0, state: START }]);
    let mut expanded = 0_u64;
    let mut uncounted = Statistics::default();
    while let Some(Entry { g, state: id, .. }) = open.pop() {
        if g > records[id.index()].g || g + records[id.index()].least >= best - TOLERANCE {
            continue;
        }
        let bytes = records.len() * (8 * key.len() + size_of::<Record>() + 8)
            + open.len() * size_of::<Entry>();
        if limits.check(bytes).is_err() || Some(expanded) == limits.max_expansions {
            is_complete = false;
            break;
        }
        expanded += 1;
        limits.count(1, &std::mem::take(&mut uncounted));
        task.restore(registry.key(id), &mut state);
        let last = task.goal().holds(state.view()).then(|| objective.final_cost(state.view()));
        if let Some(total) =
            last.flatten().map(|last| g + last).filter(|&total| total < best - TOLERANCE)
        {
            best = total;
            unshown = Some(path_to(&records, id));
        }
        // A plan may improve at every step, and showing one is dear.
        if expanded.is_power_of_two() || expanded.is_multiple_of(1 << 14) {
            show(unshown.take());
        }
        let steps = records[id.index()].steps + 1;
        if steps > MAX_STEPS {
            is_complete = false;
            continue;
        }
        task.applicable(state.view(), &mut applicable);
        for &op in &applicable {
            let g = tidy(g + task.operator(op).cost(state.view()));
            task.write_successor_key(state.view(), op, &mut key);
            let (child, is_new) = registry.insert(&key);
            uncounted.generated += 1;
            uncounted.evaluated += u64::from(is_new);
            if is_new {
                task.restore(&key, &mut successor);
                let node =
                    Node { state: successor.view(), id: child, parent: Some(id), op: Some(op), g };
                let last = objective.least_final_cost(node.state);
                let (estimate, least) = match heuristic.estimate(&node) {
                    None => (f64::INFINITY, f64::INFINITY),
                    Some(ahead) if last.is_finite() => {
                        (ahead + last, if has_bound { ahead + last } else { f64::NEG_INFINITY })
                    }
                    Some(ahead) => (ahead, last),
                };
                records.push(Record { g, parent: id, op, steps, estimate, least });
            } else if g >= records[child.index()].g - TOLERANCE {
                continue;
            } else if !has_bound && ancestors(&records, id).any(|earlier| earlier == child) {
                has_gainful_loop = true;
                continue;
            }
            let record = &mut records[child.index()];
            *record = Record { g, parent: id, op, steps, ..*record };
            if g + record.least < best - TOLERANCE {
                open.push(Entry { priority: g + record.estimate, g, state: child });
            }
        }
    }
    show(unshown);
    if has_gainful_loop {
        Proof::GainfulLoop
    } else if is_complete {
        Proof::Optimal
    } else {
        Proof::CutShort
    }
}
