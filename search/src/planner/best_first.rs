//! The one best-first loop.

use super::config::Config;
use super::open_list::{Priority, Queue};
use super::outcome::{Limit, Limits, Outcome, Plan, Report};
use crate::{Registry, StateId};
use questlab_pddl::{Error, OpId};

/// A graph whose nodes have keys of one length. One node at a time is *entered*.
pub(super) trait Space {
    /// The first node, unless the task is plainly unsolvable.
    fn start(&self) -> Option<Vec<u64>>;
    fn enter(&mut self, key: &[u64]);
    fn is_goal(&self) -> bool;
    /// Replaces `out` with the edges that leave the entered node.
    fn operators(&mut self, out: &mut Vec<OpId>);
    /// Writes the key at the end of such an edge, and returns the edge's cost.
    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error>;
    /// Replaces `out` with each heuristic's estimate. False for a proven dead end.
    fn evaluate(
        &mut self,
        key: &[u64],
        id: StateId,
        parent: Option<StateId>,
        out: &mut Vec<f64>,
    ) -> bool;
    /// The plan for a path from the first node to a goal.
    fn plan(&self, path: Vec<OpId>) -> Plan;
}

#[derive(Clone, Copy)]
struct Record {
    g: f64,
    parent: StateId,
    op: OpId,
}

const _: () = assert!(size_of::<Record>() == 16);

pub(super) fn search(
    mut space: impl Space,
    config: &Config,
    limits: &Limits,
) -> Result<Report, Error> {
    let mut expanded = 0;
    let Some(mut key) = space.start() else {
        return Ok(Report { outcome: Outcome::Unsolvable, expanded });
    };
    let (mut registry, mut open) = (Registry::new(key.len()), Queue::default());
    let (mut estimates, mut operators) = (Vec::new(), Vec::new());
    let start = registry.insert(&key).0;
    let mut records = vec![Record { g: 0.0, parent: start, op: OpId::new(0) }];
    let mut is_closed = vec![false];
    if space.evaluate(&key, start, None, &mut estimates) {
        open.push(Priority::new(0.0, 0.0), start);
    }
    let outcome = loop {
        let Some(mut id) = open.pop() else { break Outcome::Unsolvable };
        if std::mem::replace(&mut is_closed[id.index()], true) {
            continue;
        }
        space.enter(registry.key(id));
        if space.is_goal() {
            let mut path = Vec::new();
            while id != start {
                path.push(records[id.index()].op);
                id = records[id.index()].parent;
            }
            path.reverse();
            break Outcome::Solved(space.plan(path));
        }
        if let Err(limit) = limits.check_clock() {
            break Outcome::OutOfBudget(limit);
        } else if Some(expanded) == limits.max_expansions {
            break Outcome::OutOfBudget(Limit::Expansions);
        }
        expanded += 1;
        limits.count(1);
        space.operators(&mut operators);
        for &op in &operators {
            let record =
                Record { g: records[id.index()].g + space.follow(op, &mut key)?, parent: id, op };
            let (child, is_new) = registry.insert(&key);
            if is_new {
                records.push(record);
                is_closed.push(false);
            } else if record.g < records[child.index()].g && !is_closed[child.index()] {
                records[child.index()] = record;
            } else {
                continue;
            }
            if space.evaluate(&key, child, Some(id), &mut estimates) {
                open.push(
                    Priority::new(record.g + config.weight * estimates[0], estimates[0]),
                    child,
                );
            }
        }
    };
    Ok(Report { outcome, expanded })
}
