//! Abstractions that share out the operators' costs (Seipp, Keller and Helmert 2020).
//!
//! They take turns, and each takes only the costs that its distances need, so their estimates can
//! be added. The order decides how good the sum is. A greedy one suits one state: first come the
//! abstractions with a high estimate for it, and little use for what the others want.

use super::graph::{DEAD, Graph, Solver};
use super::locator::Locator;
use super::tables::{LANES, Tables};
use crate::planner::outcome::Limits;
use crate::{Generator, Seed};
use questlab_task::finite::FiniteTask;
use rand::RngExt;
use std::rc::Rc;

/// An abstraction that so many orders have had no use for is left out of the rest.
const IDLE_ORDERS: u64 = 40;

/// One that the orders can use.
struct Member {
    table: usize,
    graph: Graph,
    /// Both under the full costs.
    distances: Vec<u32>,
    wanted: Vec<i32>,
    /// How much of what it wants the others want too.
    contested: f64,
    /// The latest order that was kept and used it, or after which it came.
    last_used: u64,
}

pub(super) struct Collection {
    pub(super) costs: Rc<[u32]>,
    members: Vec<Member>,
    pub(super) tables: Tables,
    pub(super) solver: Solver,
    generator: Generator,
    orders: u64,
    /// What the tables would take if all were in use.
    table_bytes: usize,
    graph_bytes: usize,
}

impl Member {
    /// Each operator that it wants some cost of, with that cost.
    fn saturated_costs(&self) -> impl Iterator<Item = (usize, i64)> {
        let labels = self
            .graph
            .labels
            .iter()
            .zip(&self.wanted)
            .filter(|(_, wanted)| **wanted > 0);
        labels.flat_map(|(operators, &wanted)| {
            operators
                .iter()
                .map(move |&op| (op as usize, wanted.into()))
        })
    }
}

impl Collection {
    pub(super) fn new(finite: &FiniteTask, costs: Rc<[u32]>) -> Self {
        Self {
            tables: Tables::new(finite),
            costs,
            members: Vec::new(),
            solver: Solver::new(),
            generator: Seed::new(0).generator(),
            orders: 0,
            table_bytes: 0,
            graph_bytes: 0,
        }
    }

    /// Adds a trimmed abstraction, and returns its number.
    pub(super) fn add(&mut self, locator: Locator, graph: Graph, finds_dead_ends: bool) -> usize {
        self.solver.measure(&graph, &self.costs, None);
        self.solver.saturate(&graph);
        self.graph_bytes += graph.bytes();
        self.table_bytes += locator.bytes() + 4 * LANES * graph.state_count();
        let table = self
            .tables
            .add(locator, graph.state_count(), finds_dead_ends);
        self.members.push(Member {
            table,
            graph,
            distances: self.solver.distances.clone(),
            wanted: self.solver.needed.clone(),
            contested: 0.0,
            last_used: self.orders,
        });
        table
    }

    pub(super) fn bytes(&self) -> usize {
        self.table_bytes + self.graph_bytes
    }

    /// Keeps an abstraction out of later orders.
    pub(super) fn retire(&mut self, number: usize) {
        self.members.retain(|member| member.table != number);
    }

    /// To be called after abstractions have come or gone.
    pub(super) fn settle(&mut self) {
        self.solver.work += self.tables.weed();
        let orders = self.orders;
        let tables = &self.tables;
        self.members
            .retain(|it| tables.is_used(it.table) || orders < it.last_used + IDLE_ORDERS);
        self.graph_bytes = self.members.iter().map(|member| member.graph.bytes()).sum();
        let mut surplus: Vec<i64> = self.costs.iter().map(|&cost| cost.into()).collect();
        for (op, wanted) in self.members.iter().flat_map(Member::saturated_costs) {
            surplus[op] -= wanted;
        }
        for member in &mut self.members {
            let contested = member
                .saturated_costs()
                .map(|(op, wanted)| (-surplus[op]).clamp(0, wanted));
            member.contested = contested.sum::<i64>() as f64;
            self.solver.work += 4 * member.graph.labels.total() as u64;
        }
        self.solver.work += self.tables.refresh();
    }

    /// The members in a greedy order for the latest state, each with that state's number in it.
    fn order(&mut self) -> Vec<(usize, u32)> {
        // Orders vary, since the best one for a state is not known.
        let is_shaken = self.orders % 2 == 1;
        let minds_others = self.orders % 4 != 3;
        let mut scored = Vec::new();
        for (index, member) in self.members.iter().enumerate() {
            let state = self.tables.locate(member.table);
            let estimate = member
                .distances
                .get(state as usize)
                .map_or(0.0, |&it| f64::from(it));
            let noise = if is_shaken {
                self.generator.random_range(0.5..2.0)
            } else {
                1.0
            };
            let score = if minds_others {
                estimate / member.contested.max(1.0)
            } else {
                estimate
            };
            scored.push((score * noise, index, state));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.solver.work += 60 * scored.len() as u64;
        scored
            .into_iter()
            .map(|(_, index, state)| (index, state))
            .collect()
    }

    /// Gives a member the costs that it needs, and returns its distances unless they are all 0.
    fn serve(
        &mut self,
        index: usize,
        costs: &mut [u32],
        rim: Option<u32>,
    ) -> Option<(usize, Vec<u32>)> {
        let Member { table, graph, .. } = &self.members[index];
        self.solver.measure(graph, costs, rim).then(|| {
            self.solver.saturate(graph);
            graph.pay(&self.solver.needed, costs);
            (*table, self.solver.distances.clone())
        })
    }

    /// Makes a partitioning for the latest state, and keeps it if it raises that state's estimate.
    /// A first pass takes only what this state needs, and a second shares out the rest (Seipp and
    /// Helmert 2019, *Subset-saturated cost partitioning*).
    pub(super) fn improve(&mut self, limits: &Limits) -> bool {
        let Some(known) = self.tables.highest() else {
            return false;
        };
        let order = self.order();
        self.orders += 1;
        if let Some(&(index, _)) = order.iter().find(|(_, state)| *state == DEAD) {
            self.tables.watch_for_dead_ends(self.members[index].table);
            self.solver.work += self.tables.refresh();
            return true;
        }
        let mut costs = self.costs.to_vec();
        let mut shares = Vec::new();
        let mut estimate = 0_u64;
        for &(index, state) in order.iter().take_while(|_| !limits.is_over()) {
            if self.members[index].distances[state as usize] > 0
                && let Some(share) = self.serve(index, &mut costs, Some(state))
            {
                estimate += u64::from(share.1[state as usize]);
                shares.push(share);
            }
        }
        if estimate <= known.into() && known > 0 || self.orders > 1 && estimate == 0 {
            return false;
        }
        for &(index, _) in order.iter().take_while(|_| !limits.is_over()) {
            shares.extend(self.serve(index, &mut costs, None));
        }
        self.solver.work += self.tables.store(&shares) + self.tables.refresh();
        for member in self
            .members
            .iter_mut()
            .filter(|it| self.tables.is_used(it.table))
        {
            member.last_used = self.orders;
        }
        true
    }
}
