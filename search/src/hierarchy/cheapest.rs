//! The order in which a chart finds a cheapest plan: A* on derivations (Knuth 1977; Nederhof 2003).
//!
//! An item's *inside* cost is that of its method so far, and a call's *outside* cost is a bound on
//! all the rest of a plan, through the first item that made it. With the least costs of the subtasks
//! that are left, their sum never falls along a derivation. So each item is taken up at its cheapest.

use super::costs::LeastCosts;
use crate::best_first::TotalOrder;
use questlab_pddl::hierarchy::{Callee, Hierarchy};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

pub(super) struct Cheapest {
    least: LeastCosts,
    /// For each rule and position, the least cost of the subtasks from there on.
    rest: Vec<Vec<f64>>,
    /// By item.
    inside: Vec<f64>,
    is_closed: Vec<bool>,
    /// By call.
    outside: Vec<f64>,
    /// Among equals the newest goes first, which is the nearest to its end.
    queue: BinaryHeap<(Reverse<TotalOrder>, u32)>,
    /// That of the item which is being taken up.
    priority: f64,
}

impl Cheapest {
    pub(super) fn new(hierarchy: &Hierarchy, least: LeastCosts) -> Self {
        let mut rest = Vec::new();
        for network in hierarchy.all_networks() {
            let mut sums = vec![0.0; network.subtasks.len() + 1];
            for (position, subtask) in network.subtasks.iter().enumerate().rev() {
                sums[position] = sums[position + 1] + least.of(subtask.callee);
            }
            rest.push(sums);
        }
        Self {
            least,
            rest,
            inside: Vec::new(),
            is_closed: Vec::new(),
            outside: vec![0.0],
            queue: BinaryHeap::new(),
            priority: 0.0,
        }
    }

    pub(super) fn inside(&self, item: u32) -> f64 {
        self.inside[item as usize]
    }

    /// The item that is being taken up makes a new call.
    pub(super) fn call(&mut self, callee: Callee) {
        self.outside.push(self.priority - self.least.of(callee));
    }

    /// Takes a way to an item if it is the first or a cheaper one, and says whether it was.
    pub(super) fn reach(
        &mut self,
        item: u32,
        call: u32,
        (rule, position): (usize, usize),
        inside: f64,
    ) -> bool {
        let index = item as usize;
        if index == self.inside.len() {
            self.inside.push(inside);
            self.is_closed.push(false);
        } else if self.is_closed[index] || self.inside[index] <= inside {
            return false;
        }
        self.inside[index] = inside;
        let priority = self.outside[call as usize] + inside + self.rest[rule][position];
        if priority.is_finite() {
            self.queue.push((Reverse(TotalOrder(priority)), item));
        }
        true
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        loop {
            let (Reverse(TotalOrder(priority)), item) = self.queue.pop()?;
            if !std::mem::replace(&mut self.is_closed[item as usize], true) {
                self.priority = priority;
                return Some(item);
            }
        }
    }
}
