//! The search space of subgoals, from the goal back to the initial state (Bonet and Geffner 2001).
//!
//! Every estimate is a distance from the initial state, so each heuristic's table is made once.
//! A subgoal with a pair that cannot hold together is dropped.

use super::{Arrival, Space};
use crate::planner::collections::lists::Lists;
use crate::planner::config::Config;
use crate::planner::config::names::HeuristicKind;
use crate::planner::heuristics::h2::H2;
use crate::planner::outcome::Plan;
use crate::planner::relaxation::strips::{ReachablePairs, Strips};
use crate::planner::relaxation::{Exploration, Proposition, Relaxation, UNREACHED};
use questlab_pddl::{Error, bits};
use questlab_task::{OpId, Task};
use std::rc::Rc;

enum Table {
    Blind,
    Max(Vec<u32>),
    Sum(Vec<u32>),
    Pairs(Box<H2>),
}

pub(crate) struct Regression<'t> {
    task: &'t Task,
    strips: Strips,
    scale: f64,
    is_admissible: bool,
    achievers: Lists,
    pairs: Option<ReachablePairs>,
    tables: Vec<Table>,
    initial: Vec<u64>,
    current: Vec<u64>,
    scratch: Vec<u64>,
    members: Vec<Proposition>,
}

impl<'t> Regression<'t> {
    pub(crate) fn new(task: &'t Task, config: &Config) -> Self {
        let relaxation = Rc::new(Relaxation::new(task, config.unit_costs));
        let state = task.initial_state();
        let strips = Strips::new(task, &relaxation);
        let mut initial = vec![0; strips.size.div_ceil(64)];
        relaxation.for_each_true(state.view(), &mut [], |p| {
            bits::insert(&mut initial, p as usize)
        });
        let table = |kind| {
            let mut exploration = Exploration::new(&relaxation);
            match kind {
                HeuristicKind::Hmax => {
                    exploration.run::<false>(&relaxation, state.view(), true);
                    Table::Max(exploration.costs)
                }
                HeuristicKind::Hadd => {
                    exploration.run::<true>(&relaxation, state.view(), true);
                    Table::Sum(exploration.costs)
                }
                HeuristicKind::H2 => {
                    let mut pairs = H2::new(task, Rc::clone(&relaxation));
                    pairs.fill(state.view());
                    Table::Pairs(Box::new(pairs))
                }
                _ => Table::Blind,
            }
        };
        Self {
            task,
            scale: relaxation.scale,
            is_admissible: config.is_optimal(),
            achievers: strips.adds.inverted(strips.size),
            pairs: (strips.size <= ReachablePairs::MAX_SIZE)
                .then(|| ReachablePairs::new(&strips, &initial)),
            tables: config.built_in().map(table).collect(),
            strips,
            current: initial.clone(),
            scratch: initial.clone(),
            initial,
            members: Vec::new(),
        }
    }

    fn regress(&self, op: u32, key: &mut [u64]) {
        key.copy_from_slice(&self.current);
        for &added in self.strips.adds.get(op) {
            bits::remove(key, added as usize);
        }
        for &need in self.strips.needs.get(op) {
            bits::insert(key, need as usize);
        }
    }

    /// Whether each of `members` can hold with all of `set`.
    fn is_consistent(&self, members: &[Proposition], set: &[u64]) -> bool {
        let fits = |table: &ReachablePairs| {
            members
                .iter()
                .all(|&member| bits::is_subset(set, table.of(member as usize)))
        };
        self.pairs.as_ref().is_none_or(fits)
    }
}

impl Space for Regression<'_> {
    fn start(&self) -> Option<Vec<u64>> {
        let mut key = vec![0; self.initial.len()];
        for &goal in &self.strips.goal {
            bits::insert(&mut key, goal as usize);
        }
        (!self.task.goal().is_impossible() && self.is_consistent(&self.strips.goal, &key))
            .then_some(key)
    }

    fn heuristic_count(&self) -> usize {
        self.tables.len()
    }

    fn is_admissible(&self) -> bool {
        self.is_admissible
    }

    fn enter(&mut self, key: &[u64]) {
        self.current.copy_from_slice(key);
    }

    fn is_goal(&self) -> bool {
        bits::is_subset(&self.current, &self.initial)
    }

    fn operators(&mut self, out: &mut Vec<OpId>) {
        out.clear();
        let achievers = bits::ones(self.current.iter().copied())
            .flat_map(|goal| self.achievers.get(goal as u32));
        out.extend(achievers.map(|&op| OpId::new(op as usize)));
        out.sort_unstable();
        out.dedup();
        let mut before = std::mem::take(&mut self.scratch);
        out.retain(|op| {
            let op = op.index() as u32;
            self.regress(op, &mut before);
            !self
                .strips
                .deletes
                .get(op)
                .iter()
                .any(|&lost| bits::contains(&self.current, lost as usize))
                && self.is_consistent(self.strips.needs.get(op), &before)
        });
        self.scratch = before;
    }

    fn follow(&self, op: OpId, key: &mut [u64]) -> Result<f64, Error> {
        self.regress(op.index() as u32, key);
        Ok(self.task.operator(op).least_cost().max(0.0))
    }

    fn evaluate(&mut self, key: Option<&[u64]>, _: Arrival, out: &mut [f64]) -> bool {
        self.members.clear();
        self.members
            .extend(bits::ones(key.unwrap_or(&self.current).iter().copied()).map(|p| p as u32));
        let combined = |costs: &[u32], combine: fn(f64, f64) -> f64| {
            let mut costs = self.members.iter().map(|&member| costs[member as usize]);
            let total = costs.try_fold(0.0, |all, cost| {
                (cost != UNREACHED).then(|| combine(all, cost.into()))
            });
            total.map(|total| total / self.scale)
        };
        let estimate = |table: &Table| match table {
            Table::Blind => Some(0.0),
            Table::Max(costs) => combined(costs, f64::max),
            Table::Sum(costs) => combined(costs, |sum, cost| sum + cost),
            Table::Pairs(pairs) => pairs.cost_of(&self.members),
        };
        self.tables
            .iter()
            .zip(out)
            .all(|(table, slot)| estimate(table).map(|value| *slot = value).is_some())
    }

    fn plan(&self, mut path: Vec<OpId>) -> Plan {
        path.reverse();
        Plan::costed(self.task, path)
    }
}
